"""The index follows the files, through edits, corruption and concurrent processes."""

import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.sample_code import show_symbol, write_numbered_modules
from support.timing import wait_for_mtime_tick, wait_until


def test_server_returns_current_body_after_each_edit(orven):
    rng = random.Random(7)
    with orven.mcp() as call_tool:
        for step in range(200):
            padding = "# moved\n" * rng.choice([0, 0, 0, 30])
            orven.write("cart.py", f"{padding}def total():\n    return {step:03}\n")
            response = call_tool("orven_page_in", symbols=["cart.py#total"])
            assert f"def total():\n    return {step:03}\n" in response
            assert f"lines {padding.count('#') + 1}-" in response
            if step % 20 == 0:
                orven.write(f"new{step}.py", f"def added{step}(): pass\n")
                assert f"added{step}" in call_tool("orven_get_page_table")


def test_index_follows_branch_switch(orven):
    orven.write("old.py", "def old(): pass\n")
    orven.commit()
    orven.git("switch", "-qc", "other")
    orven.git("mv", "old.py", "new.py")
    orven.commit()
    project = orven.project()
    for branch, path in [("main", "old.py"), ("other", "new.py")] * 2:
        orven.git("switch", "-q", branch)
        assert list(project.open_codebase().list_source_paths()) == [path]
        wait_for_mtime_tick()


def test_open_codebase_is_unaffected_by_concurrent_reindex(orven):
    orven.write("a.py", "def a(): before()\n")
    codebase = orven.project().open_codebase()
    assert list(codebase.list_source_paths()) == ["a.py"]
    orven.write("a.py", "def b(): after()\n")
    orven("status")
    assert list(codebase.get_file("a.py").symbols) == ["a"]
    assert [reference.target for reference in codebase.get_links("a.py").references] == ["before"]


def test_disabled_reindex_omits_new_files_but_refreshes_bodies(orven):
    orven.write(".orven/config.json", '{"reindexEnabled": false}')
    orven.write("a.py", "def a(): return 1\n")
    orven("status")
    orven.write("b.py", "def b(): pass\n")
    orven.edit("a.py", "1", "2")
    assert orven("status")["files"] == 1
    assert show_symbol(orven, "a")["body"] == "def a(): return 2"


@pytest.mark.parametrize("seed", range(4))
def test_corrupt_index_is_rebuilt(orven, seed):
    write_numbered_modules(orven, 120)
    expected_table = orven("map", "--budget", 0)
    index_file = orven.root / ".orven/local/index.db"
    content, rng = bytearray(index_file.read_bytes()), random.Random(seed)
    # Seed 0 overwrites the database header.
    offset = rng.randrange(4096, len(content) // 2) if seed else 0
    content[offset : offset + 30_000] = rng.randbytes(30_000)
    index_file.write_bytes(content)
    assert show_symbol(orven, "f77")["path"] == "pkg/m77.py"
    assert orven("map", "--budget", 0) == expected_table


def test_index_with_other_schema_version_is_rebuilt(orven):
    orven.write("a.py", "def a(): pass\n")
    orven("status")
    project = orven.project()
    project.open_codebase().index_tables.database.connection.executescript(
        "DELETE FROM symbols; PRAGMA user_version = 5"
    )
    project.close()
    assert show_symbol(orven, "a")["selector"] == "a.py#a"


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted")
def test_server_rebuilds_deleted_index(orven, tmp_path):
    orven.write("a.py", "def a(): return 1\n")
    orven.commit()
    with orven.mcp() as call_tool:
        call_tool("orven_page_in", symbols=["a"])
        # The server may still be creating files after its response, so move the directory first.
        shutil.rmtree((orven.root / ".orven").rename(tmp_path / "deleted"))
        orven.edit("a.py", "1", "2")
        assert "return 2" in call_tool("orven_page_in", symbols=["a"])
    assert orven.git("status", "--porcelain") == "M a.py"


@pytest.mark.skipif(sys.platform == "win32", reason="an open database cannot be replaced")
def test_index_truncated_while_open_is_rebuilt(orven):
    orven.write("a.py", "def f(): pass\n")
    open_project = orven.project()
    open_project.open_codebase().list_source_paths()
    (orven.root / ".orven/local/index.db").write_bytes(b"")
    symbol = show_symbol(orven, "f")
    assert (symbol["selector"], symbol["body"]) == ("a.py#f", "def f(): pass")
    open_project.close()


def test_workers_import_nothing_from_project(orven):
    write_numbered_modules(orven)
    for module in ("random", "pickle", "json", "orven_core"):
        orven.write(f"{module}.py", "open('imported', 'w')\n")
    assert "450 symbols" in orven.process("status").out
    assert not (orven.root / "imported").exists()


def test_readers_succeed_when_indexing_process_is_killed(orven):
    write_numbered_modules(orven)
    lock_file = orven.root / ".orven/local/index.lock"
    with subprocess.Popen([sys.executable, "-m", "orven_cli", "status"], cwd=orven.root) as indexer:
        wait_until(lambda: lock_file.exists() or indexer.poll() is not None)
        with ThreadPoolExecutor() as executor:
            readers = [executor.submit(orven.process, "show", "f449") for _ in range(3)]
            indexer.kill()
            indexer.wait()
    for reader in readers:
        assert "return x + 449" in reader.result().out


def test_unwritable_state_directory_allows_only_reads(project_without_git):
    orven = project_without_git
    orven.write("a.py", "def a(): return 1\n")
    # Unlike missing permissions, a file at the directory's path also stops the root user.
    orven.write(".orven/local", "not a directory")
    assert show_symbol(orven, "a")["body"] == "def a(): return 1"
    assert orven("status")["symbols"] == 1
    assert orven.error("swap", "add", orven.root / "a.py")["code"] == "io-error"
