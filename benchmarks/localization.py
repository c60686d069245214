"""Measure how well `orven context` finds the code that a fix changed, and how fast it is.

    python -m benchmarks.localization tasks TASKS CLONES [--repository OWNER/NAME ...]
    python -m benchmarks.localization commits CLONE [--count N]
    python -m benchmarks.localization speed PROJECT TEXT

TASKS is a JSON list of SWE-bench tasks, and CLONES/OWNER+NAME a clone for each repository.
`commits` makes tasks from the messages of a clone's latest fix commits that change one source file.
Each task is checked out at its base commit, which overwrites the clone's working tree. Only the
tasks that change an existing function are scored.
"""

import argparse
import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks import harness
from benchmarks.harness import measure_ms, print_row
from orven_core.code.codebase import Codebase
from orven_core.code.localization.task import TaskText
from orven_core.code.roles import get_file_role
from orven_core.code.symbols import CALLABLE_KINDS
from orven_core.operations.code.task_context import SYMBOL_COUNT
from orven_core.project.project import Project, open_project

RUN_COUNT = 7
FIX_PATTERN = re.compile(r"\b(?:fix(?:e[sd])?|bug)\b", re.IGNORECASE)
CODE_PATTERN = re.compile(r"\.(?:go|java|js|py|rs|tsx?)$")


class Task(NamedTuple):
    base_commit: str
    text: str
    patch: str


class Score(NamedTuple):
    is_file_first: bool
    is_file_in_five: bool
    are_functions_in_ten: bool


def run_git(clone: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", clone, *arguments]).decode(errors="replace")


def iter_changed_lines(patch: str) -> Iterator[tuple[str, int, str]]:
    """Yield the path and old line of each change, with the text if it is added after that line."""
    path, line_number, previous_line = "", 0, ""
    for line in patch.split("\n"):
        if line.startswith("--- a/"):
            path = line.removeprefix("--- a/")
        elif hunk := re.match(r"@@ -(\d+)", line):
            line_number = int(hunk[1]) - 1
        elif line.startswith(("-", " ")):
            line_number += 1
            if line.startswith("-"):
                yield path, line_number, ""
        elif re.match(r"\+(?!\+\+ ).*\S", line) and not previous_line.startswith("+"):
            yield path, line_number, line[1:]
        previous_line = line if line.strip("+") else previous_line


def find_changed_functions(codebase: Codebase, patch: str) -> set[str]:
    """Return the selectors of the outermost functions that `patch` changes."""
    selectors = set()
    for path, line_number, added_text in iter_changed_lines(patch):
        if not (file := codebase.get_file(path)):
            continue
        lines = codebase.read_source(path)[1].split(b"\n")
        for part in file.definitions:
            if part.kind in CALLABLE_KINDS and part.line <= line_number <= part.end_line:
                header = lines[part.line - 1]
                is_indented = added_text[: len(header) - len(header.lstrip()) + 1].isspace()
                if not added_text or line_number < part.end_line or is_indented:
                    selectors.add(file.symbols[part.name].selector)
                break
    return selectors


def score_task(project: Project, task: Task) -> Score | None:
    codebase = project.open_codebase()
    if not (functions := find_changed_functions(codebase, task.patch)):
        return None
    symbols = project.services.localizer.rank_symbols(codebase, TaskText(task.text), SYMBOL_COUNT)
    paths = list(dict.fromkeys(symbol.path for symbol in symbols))
    changed_paths = {path for path, _, _ in iter_changed_lines(task.patch)}
    return Score(
        not changed_paths.isdisjoint(paths[:1]),
        changed_paths <= set(paths[:5]),
        functions <= {symbol.selector for symbol in symbols[:10]},
    )


def score_tasks(clone: Path, tasks: Iterable[Task]) -> list[Score]:
    scores = []
    for task in tasks:
        run_git(clone, "checkout", "-qf", task.base_commit)
        with closing(open_project(clone)) as project:
            if score := project.run(partial(score_task, task=task)):
                scores.append(score)
    print_scores(clone.name, scores)
    return scores


def print_scores(title: str, scores: list[Score]) -> None:
    columns = zip(Score._fields, zip(*scores, strict=True), strict=False)
    rates = ", ".join(f"{name} {mean(values):.1%}" for name, values in columns)
    print(f"{title}: {len(scores)} tasks, {rates}", flush=True)


def measure_tasks(tasks_file: Path, clones: Path, repositories: list[str] | None) -> None:
    tasks = defaultdict(list)
    for entry in sorted(json.loads(tasks_file.read_bytes()), key=lambda entry: entry["created_at"]):
        task = Task(entry["base_commit"], entry["problem_statement"], entry["patch"])
        tasks[entry["repo"]].append(task)
    names = repositories or sorted(tasks)
    groups = [score_tasks(clones / name.replace("/", "+"), tasks[name]) for name in names]
    print_scores("all", [score for scores in groups for score in scores])


def iter_fix_commits(clone: Path) -> Iterator[Task]:
    log = run_git(clone, "log", "--no-merges", "--name-only", "--format=%x01%H%x02%B%x02")
    for commit, message, listing in (entry.split("\2") for entry in log.split("\1")[1:]):
        paths = filter(CODE_PATTERN.search, listing.split())
        source_paths = [path for path in paths if get_file_role(path) == "source"]
        if FIX_PATTERN.search(message.partition("\n")[0]) and len(source_paths) == 1:
            yield Task(
                f"{commit}^",
                message,
                run_git(clone, "show", "--format=", commit, "--", *source_paths),
            )


def measure_speed(project: Path, text: str) -> None:
    with harness.create_checkout(project) as root:
        harness.run_orven(root, "init")
        with harness.start_server(root) as call_tool:
            get_context = partial(call_tool, "orven_get_context", task=text)
            print_row("a server's first call", measure_ms(get_context, 1), "ms")
            print_row("warm, median", measure_ms(get_context, RUN_COUNT), "ms", 300)
            harness.append_newline(root / get_context().split("\n")[1].partition("#")[0])
            print_row("after an edit of the best file", measure_ms(get_context, 1), "ms", 300)
        run_command = partial(harness.run_orven, root, "context", text)
        print_row("on the command line, median", measure_ms(run_command, RUN_COUNT), "ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    tasks = commands.add_parser("tasks")
    tasks.add_argument("tasks", type=Path)
    tasks.add_argument("clones", type=Path)
    tasks.add_argument("--repository", action="append")
    commits = commands.add_parser("commits")
    commits.add_argument("clone", type=Path)
    commits.add_argument("--count", type=int, default=60)
    speed = commands.add_parser("speed")
    speed.add_argument("project", type=Path)
    speed.add_argument("text")
    arguments = parser.parse_args()
    if arguments.command == "tasks":
        measure_tasks(arguments.tasks, arguments.clones, arguments.repository)
    elif arguments.command == "commits":
        score_tasks(
            arguments.clone, list(islice(iter_fix_commits(arguments.clone), arguments.count))
        )
    else:
        measure_speed(arguments.project, arguments.text)


if __name__ == "__main__":
    main()
