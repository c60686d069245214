"""Locating a claim's subject after it was renamed, moved or edited. See docs/identity.md."""
