"""Generate cases for `benchmarks.identity` from a clone's history, without comparing bodies.

    python -m benchmarks.identity_cases CLONE --commits 1000 > CASES.json

A symbol that disappears in a commit is labelled:
- moved, if its qualified name appears once in another file, or if its class was renamed;
- renamed, if lines that use it changed only by its name;
- deleted, if the commit adds no symbol of its kind.
Other symbols that disappear are omitted.
"""

import argparse
import json
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.project.project import Project, open_project

KIND_GROUPS = {"function": "function", "method": "function", "class": "class"}
MAX_FILES, MAX_SYMBOLS = 25, 8


def read_git_lines(project: Project, *arguments: str) -> list[str]:
    command = ["git", "-C", str(project.root), *arguments]
    return subprocess.check_output(command, encoding="utf-8", errors="replace").splitlines()


def get_symbols(codebase: Codebase, paths: Iterable[str]) -> dict[str, Symbol]:
    files = filter(None, map(codebase.get_file, paths))
    return {symbol.selector: symbol for file in files for symbol in file.symbols.values()}


def is_renamed(old: Symbol, new: Symbol, diff: list[str]) -> bool:
    """Return whether `diff` changes a use of `old` only by substituting the name of `new`."""
    pattern = re.compile(rf"\b{re.escape(old.short_name)}\b")
    uses = [line[1:] for line in diff if line.startswith("-") and pattern.search(line)]
    uses = [line for line in uses if old.signature.partition("(")[0] not in line]
    return old.short_name != new.short_name and any(
        "+" + pattern.sub(new.short_name, line) in diff and "+" + line not in diff for line in uses
    )


def build_case(project: Project, commit: str) -> dict[str, Any]:
    """Return the case that lists the symbols moved and deleted by `commit`."""
    revisions = (f"{commit}^", commit)
    paths = read_git_lines(project, "diff", "--name-only", "--no-renames", *revisions)
    paths = paths if len(paths) <= MAX_FILES else []
    before, after = (get_symbols(project.open_codebase(revision), paths) for revision in revisions)
    tracked_symbols = (symbol for symbol in before.values() if symbol.kind in KIND_GROUPS)
    removed = [symbol for symbol in tracked_symbols if symbol.selector not in after]
    added = [symbol for selector, symbol in after.items() if selector not in before]
    diff = read_git_lines(project, "diff", "-U0", "--no-renames", *revisions) if removed else []
    moved: dict[str, list[str]] = {}
    deleted = []
    for old in removed[:MAX_SYMBOLS]:
        candidates = [new for new in added if KIND_GROUPS.get(new.kind) == KIND_GROUPS[old.kind]]
        new_owners = moved.get(old.selector.removesuffix(f".{old.short_name}"), ())
        member_selectors = {f"{owner}.{old.short_name}" for owner in new_owners}
        matches = [new for new in candidates if new.selector in member_selectors]
        if not matches and sum(symbol.short_name == old.short_name for symbol in removed) == 1:
            matches = [
                new for new in candidates if new.name == old.name or is_renamed(old, new, diff)
            ]
        if len(matches) == 1:
            moved[old.selector] = [matches[0].selector]
        elif not candidates:
            deleted.append(old.selector)
    return {"repo": project.root.name, "commit": commit, "moved": moved, "deleted": deleted}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", default="1000")
    options = parser.parse_args()
    project = open_project(options.clone)
    arguments = ("rev-list", "--min-parents=1", "--no-merges", "-n", options.commits, "@")
    cases = (build_case(project, commit) for commit in read_git_lines(project, *arguments))
    print(json.dumps([case for case in cases if case["moved"] or case["deleted"]], indent=1))


if __name__ == "__main__":
    main()
