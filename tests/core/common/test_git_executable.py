"""The git that Orven runs never comes from the project."""

import os

import pytest

from orven_core.git.repository import GitRepository


@pytest.mark.skipif(os.name != "posix", reason="the substitute for git is a shell script")
@pytest.mark.parametrize("entry", ["", ".", "bin", "{root}", "{root}/bin"])
def test_git_in_project_is_not_run(theory_project, monkeypatch, entry):
    marker = theory_project.root / "marker"
    for path in ("git", "bin/git"):
        theory_project.write(path, f"#!/bin/sh\n: > '{marker}'\n").chmod(0o755)
    monkeypatch.chdir(theory_project.root)
    monkeypatch.setenv("PATH", entry.format(root=theory_project.root), prepend=os.pathsep)
    theory_project("search", "refund")
    assert GitRepository(theory_project.root / "bin").get_prefix() == "bin/"
    assert not marker.exists()


def test_common_directory_is_absolute_in_subdirectory(theory_project):
    directory = theory_project.write("sub/a.py", "").parent
    assert GitRepository(directory).get_common_directory() == theory_project.root / ".git"
