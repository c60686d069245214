"""Queries about the code: search, references and structure."""
