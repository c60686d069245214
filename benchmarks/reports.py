"""Measure the CPU time of `orven theory evidence --report` on a large report in each format.

    python -m benchmarks.reports PROJECT [--tests 100000] [--claims 100] [--format F]...

Works on a copy of PROJECT, and adds test files and claims that name those tests. Each report is
generated with the fields that its runner writes for a passing test, and is recorded twice, each
time in a new process: first with no cached test names and every claim awaiting a pass, then with
nothing new to store. Finally, a thousand passing runs on unchanged code must add no file.
"""

import json
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path

from benchmarks.harness import create_checkout, create_parser, measure_floor, print_row, run_orven
from orven_core.operations.evidence.recording import EvidenceLabel, record_reports
from orven_core.operations.theory.recall import recall_claims
from orven_core.project.project import open_project

TARGET_SECONDS = 3
TESTS_PER_FILE = 100
PYTEST_PHASES = ("setup", "call", "teardown")

Tests = Iterable[tuple[str, str]]


class GeneratedTests:
    """A lazy, re-iterable sequence of `count` tests as `(module, name)` pairs."""

    def __init__(self, count: int, tests_per_file: int = TESTS_PER_FILE) -> None:
        self.count = count
        self._tests_per_file = tests_per_file

    def __iter__(self) -> Iterator[tuple[str, str]]:
        indexes = (divmod(index, self._tests_per_file) for index in range(self.count))
        return ((f"test_m{file_index}", f"test_{test_index}") for file_index, test_index in indexes)


def iter_json_items(values: Iterable[object]) -> Iterator[str]:
    """Yield `values` as the comma-separated items of a JSON array."""
    return ("," * bool(index) + json.dumps(value) for index, value in enumerate(values))


def generate_junit(tests: Tests) -> Iterator[str]:
    yield '<testsuites><testsuite name="pytest" time="0">'
    for module, name in tests:
        yield f'<testcase classname="demo.{module}" name="{name}" time="0.001"/>'
    yield "</testsuite></testsuites>"


def generate_pytest_json(tests: Tests) -> Iterator[str]:
    phases = {phase: {"duration": 1e-4, "outcome": "passed"} for phase in PYTEST_PHASES}
    fields = {"lineno": 1, "outcome": "passed", **phases}
    yield f'{{"created": {time.time()}, "duration": 0, "exitcode": 0, "root": "/ci", "tests": ['
    yield from iter_json_items(
        {"nodeid": f"demo/{module}.py::{name}", "keywords": [name, module, "demo"], **fields}
        for module, name in tests
    )
    yield "]}"


def generate_pytest_reportlog(tests: Tests) -> Iterator[str]:
    now = time.time()
    for module, name in tests:
        for phase in PYTEST_PHASES:
            yield (
                f'{{"location": ["demo/{module}.py", 1, "{name}"], "keywords": {{"{name}": 1, '
                f'"{module}.py": 1, "demo": 1}}, "outcome": "passed", "longrepr": null, '
                f'"when": "{phase}", "user_properties": [], "sections": [], '
                f'"duration": 0.00021135699898877647, "start": {now}, "stop": {now}, '
                f'"nodeid": "demo/{module}.py::{name}", "$report_type": "TestReport"}}'
            )
    yield '{"exitstatus": 0, "$report_type": "SessionFinish"}'


def generate_go_json(tests: Tests) -> Iterator[str]:
    for module, name in tests:
        prefix = f'{{"Time":"2100-01-01T00:00:00.123456789Z","Package":"demo/{module}","Action":'
        yield f'{prefix}"run","Test":"{name}"}}'
        yield f'{prefix}"output","Test":"{name}","Output":"=== RUN   {name}\\n"}}'
        yield f'{prefix}"output","Test":"{name}","Output":"--- PASS: {name} (0.00s)\\n"}}'
        yield f'{prefix}"pass","Test":"{name}","Elapsed":0}}'
    for module in {module for module, _ in tests}:
        yield json.dumps({"Action": "pass", "Package": f"demo/{module}"})


def generate_tap(tests: Tests) -> Iterator[str]:
    yield "TAP version 14"
    module_number = 0
    for module_number, (module, module_tests) in enumerate(groupby(tests, lambda test: test[0]), 1):
        for test_number, (_, name) in enumerate(module_tests, 1):
            yield f"    ok {test_number} - {name}\n      ---\n      duration_ms: 0.1\n      ..."
        yield f"ok {module_number} - {module}"
    yield f"1..{module_number}"


def generate_jest_json(tests: Tests) -> Iterator[str]:
    fields = {"status": "passed", "duration": 1, "failureMessages": [], "invocations": 1}
    yield '{"numTotalTests": 1, "startTime": 0, "testResults": ['
    for index, (module, module_tests) in enumerate(groupby(tests, lambda test: test[0])):
        yield "," * bool(index) + '{"assertionResults": ['
        yield from iter_json_items(
            {"ancestorTitles": [module], "title": name, "fullName": f"{module} {name}", **fields}
            for _, name in module_tests
        )
        yield f'], "name": "/ci/demo/{module}.py"}}'
    yield "]}"


def generate_trx(tests: Tests) -> Iterator[str]:
    yield "<TestRun><Results>"
    for index, (_, name) in enumerate(tests):
        yield f'<UnitTestResult testId="{index}" testName="{name}" outcome="Passed"/>'
    yield "</Results><TestDefinitions>"
    for index, (module, name) in enumerate(tests):
        yield f'<UnitTest id="{index}"><TestMethod className="{module}" name="{name}"/></UnitTest>'
    yield "</TestDefinitions></TestRun>"


def generate_ctrf(tests: Tests) -> Iterator[str]:
    yield '{"results": {"tool": {"name": "demo"}, "summary": {}, "tests": ['
    yield from iter_json_items(
        {"name": f"demo/{module}.py::{name}", "status": "passed", "duration": 1}
        for module, name in tests
    )
    yield "]}}"


GENERATORS: dict[str, Callable[[Tests], Iterator[str]]] = {
    "junit": generate_junit,
    "pytest-json": generate_pytest_json,
    "pytest-reportlog": generate_pytest_reportlog,
    "go-json": generate_go_json,
    "tap": generate_tap,
    "jest-json": generate_jest_json,
    "trx": generate_trx,
    "ctrf": generate_ctrf,
}


def write_report(file: Path, report_format: str, tests: Tests) -> None:
    with file.open("w") as stream:
        stream.writelines(f"{line}\n" for line in GENERATORS[report_format](tests))


def edit_subject(root: Path, value: str) -> None:
    """Make the subject of all claims return `value`, so that each claim needs a new pass."""
    (root / "demo" / "subject.py").write_text(f"def subject():\n    return {value!r}\n")
    run_orven(root, "theory", "verify")


def add_claims(root: Path, tests: Tests) -> None:
    """Write each of `tests` to a test file, and propose a claim that names it."""
    (root / "demo").mkdir()
    edit_subject(root, "")
    with (root / "claims.jsonl").open("w") as claims_file:
        for module, name in tests:
            with (root / "demo" / f"{module}.py").open("a") as test_file:
                test_file.write(f"def {name}():\n    assert subject()\n")
            claim = {"kind": "invariant", "statement": f"{name} of {module} holds."}
            bindings = {"subjects": ["demo/subject.py#subject"], "tests": [f"{module}.{name}"]}
            print(json.dumps({**claim, **bindings}), file=claims_file)
    run_orven(root, "theory", "propose", "--from", root / "claims.jsonl")
    run_orven(root, "map")


def measure_format(root: Path, report_format: str, tests: GeneratedTests) -> None:
    edit_subject(root, report_format)
    file = root.parent / "report"
    write_report(file, report_format, tests)
    for cache_file in root.glob(".orven/local/tests.db*"):
        cache_file.unlink()
    for phase in ("first", "again"):
        run = run_orven(root, "theory", "evidence", "--report", file, "--json")
        result = json.loads(run.output)
        assert result["tests"]["pass"] >= tests.count
        assert bool(result["id"]) == (phase == "first")
        sizes = f"{file.stat().st_size / 1e6:.0f} MB file, {run.peak_mb:.0f} MB peak"
        print_row(f"{report_format}, {phase} ({sizes})", run.cpu_seconds, "s CPU", TARGET_SECONDS)


def measure_store_growth(run_count: int) -> None:
    """Count the files that `run_count` passing runs add. The reports differ only in timings."""
    tests = [("test_m", f"test_{index}") for index in range(10)]
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory)
        add_claims(root, tests)
        project, file = open_project(root, default_principal="ci:benchmark"), root / "report.xml"
        file_counts = []
        for run_index in range(run_count + 1):
            file.write_text("".join(generate_junit(tests)).replace("0.001", f"0.{run_index:06}"))
            project.run(lambda project: record_reports(project, EvidenceLabel(), [file]))
            file_counts.append(len(list(root.glob(".orven/theory/*/*/*.json"))))
        statuses = [claim.status for claim in project.run(recall_claims).claims]
        assert statuses == ["active"] * len(tests)
        project.close()
    print_row(f"files added by {run_count:,} passing runs", file_counts[-1] - file_counts[0], "", 0)


def main() -> None:
    parser = create_parser(__doc__, tests=100_000, claims=100)
    parser.add_argument("--format", action="append", choices=GENERATORS)
    options = parser.parse_args()
    tests = GeneratedTests(options.tests)
    with create_checkout(options.project) as root:
        print_row("floor", measure_floor(root), "s CPU")
        add_claims(root, islice(tests, 0, None, max(1, options.tests // options.claims)))
        for report_format in options.format or GENERATORS:
            measure_format(root, report_format, tests)
    measure_store_growth(1000)


if __name__ == "__main__":
    main()
