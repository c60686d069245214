"""Queries about the whole project, whose results are cached with what they read."""
