"""The query for who wrote the files of a store."""

from orven_core.theory.storage.store import Store


def list_file_authors(store: Store) -> list[str]:
    """Return the authors of all readable files, including log files and hidden records."""
    return sorted(store.query_column("SELECT DISTINCT author FROM files WHERE author > ''"))
