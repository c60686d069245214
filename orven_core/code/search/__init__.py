"""Symbol search: the term index ranks files, and their symbols are ranked at query time."""
