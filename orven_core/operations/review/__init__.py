"""Reviewing the theory: diffs, the review queue, suggestions and rendered reports."""
