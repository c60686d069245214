"""Pure functions that format the results of operations."""
