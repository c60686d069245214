"""Count the fingerprints that a formatter changes, or time describing and locating subjects.

    python -m benchmarks.fingerprints PROJECT -- ruff format .
    python -m benchmarks.fingerprints PROJECT --subjects 10000

Works on a copy of PROJECT, and runs the formatter command in that copy.
"""

import gc
import os
import random
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from benchmarks.harness import create_parser
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.identity.fingerprints import compute_features
from orven_core.code.identity.locator import describe_subjects, locate_subjects
from orven_core.project.project import Project, open_project

T = TypeVar("T")


def list_symbols(codebase: Codebase) -> list[Symbol]:
    files = filter(None, map(codebase.get_file, sorted(codebase.list_source_paths())))
    return [symbol for file in files for symbol in file.symbols.values()]


def run_step(project: Project, label: str, step: Callable[[Codebase], T]) -> T:
    """Run `step` on the project's codebase, print its CPU time, and return its result."""
    start_time = sum(os.times()[:4])
    result = project.run(lambda project: step(project.open_codebase()))
    print(f"{label}: {sum(os.times()[:4]) - start_time:.2f} s of CPU, including workers")
    return result


def measure_formatter(project: Project, command: Sequence[str]) -> None:
    """Print how many symbols the formatter `command` rewrites, and how many become stale."""
    before = run_step(
        project, "before", lambda codebase: compute_features(codebase, list_symbols(codebase))
    )
    subprocess.run(command, cwd=project.root, check=False)
    after = run_step(
        project, "after", lambda codebase: compute_features(codebase, list_symbols(codebase))
    )
    rewritten_count = stale_count = 0
    for selector, original in before.items():
        fingerprint = after[selector].fingerprint if selector in after else None
        rewritten_count += fingerprint != original.fingerprint
        if not fingerprint or not fingerprint.matches(original.fingerprint):
            stale_count += 1
            print("changed" if fingerprint else "missing", selector)
    print(f"{len(before):,} symbols, {rewritten_count:,} rewritten, {stale_count:,} stale")


def measure_subjects(project: Project, subject_count: int) -> None:
    """Time describing random symbols, then locating them before and after a directory rename."""
    symbols = list_symbols(project.open_codebase())
    first, second, *sample = random.Random(1).sample(symbols, min(subject_count + 2, len(symbols)))
    run_step(project, "describe one, cold", lambda codebase: describe_subjects(codebase, [first]))
    run_step(project, "describe another", lambda codebase: describe_subjects(codebase, [second]))
    label = f"describe {len(sample):,}"
    subjects = run_step(project, label, lambda codebase: describe_subjects(codebase, sample))
    run_step(project, "locate, unmoved", lambda codebase: locate_subjects(codebase, subjects))
    directory = project.root / Path(first.path).parent
    directory.rename(directory.with_name(f"{directory.name}_moved"))
    run_step(project, "locate after a rename", lambda codebase: locate_subjects(codebase, subjects))
    locations = run_step(
        project, "the same, cached", lambda codebase: locate_subjects(codebase, subjects)
    )
    pairs = zip(locations, sample, strict=True)
    followed = [location.unchanged for location, symbol in pairs if location.symbol != symbol]
    print(f"{len(followed):,} had moved, and {sum(followed):,} were followed")


def main() -> None:
    parser = create_parser(__doc__, subjects=10_000)
    parser.add_argument("formatter", nargs="*")
    options = parser.parse_args()
    gc.set_threshold(100_000)  # The same threshold as the CLI.
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory, "copy")
        shutil.copytree(options.project, root, ignore=shutil.ignore_patterns(".git", ".orven"))
        with closing(open_project(root)) as project:
            if options.formatter:
                measure_formatter(project, options.formatter)
            else:
                measure_subjects(project, options.subjects)


if __name__ == "__main__":
    main()
