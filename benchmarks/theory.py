"""Measure reads, verification and evidence recording on a store with many claims.

    python -m benchmarks.theory PROJECT [--claims 10000] [--events 50000] [--traced TEST_FILE]

Works on a copy of PROJECT. Claims are distributed randomly over its functions. Every second claim
names one of its Python tests, and a report gives it a static dependency set. The log is then padded
to `--events` with transitions, one per file. With `--traced`, one more claim gets a traced set from
`pytest --orven TEST_FILE`, which must be able to run in the copy.
"""

import os
import random
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import JsonObject, measure_cpu_ms, measure_ms, print_row
from orven_core.api.claims import CLAIM_KINDS
from orven_core.api.symbols import Symbol
from orven_core.code.symbol_lookup import resolve_selector
from orven_core.code.symbols import CALLABLE_KINDS
from orven_core.common.batches import iter_batches
from orven_core.operations.context.paging import load_pages
from orven_core.operations.theory.proposals import Proposal
from orven_core.operations.theory.propose import propose_claims
from orven_core.operations.theory.recall import recall_claims
from orven_core.project.project import Project, open_project
from orven_core.theory.storage.format import serialize_record

AUTHOR = "ci:benchmark"
REPORT_TEST_COUNT = 100_000
STORE_FILE_GLOB = ".orven/theory/*/*/*.json"


def list_functions(project: Project) -> tuple[list[Symbol], list[Symbol]]:
    """Return the functions outside test files, and the Python tests."""
    codebase = project.open_codebase()
    files = filter(None, map(codebase.get_file, sorted(codebase.list_source_paths())))
    functions, tests = [], []
    for file in (file for file in files if not file.broken):
        for symbol in (item for item in file.symbols.values() if item.kind in CALLABLE_KINDS):
            if file.role != "test":
                functions.append(symbol)
            elif file.language == "python" and symbol.short_name.startswith("test_"):
                tests.append(symbol)
    return functions, tests


def get_test_name(test: Symbol) -> str:
    return "::".join([test.path, *test.name.split(".")])


def record_report(root: Path, tests: Sequence[Symbol]) -> float:
    """Record a passing report of `tests` and of generated ones. Return the CPU seconds."""
    template = '<testcase classname="{}" name="{}"/>'
    names = [f"{test.path.removesuffix('.py').replace('/', '.')}.{test.name}" for test in tests]
    names += (f"demo.suite.test_{index}" for index in range(len(names), REPORT_TEST_COUNT))
    cases = "".join(template.format(*name.rsplit(".", 1)) for name in names)
    report_file = root.parent / "report.xml"
    report_file.write_text(f'<testsuite name="demo">{cases}</testsuite>')
    return harness.run_orven(root, "theory", "evidence", "--report", report_file).cpu_seconds


def populate_store(project: Project, claim_count: int, event_count: int) -> list[Symbol]:
    """Propose `claim_count` claims, record a pass of their tests, pad the log; return the tests."""
    rng, (functions, all_tests) = random.Random(0), list_functions(project)
    tests = rng.sample(all_tests, min(len(all_tests), claim_count // 2))
    proposals = [
        Proposal(
            kind=rng.choice(CLAIM_KINDS),
            statement=f"Rule {index}: callers of {symbol.short_name} rely on it to keep its input.",
            subjects=[symbol.selector],
            tests=list(map(get_test_name, tests[index : index + 1])),
            verify=True,
        )
        for index, symbol in enumerate(rng.choices(functions, k=claim_count))
    ]
    initial_worker_seconds = os.times().children_user
    cpu_ms = measure_cpu_ms(lambda: project.run(lambda project: propose_claims(project, proposals)))
    print_row("propose and verify all claims, CPU", cpu_ms / 1000, "s")
    print_row("  CPU of its workers", os.times().children_user - initial_worker_seconds, "s")
    cpu_seconds = record_report(project.root, tests)
    print_row(f"a report that admits {len(tests):,} claims, CPU", cpu_seconds, "s")
    largest_size = max(file.stat().st_size for file in project.root.glob(STORE_FILE_GLOB))
    print_row("  the largest file of the store", largest_size / 1e6, "MB")
    harness.commit_all(project.root)
    add_log_events(project, event_count, rng)
    return tests


def add_log_events(project: Project, event_count: int, rng: random.Random) -> None:
    """Repeat the last transition of random claims until the log has `event_count` events."""
    store = project.theory.open_store()
    claim_ids = sorted(store.query_column("SELECT id FROM claims"))
    histories = (
        history for batch in iter_batches(claim_ids) for history in store.load_histories(batch)
    )
    missing_count = event_count - sum(len(history.steps) for history in histories)
    sample = rng.choices(claim_ids, k=max(0, missing_count))
    heads = store.find_log_heads(set(sample))
    for claim_id in sample:
        (history,) = store.load_histories([claim_id])
        event = history.filter_steps("transition")[-1].event | {"follows": heads[claim_id]}
        log = serialize_record(
            "log", AUTHOR, {"records": [], "events": [event]}, [claim_id], local=False
        )
        heads[claim_id] = [log.id]
        (project.root / log.path).parent.mkdir(exist_ok=True)
        (project.root / log.path).write_bytes(log.content)


def add_parameter(project: Project, selector: str) -> None:
    """Insert a new first parameter in the function `selector`."""
    symbol = resolve_selector(project.open_codebase(), selector)
    file, part = project.root / symbol.path, symbol.parts[0]
    source = file.read_bytes()
    offset = source.rindex(b"(", part.start, part.body) + 1
    file.write_bytes(b"%bx%d, %b" % (source[:offset], time.time_ns(), source[offset:]))


def measure_reads(project: Project, selector: str, phase: str) -> None:
    query, selectors = "save the model", [selector]
    requests: list[tuple[str, JsonObject, Callable[[Project], object], int]] = [
        ("theory_recall", {}, recall_claims, 100),
        ("theory_recall", {"query": query}, partial(recall_claims, query=query), 100),
        (
            "orven_page_in",
            {"symbols": selectors},
            lambda project: load_pages(project, selectors),
            10,
        ),
    ]
    with harness.start_server(project.root) as call_tool:
        for tool, arguments, operation, target_ms in requests:
            label = f"{tool}{' QUERY' * ('query' in arguments)}, {phase}"
            print_row(label, measure_ms(partial(call_tool, tool, **arguments), 15), "ms", target_ms)
            cpu_ms = measure_cpu_ms(partial(project.run, operation), 7)
            print_row("  the operation alone, CPU", cpu_ms, "ms")


def measure_report(root: Path, tests: Sequence[Symbol]) -> None:
    """Time the second recording of a passing report, which must add no file to the store."""
    record_report(root, tests)
    files = set(root.glob(STORE_FILE_GLOB))
    cpu_seconds = record_report(root, tests)
    print_row(f"a passing report of {REPORT_TEST_COUNT:,} tests, CPU", cpu_seconds, "s", 3)
    print_row("files that it added", len(set(root.glob(STORE_FILE_GLOB)) - files), "", 0)
    print_row("files in the store", len(files), "")


def measure_traced_claim(project: Project, path: str) -> None:
    """Add a claim on the first test of the file `path`, trace that test, and time the reads."""
    test = next(test for test in list_functions(project)[1] if test.path == path)
    claim = "--kind", "invariant", "--statement", "It is traced.", "--subject", test.selector
    harness.run_orven(project.root, "theory", "propose", *claim, "--test", get_test_name(test))
    command = sys.executable, "-m", "pytest", "--orven", get_test_name(test)
    harness.run_process(project.root, command)
    measure_reads(project, test.selector, "traced")


def run_benchmark(project: Project, tests: Sequence[Symbol]) -> None:
    def measure_command(*arguments: str) -> float:
        return harness.run_orven(project.root, *arguments).cpu_seconds

    print_row("floor", harness.measure_floor(project.root), "s")
    (project.root / ".orven/local/theory.db").unlink(missing_ok=True)
    print_row("first recall, with no store cache, CPU", measure_command("theory", "recall"), "s")
    claim_ids = sorted(project.theory.open_store().list_claims_with_tests())
    selector = project.theory.open_theory().load_claims(claim_ids[:1])[0].subjects[0].recorded_as
    measure_reads(project, selector, "warm")
    show_seconds = min(measure_command("show", selector) for _ in range(3))
    print_row("orven show, CPU", 1000 * show_seconds, "ms", 150)
    add_parameter(project, selector)
    cpu_ms = measure_cpu_ms(partial(project.run, recall_claims))
    print_row("first recall after an edit to a shared file, CPU", cpu_ms, "ms")
    durations = []
    for _ in range(3):
        add_parameter(project, selector)
        durations.append(measure_command("theory", "verify"))
    print_row("orven theory verify after one edit, CPU", statistics.median(durations), "s", 1)
    add_parameter(project, selector)
    measure_reads(project, selector, "after an edit")
    measure_report(project.root, tests)


def main() -> None:
    parser = harness.create_parser(__doc__, claims=10_000, events=50_000)
    parser.add_argument("--traced", metavar="TEST_FILE")
    options = parser.parse_args()
    with harness.create_checkout(options.project) as root:
        with closing(open_project(root, default_principal=AUTHOR)) as project:
            tests = populate_store(project, options.claims, options.events)
            if options.traced:  # Before `run_benchmark`, whose edits can break the test.
                measure_traced_claim(project, options.traced)
        run_benchmark(open_project(root, default_principal=AUTHOR), tests)


if __name__ == "__main__":
    main()
