"""Helpers for tests of `init`, `setup`, `doctor` and `remove`."""

import os
import shutil

import pytest

from orven_testing import Scratch


def remove_orven_from_path(monkeypatch: pytest.MonkeyPatch) -> None:
    """Remove Orven's executables from `PATH`. Skip the test if that also removes git."""
    directories = [
        directory
        for directory in os.environ["PATH"].split(os.pathsep)
        if not shutil.which("orven", path=directory)
    ]
    monkeypatch.setenv("PATH", os.pathsep.join(directories))
    if not shutil.which("git"):
        pytest.skip("git is in the same directory as orven")


def read_tree(project: Scratch) -> dict[str, bytes | None]:
    """Map each path outside `.git` and `.orven` to its content, or to None for a non-file."""
    files = {file.relative_to(project.root): file for file in project.root.rglob("*")}
    return {
        path.as_posix(): file.read_bytes() if file.is_file() else None
        for path, file in files.items()
        if path.parts[0] not in (".git", ".orven")
    }
