"""Reading the code of a git revision."""

import pytest

from orven_core.code.symbol_lookup import resolve_selector


def test_revision_is_read_without_checkout(orven):
    orven.write("same.py", "def kept(): gone()\n")
    orven.write("a.py", "def gone(): return 1\n")
    orven.commit()
    orven.write("a.py", "def new(): kept()\n")
    codebase = orven.project().open_codebase("HEAD")
    symbol = resolve_selector(codebase, "gone")
    assert symbol.extract_text(codebase.read_source("a.py")[1]) == "def gone(): return 1"
    assert (codebase.find_symbols_named("new"), codebase.find_files_mentioning("kept")) == ([], [])
    assert codebase.find_files_mentioning("gone") == ["same.py"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("a.py", b"# app/a.py\n"),
        ("b/[c].py", b"# app/b/[c].py\n"),
        *((path, None) for path in ("b", "b/*", ":a.py", "/a.py", "../a.py", "")),
    ],
)
def test_snapshot_read_does_not_depend_on_prior_listing(orven, path, expected):
    for name in ("a.py", "app/a.py", "app/b/[c].py", "app/b/c.py"):
        orven.write(name, f"# {name}\n")
    orven.commit()
    project = orven.at(orven.root / "app").project()
    unlisted_snapshot = project.open_codebase("HEAD").snapshot
    listed_snapshot = project.open_codebase("HEAD").snapshot
    assert sorted(listed_snapshot.list_paths()) == ["a.py", "b/[c].py", "b/c.py"]
    assert unlisted_snapshot.read(path) == listed_snapshot.read(path) == expected
