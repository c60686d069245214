"""Claims, their records and histories, and authorization rules. It does no I/O."""
