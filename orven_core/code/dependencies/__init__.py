"""Dependency sets: the code and files for which a test outcome is valid."""
