"""Notes, swap and personal settings in git's common directory."""

import hashlib
import json
import os
import shutil

import pytest

from orven_core.common.paths import ProjectPaths
from orven_core.git.project_root import find_root


def write_local_note(project, key, text, written=1.0):
    """Write a note as version 1 does, in the checkout's own directory."""
    fields = {"id": key, "kind": "note", "digest": text, "lines": 1, "tokens": 1}
    header = json.dumps({"format": 1, **fields, "written": written, "session": f"s{written}"})
    name = hashlib.sha256(key.encode()).hexdigest()[:24]
    project.write(".orven/local/.gitignore", "*\n")
    return project.write(f".orven/local/swap/{name}.txt", f"{header}\n{text}")


def read_entries(project):
    swap = project.project().services.swap
    return {entry.id: swap.read_entry(entry.id)[1] for entry in swap.list_entries()}


def add_worktree(project, directory):
    project.git("worktree", "add", "-q", str(directory))
    return project.at(directory)


def test_notes_of_all_worktrees_survive_clean_and_worktree_removal(orven, tmp_path):
    orven.commit()
    first, second = (add_worktree(orven, tmp_path / name) for name in ("first", "second"))
    write_local_note(orven, "plan", "old", 1.0)
    write_local_note(first, "plan", "new", 3.0)
    write_local_note(second, "plan", "middle", 2.0)
    orven("status")
    write_local_note(orven, "later", "from an older version")
    first.project().services.swap.write_note("own", "from a worktree", "session")
    for worktree in (first, second):
        orven.git("worktree", "remove", str(worktree.root))
    orven.git("clean", "-xfdq")
    entries = read_entries(orven)
    assert entries["plan"] == "new"
    expected_texts = ["from a worktree", "from an older version", "middle", "new", "old"]
    assert sorted(entries.values()) == expected_texts
    if os.name == "posix":
        assert ProjectPaths(orven.root).common_directory.stat().st_mode & 0o077 == 0


def test_note_moves_at_first_command_after_git_init(project_without_git):
    project = project_without_git
    project.project().services.swap.write_note("plan", "before git", "session")
    project.git("init", "-q")
    project("status")
    project.git("clean", "-xfdq")
    assert read_entries(project) == {"plan": "before git"}


def test_each_project_root_has_its_own_notes(orven):
    subproject = orven.at(orven.root / "api")
    subproject.project().services.swap.write_note("plan", "api", "session")
    orven.project().services.swap.write_note("plan", "top", "session")
    assert (read_entries(orven), read_entries(subproject)) == ({"plan": "top"}, {"plan": "api"})


def test_unwritable_common_directory_falls_back_to_checkout(orven, monkeypatch):
    swap, open_file = orven.project().services.swap, os.open
    swap.write_note("plan", "before", "session")
    swap.write_note("kept", "before", "session")

    def open_in_sandbox(path, flags, *arguments, **options):
        if flags & os.O_CREAT and str(path).startswith(str(orven.root / ".git")):
            raise PermissionError(path)
        return open_file(path, flags, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", open_in_sandbox)
        swap.write_note("plan", "during", "session")
        assert read_entries(orven) == {"plan": "during", "kept": "before"}
        assert len(list(orven.root.glob(".orven/local/swap/*.txt"))) == 1
    orven("status")
    shutil.rmtree(orven.root / ".orven")
    assert {"plan": "during", "kept": "before"}.items() <= read_entries(orven).items()


def test_tracked_note_is_not_moved(orven):
    orven.git("add", "-f", str(write_local_note(orven, "plan", "committed")))
    orven.commit()
    assert read_entries(orven) == {"plan": "committed"}
    assert orven.git("status", "--porcelain") == ""


@pytest.mark.parametrize(("local_text", "expected"), [("{}", 7), ('{"l1TokenBudget": 9}', 9)])
def test_common_settings_apply_unless_overridden(orven, local_text, expected):
    orven.write(".orven/project.toml", "l1TokenBudget = 5")
    orven.write(".git/orven/project/config.json", '{"l1TokenBudget": 7}')
    orven.write(".orven/config.json", local_text)
    assert orven.project().services.config.l1_token_budget == expected


def test_data_follows_moved_project_but_not_copy(orven):
    orven.at(orven.root / "api").project().services.swap.write_note("plan", "text", "session")
    shutil.copytree(orven.root / "api", orven.root / "copy")
    moved = orven.at((orven.root / "api").rename(orven.root / "service"))
    assert orven.at(orven.root / "copy")("swap", "list")["entries"] == []
    assert len(moved("swap", "list")["entries"]) == 1
    moved.git("init", "-q")
    assert len(moved("swap", "list")["entries"]) == 1


def test_root_is_found_without_its_orven_directory(orven):
    for path in ("api/.orven/project.toml", "api/src/a.py", "web/src/a.py", "other/src/a.py"):
        orven.write(path, "")
    orven.commit()
    orven.at(orven.root / "web").project().services.swap.write_note("plan", "text", "session")
    orven.git("clean", "-xfdq")
    orven.git("sparse-checkout", "set", "api/src", "web", "other")
    roots = [find_root(start=orven.root / name / "src") for name in ("api", "web", "other")]
    assert roots == [orven.root / "api", orven.root / "web", orven.root]
