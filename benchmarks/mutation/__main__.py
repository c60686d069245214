"""Bind claims to real tests, mutate the code, and compare each status with the test's outcome.

    nice python -m benchmarks.mutation PROJECT --runner pytest --claims 40 --mutants 300

Works on a copy of PROJECT, whose test dependencies must be installed. A claim's subject is a
function whose mutant fails its test, or else an unrelated file. `--rounds N` also times N pairs of
runs of the whole suite, with and without recording.
"""

import json
import random
import statistics
import tempfile
from argparse import Namespace
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from benchmarks.harness import commit_all, create_checkout, create_parser, print_row, run_orven
from benchmarks.mutation.ground_truth import GroundTruth
from benchmarks.mutation.mutants import Mutant, apply_mutant, sample_mutants
from benchmarks.mutation.runners import RUNNERS, Runner
from orven_core import Workspace

UNRELATED_SUBJECT = "mutation-benchmark.txt"

Failures = Mapping[Mutant, set[str]]


def find_function(workspace: Workspace, mutant: Mutant) -> str | None:
    """Return the selector of the outermost function that contains `mutant` in its body."""
    for symbol in workspace.symbols(mutant.path):
        bodies = (range(part.body or part.end, part.end) for part in symbol.parts)
        if symbol.kind in ("function", "method") and any(mutant.start in body for body in bodies):
            return symbol.selector
    return None


def propose_claims(workspace: Workspace, tests: Sequence[str], failures: Failures) -> None:
    """Propose one claim for each of `tests`, whose statement is the test's name."""
    root, subjects = workspace.root, dict.fromkeys(tests, UNRELATED_SUBJECT)
    # A mutant that fails most tests may have broken the build, and shows nothing about one test.
    for mutant in sorted(failures, key=lambda mutant: -len(failures[mutant])):
        if len(failures[mutant]) < len(tests) / 2 and (name := find_function(workspace, mutant)):
            subjects |= dict.fromkeys(failures[mutant], name)
    (root / UNRELATED_SUBJECT).write_text("No mutant changes this file.\n")
    claims = (
        {"kind": "invariant", "statement": test, "subjects": [subject], "tests": [test]}
        for test, subject in subjects.items()
    )
    claims_file = root.parent / "claims.jsonl"
    claims_file.write_text("\n".join(map(json.dumps, claims)))
    run_orven(root, "theory", "propose", "--from", claims_file, "--verify")
    commit_all(root)


def list_active_tests(workspace: Workspace) -> set[str]:
    return {claim.statement for claim in workspace.claims() if claim.status == "active"}


def compare_statuses(workspace: Workspace, failures: Failures, *, is_traced: bool) -> None:
    """Print the (claim, mutant) pairs that are wrongly active, and the two error rates."""
    tests = list_active_tests(workspace)
    for claim in workspace.claims():
        if claim.statement not in tests:
            print(f"Left out, since it is not active: {claim.statement}: {claim.reason}")
    counts = Counter[str]()
    for mutant, failed_tests in failures.items():
        with apply_mutant(workspace.root, mutant):
            active_tests = list_active_tests(workspace)
        counts.update(failing=len(tests & failed_tests), passing=len(tests - failed_tests))
        counts.update(stale=len(tests - failed_tests - active_tests))
        for test in sorted(active_tests & failed_tests):
            counts["missed"] += 1
            print(f"Active but failing: {test}: {mutant.path}:{mutant.line} {mutant.replacement!r}")
    print(f"{len(tests)} claims, {len(failures)} mutants")
    for label, count, total, target in (
        ("failing pairs that are active", counts["missed"], counts["failing"], 1),
        (
            "passing pairs that are stale",
            counts["stale"],
            counts["passing"],
            30 if is_traced else 50,
        ),
    ):
        print_row(f"{label}: {count:,} of {total:,}", 100 * count / max(total, 1), "%", target)


def compare_cpu_times(runner: Runner, round_count: int) -> None:
    """Print the medians of `round_count` interleaved runs, with and without recording."""
    pairs = [
        (runner.run_suite().cpu_seconds, runner.record_suite().cpu_seconds)
        for _ in range(round_count)
    ]
    plain_seconds, recorded_seconds = map(statistics.median, zip(*pairs, strict=True))
    print_row("the suite alone", plain_seconds, "s of CPU")
    print_row("the suite, recorded", recorded_seconds, "s of CPU")
    print_row("ratio", recorded_seconds / plain_seconds, "times", 1.15)


def run_benchmark(workspace: Workspace, options: Namespace) -> None:
    runner = RUNNERS[options.runner](workspace.root)
    ground_truth = GroundTruth(workspace.root, runner, options.cache)
    passing_tests = ground_truth.list_passing_tests()
    claim_count = min(options.claims, len(passing_tests))
    tests = sorted(random.Random(options.seed).sample(passing_tests, claim_count))
    paths = [
        path
        for path in workspace.paths()
        if path.startswith(options.source) and path.endswith(runner.suffix)
        if workspace.get_file_role(path) == "source"
    ]
    failures = {}
    for mutant in sample_mutants(workspace.root, paths, options.mutants, options.seed):
        if (failed_tests := ground_truth.find_failures(mutant, tests)) is None:
            print(f"Left out, since the tests time out: {mutant.path}:{mutant.line}")
        else:
            failures[mutant] = failed_tests
    propose_claims(workspace, tests, failures)
    print_row(
        "the suite, recorded for the first time", runner.record_suite().cpu_seconds, "s of CPU"
    )
    compare_statuses(workspace, failures, is_traced=options.runner == "pytest")
    if options.rounds:
        compare_cpu_times(runner, options.rounds)


def main() -> None:
    parser = create_parser(__doc__, claims=40, mutants=300, rounds=0, seed=0)
    parser.add_argument("--runner", choices=RUNNERS, default="pytest")
    parser.add_argument("--source", default="", help="mutate only paths with this prefix")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "orven-mutants"))
    options = parser.parse_args()
    with create_checkout(options.project) as root, closing(Workspace.find(root)) as workspace:
        run_benchmark(workspace, options)


if __name__ == "__main__":
    main()
