"""Erasing records, and searching for what remains of their text."""
