"""Which edits change each kind of entry, and the stored form of a set."""

import pytest

from orven_core.code.dependencies.collection import Dependencies
from orven_core.code.dependencies.comparison import DependencyComparer
from orven_core.code.dependencies.digests import EntryFactory
from orven_core.code.dependencies.sets import WHOLE_CODE, WHOLE_TEXT, DependencySet, FileParts

SOURCE = """\
def total(items):
    return sum(items)

class Cart:
    LIMIT = 2

    def clear(self):
        return None
"""
PARTS = {
    "text": WHOLE_TEXT,
    "code": WHOLE_CODE,
    "except": FileParts("except", frozenset({"Cart.clear"})),
    "only": FileParts("only", frozenset({"total"})),
}
EDITS = [
    ("\n", "\r\n", ""),
    ("sum(items)", "sum( items )  # Comment.", "text"),
    ("return None", "return 0", "text code"),
    ("clear(self)", "clear(self, reason)", "text code except"),
    ("LIMIT = 2", "LIMIT = 30", "text code except"),
    ("class Cart", "def tax():\n    return 1\n\nclass Cart", "text code except"),
    ("sum(items)", "max(items, 1)", "text code except only"),
    ("return None", "return (None", "text code except only"),
]


def create_set(project, *selections):
    dependencies = Dependencies()
    dependencies.add_file("conftest.py")
    dependencies.add_directory("", ["*.py"])
    for parts in selections:
        dependencies.add_file("cart.py", parts)
    return dependencies.create_set(EntryFactory(project.open_codebase()))


def test_edit_changes_the_entries_that_cover_it(project_without_git):
    project_without_git.write("cart.py", SOURCE)
    project = project_without_git.project()
    stored = {name: create_set(project, parts).to_json() for name, parts in PARTS.items()}
    for old, new, expected in EDITS:
        project_without_git.write("cart.py", SOURCE.replace(old, new).encode())
        comparer = DependencyComparer(project.open_codebase())
        for name, data in stored.items():
            old_set, is_changed = DependencySet.from_json(data), name in expected.split()
            assert comparer.find_changes(old_set) == ["cart.py"] * is_changed, (new, name)
            assert (create_set(project, PARTS[name]).id != old_set.id) == is_changed


def test_created_and_deleted_files_are_changes_in_that_snapshot_only(orven):
    orven.write("cart.py", SOURCE)
    commit, project = orven.commit(), orven.project()
    dependency_set = create_set(project, WHOLE_CODE)
    orven.git("mv", "cart.py", "conftest.py")
    changes = DependencyComparer(project.open_codebase()).find_changes(dependency_set)
    assert changes == ["cart.py", "conftest.py", "./"]
    assert DependencyComparer(project.open_codebase(commit)).find_changes(dependency_set) == []


def test_merged_entry_has_the_parts_of_both():
    dependencies = Dependencies()
    dependencies.add_file("a.py", FileParts("except", frozenset({"f", "f2", "g@0", "A.m"})))
    dependencies.add_file("a.py", FileParts("only", frozenset({"f", "g"})))
    assert dependencies.files["a.py"] == FileParts("except", frozenset({"f2", "A.m"}))


@pytest.mark.parametrize(
    "data",
    [
        [],
        {"a.py": None},
        {"../a.py": {"content": None}},
        {"a.py": {"content": "1", "digest": "2"}},
        {"a.py": {"content": "1", "digest": "2", "only": [1]}},
        {"a.py": {"content": "1", "digest": "2", "some": []}},
        {"a/": {"patterns": "*", "digest": "2"}},
    ],
)
def test_malformed_set_is_rejected(data):
    with pytest.raises(ValueError, match="dependency"):
        DependencySet.from_json(data)
