"""Which files of a project are indexed."""

import os
import sys

import pytest

from support.sample_code import list_mapped_paths, show_symbol
from support.timing import wait_for_mtime_tick

needs_symlinks = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")


@pytest.fixture(params=["orven", "project_without_git"])
def project(request):
    """An empty project, once in a git repository and once outside any."""
    return request.getfixturevalue(request.param)


def format_function(name):
    return f"def {name}():\n    return 1\n"


def test_ignore_rules_apply_relative_to_their_directory(project):
    project.write(".gitignore", "refs/\n")
    project.write("site/.gitignore", "\ufeff/out/\r\n*.gen.py\r\n!keep.gen.py\r\n")
    included_paths = ["site/keep.gen.py", "tools/out/a.py"]
    for path in ("site/out/a.py", "refs/b.py", "site/x.gen.py", *included_paths):
        project.write(path, format_function("f"))
    project.write("node_modules/dep/index.js", "function dep() {}")
    assert list_mapped_paths(project) == included_paths


def test_show_rejects_ignored_file(project):
    project.write(".gitignore", ".env\n")
    project.write(".env", "TOKEN=hunter2\n")
    assert project.error("show", ".env")["code"] == "not-found"


@pytest.mark.parametrize("ignore_file", [".gitignore", "keys/.gitignore", ".git/info/exclude"])
def test_indexed_file_is_hidden_once_ignored(orven, ignore_file):
    selector = "keys/live/prod.py#key"
    orven.write("keys/live/prod.py", format_function("key"))
    wait_for_mtime_tick()
    with orven.connect_mcp() as call_tool:
        assert "def key" in call_tool("orven_page_in", symbols=[selector])
        orven.write(ignore_file, "prod.py\n")
        wait_for_mtime_tick()
        for _ in range(2):
            assert orven.error("show", selector)["code"] == "not-found"
        error_text = call_tool("orven_page_in", symbols=[selector], is_error=True)
        assert error_text.startswith("error (not-found)")
        assert "ignored" in error_text


def test_ignored_file_is_indexed_while_tracked(orven):
    orven.write(".gitignore", "*.gen.py\n")
    orven.write("a.gen.py", format_function("a"))
    project = orven.project()
    for git_arguments, expected_paths in [
        (["status"], []),
        (["add", "-f", "a.gen.py"], ["a.gen.py"]),
        (["status"], ["a.gen.py"]),
        (["rm", "--cached", "a.gen.py"], []),
    ]:
        orven.git(*git_arguments)
        wait_for_mtime_tick()
        assert list(project.open_codebase().list_source_paths()) == expected_paths
        assert list_mapped_paths(orven) == expected_paths


@needs_symlinks
def test_tracked_directory_is_skipped_while_it_is_symlink(orven, tmp_path):
    directory = orven.write("src/a.py", format_function("alpha")).parent
    link_target = tmp_path / "target"
    orven.commit()
    wait_for_mtime_tick()
    assert list_mapped_paths(orven) == ["src/a.py"]
    directory.rename(link_target)
    directory.symlink_to(link_target)
    assert orven.error("show", "src/a.py#alpha")["code"] == "not-found"
    assert orven("status")["skipped"] == [{"path": "src", "reason": "it is a symbolic link"}]
    wait_for_mtime_tick()
    assert list_mapped_paths(orven) == []
    directory.unlink()
    link_target.rename(directory)
    assert show_symbol(orven, "src/a.py#alpha")["name"] == "alpha"


def test_nested_repository_uses_its_own_ignore_rules(orven):
    orven.write(".gitignore", "dist\n")
    orven.write("engine/a.py", format_function("a"))
    orven.git("init", "-q", "engine")
    (orven.root / "engine/dist").mkdir()
    wait_for_mtime_tick()
    assert list_mapped_paths(orven) == ["engine/a.py"]
    orven.write("engine/dist/b.py", format_function("b"))
    assert list_mapped_paths(orven) == ["engine/a.py", "engine/dist/b.py"]


def test_newly_configured_excludes_file_applies(orven, tmp_path):
    orven.write("a.py", format_function("a"))
    excludes_file = tmp_path / "excludes"
    excludes_file.write_text("a.py\n")
    wait_for_mtime_tick()
    assert list_mapped_paths(orven) == ["a.py"]
    orven.git("config", "core.excludesFile", str(excludes_file))
    assert list_mapped_paths(orven) == []


def test_checkout_of_another_owner_is_readable_but_reported(orven):
    orven.write("a.py", format_function("a"))
    orven.commit()
    environment = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    assert "def a" in orven.process("show", "a", env=environment).out
    assert "safe.directory" in orven.process("doctor", env=environment).out


def test_excludes_apply_when_git_cannot_read_repository(project_without_git):
    project_without_git.write(".git/info/exclude", "private/\n")
    project_without_git.write("private/a.py", format_function("hidden"))
    project_without_git.write("b.py", format_function("shown"))
    assert list_mapped_paths(project_without_git) == ["b.py"]


def test_deleted_tracked_file_does_not_shadow_replacement_module(orven):
    orven.write("tax.ts", "export function rate() {}\n")
    orven.write("cart.ts", "import { rate } from './tax'\nfunction total() { rate() }\n")
    orven.commit()
    orven.write("tax/index.ts", "export function rate() {}\n")
    (orven.root / "tax.ts").unlink()
    (edge,) = orven("graph", "callers", "rate")["edges"]
    assert (edge["selector"], edge["basis"]) == ("cart.ts#total", "resolved")


def test_new_file_in_empty_directory_is_indexed_until_rules_change(project):
    project.write("a.py", format_function("a"))
    project.write(".gitignore", "x.py\n")
    (project.root / "empty/deeper").mkdir(parents=True)
    list_mapped_paths(project)
    wait_for_mtime_tick()
    assert list_mapped_paths(project) == ["a.py"]
    project.write("empty/deeper/b.py", format_function("b"))
    wait_for_mtime_tick()
    assert list_mapped_paths(project) == ["a.py", "empty/deeper/b.py"]
    project.write(".gitignore", "a.py\n")
    assert list_mapped_paths(project) == ["empty/deeper/b.py"]


def test_tracked_directory_is_hidden_only_by_non_default_setting(orven):
    orven.write("venv/tool.py", format_function("tool"))
    orven.write("legacy/old.py", format_function("old"))
    orven.commit()
    assert list_mapped_paths(orven) == ["legacy/old.py", "venv/tool.py"]
    orven.write(".orven/config.json", '{"ignoredDirectories": ["legacy", "venv"]}')
    assert list_mapped_paths(orven) == ["venv/tool.py"]


def test_nested_repositories_are_indexed(orven, tmp_path):
    library = orven.at(tmp_path / "geo")
    library.git("init", "-q")
    library.write("shapes.py", format_function("area"))
    library.commit()
    orven.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "lib/geo")
    orven.git("clone", "-q", str(library.root), "engine")
    assert list_mapped_paths(orven) == ["engine/shapes.py", "lib/geo/shapes.py"]


def test_nested_worktree_is_separate_project(orven):
    orven.write("a.py", format_function("first"))
    orven.commit()
    orven.git("worktree", "add", "-q", ".trees/fix")
    worktree = orven.at(orven.root / ".trees/fix")
    worktree.write("a.py", format_function("second"))
    assert list_mapped_paths(orven) == ["a.py"]
    assert [file["path"] for file in orven("status")["skipped"]] == [".trees/fix"]
    assert "def second" in worktree.process("show", "second").out


def test_root_in_repository_subdirectory_lists_only_its_files(orven):
    orven.write(".gitignore", "hidden.py\nscratch/\n")
    for path in ("top.py", "app/a.py", "app/hidden.py", "scratch/b.py"):
        orven.write(path, format_function("f"))
    orven.commit()
    subproject = orven.at(orven.root / "app")
    assert list_mapped_paths(subproject) == ["a.py"]
    assert list(subproject.project().open_codebase("HEAD").list_source_paths()) == ["a.py"]
    assert list_mapped_paths(orven.at(orven.root / "scratch")) == ["b.py"]


@needs_symlinks
def test_symlink_out_of_root_is_not_followed(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/secret.py").write_text(format_function("secret"))
    project.write("src/a.py", format_function("a"))
    project.write("lib/secret.py", format_function("harmless"))
    (project.root / "src/conf.py").symlink_to(tmp_path / "outside/secret.py")
    (project.root / "src/again").symlink_to("..")
    assert list_mapped_paths(project) == ["lib/secret.py", "src/a.py"]
    (project.root / "lib").rename(tmp_path / "moved")
    (project.root / "lib").symlink_to(tmp_path / "outside")
    for selector in ("lib/secret.py", "src/conf.py", "secret", "../outside/secret.py"):
        assert project.error("show", selector)["code"] == "not-found"
    assert project.error("show", tmp_path / "outside/secret.py")["code"] == "not-found"


@needs_symlinks
def test_symlinked_state_directory_is_rejected(orven, tmp_path):
    link_target = tmp_path / "target"
    link_target.mkdir()
    (orven.root / ".orven").symlink_to(link_target)
    assert orven.error("status")["code"] == "unsafe-link"
    assert os.listdir(link_target) == []


@pytest.mark.parametrize("path", ["données/注文 一覧.py", "c#/a#b.py", "-dash.py"])
def test_path_with_special_characters_is_indexed(orven, path):
    orven.write(path, format_function("order"))
    orven.commit()
    assert list_mapped_paths(orven) == [path]
    orven.edit(path, "1", "2")
    assert show_symbol(orven, f"./{path}#order")["body"] == "def order():\n    return 2"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems reject non-UTF-8 file names")
def test_non_utf8_path_is_reported_as_skipped(project):
    project.write(os.fsdecode(b"caf\xe9/x.py"), format_function("f"))
    assert project("status")["skipped"] == [
        {"path": "caf?/x.py", "reason": "its name is not UTF-8"}
    ]


def test_read_commands_leave_git_status_clean(orven):
    orven.write("a.py", format_function("a"))
    orven.commit()
    for command in (["status"], ["map"], ["show", "a"], ["swap", "list"], ["reset"]):
        orven(*command)
    assert orven.git("status", "--porcelain") == ""
