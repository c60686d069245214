"""Reading a store from the files of a revision."""

from orven_core.theory.storage.format import serialize_record
from orven_core.theory.storage.sources import RevisionSource
from orven_core.theory.storage.store import Store


def test_store_copy_loads_new_file_in_cached_directory(tmp_path):
    notes = (
        serialize_record("note", "human:a", {"text": str(index)}, local=False)
        for index in range(100_000)
    )
    first_note = next(notes)
    sibling_note = next(note for note in notes if note.id[:2] == first_note.id[:2])
    files = {note.path: note.content for note in (first_note, sibling_note)}
    store = Store.open_uncached(tmp_path, RevisionSource([first_note.path], files.get))

    assert store.copy_store(RevisionSource(files, files.get)).count_files() == 2
