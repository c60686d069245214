"""Cache databases on a full disk, on a network file system, and when they cannot be deleted."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from orven_core import OrvenError
from orven_core.common.database import Database
from orven_core.common.paths import ProjectPaths

SCHEMA = "CREATE TABLE items (value)"


@pytest.mark.skipif(os.name != "posix", reason="needs ulimit")
@pytest.mark.parametrize("has_caches", [True, False])
def test_reads_succeed_on_full_disk(theory_project, has_caches):
    theory_project.propose_claim()
    theory_project.edit("pay.py", "= True", "= 1")
    if not has_caches:
        for cache_file in theory_project.root.glob(".orven/local/*.db*"):
            cache_file.unlink()
    cache_files = set(theory_project.root.glob(".orven/local/*.db"))

    def run_without_space(*arguments):
        shell = ["sh", "-c", 'ulimit -f 1; exec "$@"', "sh", sys.executable, "-Bm", "orven_cli"]
        command = [*shell, "-C", theory_project.root, *arguments, "--json"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    (claim,) = json.loads(run_without_space("theory", "recall", "--status", "all"))["claims"]
    assert claim["status"] == "stale"
    assert "= 1" in run_without_space("show", "apply_refund")
    assert all(cache_file.exists() for cache_file in cache_files)


def test_server_uses_cache_files_again_after_space_is_freed(theory_project, monkeypatch):
    def fill_database(project):
        database = project.services.databases.get_database("items", SCHEMA)
        if not project.services.databases.in_memory:
            database.execute("PRAGMA max_page_count = 1")
        database.execute("INSERT INTO items VALUES (zeroblob(100000))")

    with closing(theory_project.project()) as project:
        monkeypatch.setattr("orven_core.project.services.MIN_FREED_BYTES", -(10**15))
        project.run(fill_database)
        assert project.services.databases.in_memory
        assert not project.run(lambda project: project.services.databases.in_memory)


def test_syntax_error_keeps_caches(theory_project):
    with closing(theory_project.project()) as project:
        database = project.services.databases.get_database("items", SCHEMA)
        database.execute("INSERT INTO items VALUES (1)")
        with pytest.raises(OrvenError, match="syntax error"):
            project.run(lambda project: database.execute("SELECT FROM"))
        assert database.execute("SELECT * FROM items").fetchall() == [(1,)]


@pytest.mark.skipif(os.name != "posix", reason="the mount table has POSIX paths")
@pytest.mark.parametrize(("mount_type", "expected_mode"), [("nfs4", "delete"), ("ext4", "wal")])
def test_journal_mode_depends_on_file_system(tmp_path, monkeypatch, mount_type, expected_mode):
    root, mount_table = tmp_path.resolve() / "a b", tmp_path / "mounts"
    mount_point = str(root).replace(" ", "\\040")
    mount_table.write_text(f"host:/ / cifs rw 0 0\nhost:/a {mount_point} {mount_type} rw 0 0\n")
    monkeypatch.setattr("orven_core.common.mounts.MOUNT_TABLE", mount_table)
    with closing(Database(ProjectPaths(root), "items", SCHEMA)) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == (expected_mode,)


def test_undeletable_cache_with_other_schema_is_not_used(tmp_path, monkeypatch):
    def refuse_deletion(path):
        raise PermissionError

    paths = ProjectPaths(tmp_path.resolve())
    with closing(Database(paths, "items", SCHEMA)) as old_database:
        old_database.execute("INSERT INTO items VALUES (1)")
        monkeypatch.setattr(Path, "unlink", refuse_deletion)
        with closing(Database(paths, "items", f"{SCHEMA}; CREATE TABLE other (value)")) as database:
            assert database.execute("SELECT * FROM items, other").fetchall() == []
        assert old_database.execute("SELECT * FROM items").fetchall() == [(1,)]


def test_discard_deletes_link_and_not_its_target(tmp_path):
    paths, target = ProjectPaths(tmp_path.resolve()), tmp_path / "user.db"
    with closing(sqlite3.connect(target)) as connection:
        connection.execute(SCHEMA)
    content = target.read_bytes()
    (paths.ensure_local_directory() / "items.db").symlink_to(target)
    with closing(Database(paths, "items", SCHEMA)) as database:
        database.execute("INSERT INTO items VALUES (1)")
    assert target.read_bytes() == content
