"""Measures whether a claim's status predicts the outcome of its test, on mutated code."""
