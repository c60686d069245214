"""The files of the store, their commit protocol, and the SQLite cache that indexes them."""
