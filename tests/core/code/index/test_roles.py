"""Classifying a file by its path."""

import pytest

from orven_core.code.roles import get_file_role


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("doc/man_pages.go", "source"),
        ("docs/conf.py", "example"),
        ("docs/guide.md", "document"),
        ("src/notes.txt", "document"),
    ],
)
def test_document_role_requires_prose_file(path, role):
    assert get_file_role(path) == role
