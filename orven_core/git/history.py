"""Queries of a repository's commit history."""

import os
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from orven_core.api.symbols import Symbol
from orven_core.git.repository import GitRepository

NO_EXTERNAL_DIFF = ("--no-ext-diff", "--no-textconv")


class Commit(NamedTuple):
    commit: str
    date: str
    subject: str


def list_symbol_commits(repository: GitRepository, symbol: Symbol, max_count: int) -> list[Commit]:
    """Return the latest commits that changed `symbol`, which must be as HEAD has it."""
    options = f"-{max_count}", "--format=%h%x00%as%x00%s"
    lines = _read_symbol_log(repository, symbol, options).decode(errors="replace").split("\n")
    return [Commit(*line.split("\0")) for line in lines if line.count("\0") == 2]


def count_symbol_commits(repository: GitRepository, symbol: Symbol, commit_range: str) -> int:
    """Count the commits in `commit_range`, merges aside, that changed `symbol` as HEAD has it."""
    options = "--no-merges", "--format=%x00", commit_range
    return _read_symbol_log(repository, symbol, options).count(b"\0")


def _read_symbol_log(repository: GitRepository, symbol: Symbol, options: Iterable[str]) -> bytes:
    line_ranges = [f"-L{part.line},{part.end_line}:{symbol.path}" for part in symbol.parts]
    target = line_ranges if symbol.name else ["--", f":(literal){symbol.path}"]
    return repository.read_bytes("log", "--no-patch", *NO_EXTERNAL_DIFF, *options, *target)


def get_recent_range(repository: GitRepository, commit_count: int) -> str:
    """Return the revision range of the last `commit_count` commits of HEAD."""
    boundary = repository.read_text("rev-list", "-1", f"--skip={commit_count}", "HEAD")
    return f"{boundary}..HEAD" if boundary else "HEAD"


def list_changed_paths(repository: GitRepository, commit_range: str) -> list[str]:
    """Return each path once for every commit in `commit_range` that changed it, merges aside."""
    return _list_logged_paths(repository, "--no-merges", commit_range)


def list_deleted_paths(repository: GitRepository, since_time: float) -> list[str]:
    """Return the paths that HEAD's commits have deleted since the Unix time `since_time`."""
    return _list_logged_paths(repository, "--diff-filter=D", f"--since=@{int(since_time)} +0000")


def _list_logged_paths(repository: GitRepository, *arguments: str) -> list[str]:
    options = "-z", "--name-only", "--no-renames", "--relative", "--format="
    return repository.read_fields("log", *NO_EXTERNAL_DIFF, *options, *arguments, "--")


def list_commit_times(repository: GitRepository, paths: Iterable[str]) -> list[tuple[str, int]]:
    """Return the id and author time of HEAD's commits that changed `paths`, the newest first."""
    pathspecs = [f":(literal){path}" for path in paths]
    log = repository.read_text("log", "--full-history", "--format=%H %at", "--", *pathspecs)
    return [(commit, int(time)) for commit, time in map(str.split, log.splitlines())]


def list_commits_changing(repository: GitRepository, path: str) -> list[str]:
    """Return the commits of every ref and reflog that changed `path`."""
    options = "--all", "--reflog", "--full-history"
    return repository.read_text("rev-list", *options, "--", path).split()


def list_stash_commits(repository: GitRepository) -> dict[str, list[str]]:
    """Return by name each stash's base, then its commits of working tree, index and new files."""
    lines = repository.read_text("stash", "list", "--format=%H %P").splitlines()
    return {
        f"stash@{{{index}}}": [base, commit, *parents]
        for index, (commit, base, *parents) in enumerate(map(str.split, lines))
    }


def list_all_commits(repository: GitRepository) -> list[list[str]]:
    """Return each commit of every ref and reflog with its first parent, if any; parents first."""
    options = "--all", "--reflog", "--topo-order", "--reverse", "--parents"
    return [line.split()[:2] for line in repository.read_text("rev-list", *options).splitlines()]


def diff_commits(
    repository: GitRepository, commits: list[list[str]], paths: Collection[str]
) -> dict[str, dict[str, str]]:
    """Return by commit the new blob id of each changed file in `paths`; empty if it is deleted.

    `commits` is a result of `list_all_commits`.
    """
    stdin = "".join(" ".join(pair) + "\n" for pair in commits)
    options = "--stdin", "--root", "--relative", "--no-renames", "-r", "-z", "--"
    pathspecs = (f":(literal){path}" for path in paths)
    fields = iter(repository.read_fields("diff-tree", *options, *pathspecs, stdin=stdin))
    changes: dict[str, dict[str, str]] = {}
    blob_ids: dict[str, str] = {}
    for field in fields:
        if field.startswith(":"):
            *_, blob_id, status = field.split()
            blob_ids[next(fields)] = "" if status == "D" else blob_id
        else:
            blob_ids = changes.setdefault(field, {})
    return changes


def list_recent_commits(repository: GitRepository, commit: str, max_count: int) -> list[str]:
    """Return `commit` and its latest ancestors, merges aside."""
    ancestors = repository.read_text("rev-list", "--no-merges", f"-{max_count}", commit).split()
    return list(dict.fromkeys([commit, *ancestors]))


def describe_commits(
    repository: GitRepository, commits: Collection[str]
) -> Iterator[tuple[str, str, list[str]]]:
    """Yield the id, the subject line and the changed paths of each of `commits`."""
    options = "--stdin", "--always", "--root", "--relative", "--no-renames", "--name-only"
    stdin = "".join(f"{commit}\n" for commit in commits)
    arguments = "diff-tree", "-r", "-z", *options, "--format=%x00%x00%H %s"
    output = repository.read_bytes(*arguments, stdin=stdin)
    for entry in filter(None, os.fsdecode(output).split("\0\0")):
        header, *paths = entry.strip("\0").replace("\0\n", "\0", 1).split("\0")
        commit, _, subject = header.partition(" ")
        yield commit, subject, paths
