"""Code that several test modules share. pytest's `pythonpath` setting makes it importable."""
