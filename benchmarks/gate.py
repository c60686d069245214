"""Measure the overhead of the task gate on a project that contains Python code.

    python -m benchmarks.gate PROJECT

The criterion is a script that takes a few milliseconds. The gate runs it three times (on the
submission, on a stub, and on the restored submission), and the timings include those runs.
"""

import sys
from pathlib import Path
from statistics import median

from benchmarks import harness
from benchmarks.harness import commit_all, print_row

INVARIANT_COUNT = 200
RUN_COUNT = 3
TARGET_SECONDS = 5
REFERENCE_FLOOR_SECONDS = 1.3
CONTRACT = f"""\
goal = "Doubling is right"
scope = ["doubling.py"]
protect = ["check_doubling.py"]

[[criteria]]
statement = "Twice three is six."
subjects = ["doubling.py#double"]
run = '"{sys.executable}" -S check_doubling.py'
"""


def add_invariants(root: Path) -> None:
    """Propose invariants across the whole project, so that the gate has claims to evaluate."""
    functions = harness.list_symbols(root)
    stride = max(1, len(functions) // INVARIANT_COUNT)
    harness.propose_invariants(root, functions[::stride][:INVARIANT_COUNT])


def main() -> None:
    with harness.create_checkout(harness.create_parser(__doc__).parse_args().project) as root:
        floor = harness.measure_floor(root)
        add_invariants(root)
        (root / "doubling.py").write_text("def double(n):\n    return n\n")
        (root / "check_doubling.py").write_text("import doubling\nassert doubling.double(3) == 6\n")
        (root / ".orven/tasks").mkdir()
        (root / ".orven/tasks/double.toml").write_text(CONTRACT)
        commit_all(root)
        approve_command = [harness.ORVEN_EXECUTABLE, "task", "approve", "double", "--yes"]
        approval = harness.run_process(root, approve_command, harness.HUMAN_ENVIRONMENT)
        commit_all(root)
        (root / "doubling.py").write_text("def double(n):\n    return 2 * n\n")
        commit_all(root)
        runs = [harness.run_orven(root, "task", "gate", "double") for _ in range(RUN_COUNT)]
    target = round(TARGET_SECONDS * max(1, floor / REFERENCE_FLOOR_SECONDS), 1)
    print_row("floor", floor, "CPU s")
    print_row("approve", approval.wall_seconds, "s")
    print_row("gate, first", runs[0].wall_seconds, "s", target)
    print_row("gate, median", median(run.wall_seconds for run in runs), "s", target)
    print_row("gate, median", median(run.cpu_seconds for run in runs), "CPU s", target)


if __name__ == "__main__":
    main()
