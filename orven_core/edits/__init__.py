"""Reversible edits to files that belong to the user.

Removing an edit needs no installation record, so it restores the same bytes in any clone.
"""
