"""Measure what `only-called-from` claims add to a warm `theory_recall` after an edit.

    python -m benchmarks.checkers PROJECT [--claims 1000]

Works on a copy of PROJECT, which must be in Python. The claims are on random functions. Each edit
is timed in CPU time with the services of a server, without claims and then with them.
"""

import itertools
import random
import re
import statistics
from collections.abc import Callable
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import measure_cpu_ms, print_row
from orven_core.code.symbols import CALLABLE_KINDS
from orven_core.common.request import RequestContext
from orven_core.operations.theory.proposals import Proposal
from orven_core.operations.theory.propose import propose_claims
from orven_core.operations.theory.recall import recall_claims
from orven_core.project.project import Project
from orven_core.project.services import ServiceProvider

TARGET_MS = 100
RUN_COUNT = 5
NEW_FUNCTION = "\n\ndef added_{}():\n    return 1\n"

Edit = Callable[[str, int], str]
"""Returns a file's new text, for its text and a unique number."""
EDITS: dict[str, Edit] = {
    "append a comment": lambda text, index: f"{text}# {index}\n",
    "append a function": lambda text, index: text + NEW_FUNCTION.format(index),
    "shift every line": lambda text, index: f"# {index}\n{text}",
    "add a local variable": lambda text, index: re.sub(
        r"(?m)^( +)return ", rf"\1local_{index} = str()\n\g<0>", text, count=1
    ),
    "add an import": lambda text, index: f"import os as os_{index}\n{text}",
}


def run_benchmark(root: Path, claim_count: int) -> None:
    provider, indexes = ServiceProvider(root, watch_files=True), itertools.count()

    def run(operation: Callable[[Project], object]) -> None:
        Project(provider, RequestContext(lambda: "ci:benchmark")).run(operation)

    def measure_edit(edit: Edit, file: Path) -> float:
        file.write_text(edit(file.read_text("utf-8"), next(indexes)), "utf-8")
        return measure_cpu_ms(lambda: run(recall_claims))

    def measure_edits() -> dict[str, float]:
        run(recall_claims)
        return {
            label: statistics.median(measure_edit(edit, file) for file in files)
            for label, edit in EDITS.items()
        }

    rng, codebase = random.Random(0), Project(provider, RequestContext(str)).open_codebase()
    paths = sorted(path for path in codebase.list_source_paths() if path.endswith(".py"))
    sources = [file for file in map(codebase.get_file, paths) if file and file.role == "source"]
    symbols = [symbol for file in sources for symbol in file.symbols.values()]
    subjects = rng.sample([item for item in symbols if item.kind in CALLABLE_KINDS], claim_count)
    files = [root / symbol.path for symbol in subjects[:RUN_COUNT]]
    proposals = [
        Proposal(
            "invariant",
            f"Only its own package calls {symbol.name}.",
            [symbol.selector],
            checks=[f"only-called-from:{symbol.path.partition('/')[0]}"],
            verify=True,
        )
        for symbol in subjects
    ]
    base_durations = measure_edits()
    cpu_ms = measure_cpu_ms(lambda: run(lambda project: propose_claims(project, proposals)))
    print_row("floor", harness.measure_floor(root), "s")
    print_row(f"propose and verify {claim_count:,} claims, CPU", cpu_ms / 1000, "s")
    for label, duration in measure_edits().items():
        print_row(f"{label}, added CPU", duration - base_durations[label], "ms", TARGET_MS)


def main() -> None:
    options = harness.create_parser(__doc__, claims=1000).parse_args()
    with harness.create_checkout(options.project) as root:
        run_benchmark(root, options.claims)


if __name__ == "__main__":
    main()
