"""The ingester of each built-in report format."""

import json

import pytest

from orven_core import CoverageIngester, OrvenError
from orven_reports import orven_ingesters, parsing
from support.paths import SHARED_DATA_DIRECTORY
from support.report_samples import REPORT_NAMES, REPORTS_DIRECTORY, ingest_reports, write_report

# The format, the pass, fail and skip counts, and the number of failures outside any test.
EXPECTED_SUMMARIES = {
    "pytest.xml": ("junit", 2, 4, 1, 1),
    "jest.xml": ("junit", 4, 1, 1, 0),
    "vitest.xml": ("junit", 4, 1, 1, 1),
    "mocha.xml": ("junit", 1, 0, 0, 0),
    "mocha.json": ("mocha-json", 1, 2, 1, 0),
    "rspec.json": ("rspec-json", 1, 1, 1, 1),
    "cargo.txt": ("libtest", 2, 1, 1, 0),
    "node.xml": ("junit", 2, 1, 1, 0),
    "surefire.xml": ("junit", 3, 1, 1, 0),
    "pytest.json": ("pytest-json", 2, 3, 2, 1),
    "pytest.jsonl": ("pytest-reportlog", 2, 4, 1, 1),
    "go.jsonl": ("go-json", 3, 2, 1, 1),
    "node.tap": ("tap", 2, 2, 1, 0),
    "perl.tap": ("tap", 3, 0, 1, 0),
    "vitest.tap": ("tap", 4, 3, 1, 0),
    "jest.json": ("jest-json", 3, 2, 1, 1),
    "vitest.json": ("jest-json", 3, 2, 1, 1),
    "dotnet.trx": ("trx", 2, 1, 1, 1),
    "nunit.xml": ("nunit", 2, 1, 1, 1),
    "jest.ctrf.json": ("ctrf", 3, 2, 1, 0),
    "pytest.ctrf.json": ("ctrf", 2, 2, 0, 0),
}
SHARED_REPORTS_DIRECTORY = SHARED_DATA_DIRECTORY / "reports"


def get_outcomes(run):
    return {test_id: result.outcome for test_id, result in run.results.items()}


def format_go_events(*events):
    """Return `go test -json` output for pairs of an action and a test in the package `p`."""
    objects = ({"Action": action, "Package": "p", "Test": test} for action, test in events)
    return "\n".join(map(json.dumps, objects))


def test_committed_reports_cover_every_format():
    assert sorted(EXPECTED_SUMMARIES) == REPORT_NAMES
    format_names = {format_name for format_name, *_ in EXPECTED_SUMMARIES.values()}
    ingesters = (item for item in orven_ingesters() if not isinstance(item, CoverageIngester))
    # Only the injected recorder writes `pytest-trace`, and its own tests read it.
    assert format_names | {"pytest-trace"} == {ingester.name for ingester in ingesters}


@pytest.mark.parametrize("name", REPORT_NAMES)
def test_committed_report_has_expected_counts(name):
    format_name, pass_count, fail_count, skip_count, problem_count = EXPECTED_SUMMARIES[name]
    run = ingest_reports(REPORTS_DIRECTORY / name)
    assert run.formats == [format_name]
    assert run.get_totals() == {"pass": pass_count, "fail": fail_count, "skip": skip_count}
    assert len(run.problems) == problem_count


@pytest.mark.skipif(not SHARED_REPORTS_DIRECTORY.is_dir(), reason="needs ../shared/reports")
def test_shared_reports_have_expected_counts():
    """Repeat the test above on an optional, larger corpus outside the repository."""
    summaries = json.loads((SHARED_REPORTS_DIRECTORY / "expected.json").read_bytes())
    assert summaries != {}
    for name, expected in summaries.items():
        run = ingest_reports(SHARED_REPORTS_DIRECTORY / name)
        del expected["note"]
        assert {"format": run.formats[0], **run.get_totals()} == expected, name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", REPORT_NAMES)
def test_report_saved_on_windows_without_extension_has_same_results(name, encoding, tmp_path):
    text = "\ufeff" + (REPORTS_DIRECTORY / name).read_text("utf-8").replace("\n", "\r\n")
    run = ingest_reports(write_report(tmp_path, text.encode(encoding)))
    assert run.results == ingest_reports(REPORTS_DIRECTORY / name).results


@pytest.mark.parametrize("name", REPORT_NAMES)
def test_truncated_report_is_rejected_unless_results_are_complete(name, tmp_path):
    content = (REPORTS_DIRECTORY / name).read_bytes()
    complete_results = ingest_reports(REPORTS_DIRECTORY / name).results
    line_ends = [index + 1 for index, byte in enumerate(content) if byte == ord("\n")]
    # A prefix of a TAP line can be a valid line, so TAP is truncated only at line ends.
    offsets = () if name.endswith(".tap") else range(0, len(content), len(content) // 20)
    error_codes = set()
    for size in {*offsets, *line_ends[-12:]}:
        try:
            results = ingest_reports(write_report(tmp_path, content[:size])).results
        except OrvenError as error:
            error_codes.add(error.code)
            continue
        # Go's packages end one by one, so a cut after the first, which has no tests, is valid.
        if results or name != "go.jsonl":
            assert results == complete_results, size
    assert error_codes == {"bad-report"}


@pytest.mark.parametrize(
    ("content", "format_name", "expected_cause"),
    [
        ('<!DOCTYPE x [<!ENTITY a "b">]><testsuite name="&a;"/>', None, "entity 'a'"),
        ('<!DOCTYPE x [<!ENTITY a SYSTEM "note.txt">]><TestRun>&a;</TestRun>', None, "entity 'a'"),
        ('<!DOCTYPE x SYSTEM "x.dtd"><testsuite name="&a;"/>', None, "entity 'x.dtd'"),
        ('<testsuite><testcase name="a"/>', None, "XML is truncated"),
        ("1..2\nok 1\n", None, "1 of 2"),
        ("ok 1\n", None, "no plan"),
        ("<html/>", "junit", "<testsuite>, got <html>"),
        ("<html/>", "trx", "<TestRun>, got <html>"),
        ("<html/>", "nunit", "<test-run>, got <html>"),
        ("{}", "ctrf", "'results.summary'"),
        ("{}", "jest-json", "'numTotalTests'"),
        ("{}", "pytest-json", "'exitcode'"),
        ("{}", "go-json", "no events"),
        ("text", "pytest-reportlog", "line 1"),
    ],
)
def test_invalid_report_is_rejected_with_cause(content, format_name, expected_cause, tmp_path):
    with pytest.raises(OrvenError) as error_info:
        ingest_reports(write_report(tmp_path, content), format_name=format_name)
    assert error_info.value.code == "bad-report"
    assert expected_cause in error_info.value.message


@pytest.mark.parametrize(
    ("content", "expected_outcomes", "expected_problems"),
    [
        pytest.param(
            '<testsuite><testcase name="a" status="run"/><testcase name="b" status="fail"/>'
            '<testcase name="c" status="disabled"/></testsuite>',
            {"a": "pass", "b": "fail", "c": "skip"},
            [],
            id="junit-status-attribute",
        ),
        pytest.param(
            '<testsuite name="s" tests="9"><testcase name="a"/><testsuite name="t">'
            '<testcase name="a"><failure/></testcase></testsuite><testcase name="b"/></testsuite>',
            {"s > a": "pass", "s > t > a": "fail", "s > b": "pass"},
            [],
            id="junit-nested-suites",
        ),
        pytest.param(
            '<testsuite name="s"><testcase name="a"/><testsuite name="t"><error/></testsuite>'
            "</testsuite>",
            {"s > a": "pass"},
            ["the suite s > t had an error"],
            id="junit-suite-error",
        ),
        pytest.param(
            '<testsuite><testcase name="a"><skipped/></testcase>'
            '<testcase name="a"><rerunFailure/></testcase></testsuite>',
            {"a": "fail"},
            [],
            id="junit-repeated-case",
        ),
        pytest.param(
            format_go_events(("fail", "TestA"), ("pass", "TestA"), ("fail", None)),
            {"p.TestA": "fail"},
            [],
            id="go-flaky-test",
        ),
        pytest.param(
            "go: downloading\n"
            + format_go_events(
                ("run", "TestA"), ("run", "TestA/b"), ("pass", "TestA/b"), ("fail", None)
            ),
            {"p.TestA": "skip", "p.TestA/b": "pass"},
            ["p did not build or finish"],
            id="go-timeout",
        ),
        pytest.param(
            "1..5\nok 1 - a\nnot ok 2 - b # TODO\nBail out! No database\n",
            {"a": "pass", "b": "skip"},
            ["the run stopped early: Bail out! No database"],
            id="tap-bail-out",
        ),
        pytest.param(
            "1..1\n        ok - c\n    ok - b\n        not ok - c\n    not ok - b\nnot ok - a\n",
            {"a": "fail", "a > b": "fail", "a > b > c": "fail"},
            [],
            id="tap-three-levels",
        ),
        pytest.param(
            "\x1b[1m1..2\x1b[0m\n\x1b[32mok 1 - a\x1b[0m\n\x1b[1;31mnot ok\x1b[0m 2 - b\n",
            {"a": "pass", "b": "fail"},
            [],
            id="tap-color-codes",
        ),
    ],
)
def test_report_variant_has_expected_outcomes(
    content, expected_outcomes, expected_problems, tmp_path
):
    run = ingest_reports(write_report(tmp_path, content))
    assert get_outcomes(run) == expected_outcomes
    assert run.problems == expected_problems


@pytest.mark.parametrize(("exit_code", "expected_outcome"), [(0, "pass"), (1, "fail")])
def test_pytest_json_derives_subtest_outcome_from_exit_code(exit_code, expected_outcome, tmp_path):
    tests = [{"nodeid": "t.py::a", "outcome": "subtests passed"}]
    report = {"created": 9, "duration": 1, "exitcode": exit_code, "root": "/", "tests": tests}
    run = ingest_reports(write_report(tmp_path, json.dumps(report)))
    assert get_outcomes(run) == {"t.py::a": expected_outcome}


@pytest.mark.parametrize("chunk_bytes", [*range(80, 100), 1 << 20])
def test_xml_report_may_contain_forbidden_characters(chunk_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr(parsing, "_XML_CHUNK_BYTES", chunk_bytes)
    output = "&#27;[32mready&#x1B;[0m \x1b[2K \0\b &#8; &#xFFFF; &#55357;" * 3
    content = (
        f'<testsuite><testcase name="a&#38;b"><system-out>{output}</system-out></testcase>'
        f'<testcase name="\x1b[31mc&#27;[0md"><failure message="{output}"/></testcase></testsuite>'
    )
    run = ingest_reports(write_report(tmp_path, content))
    assert get_outcomes(run) == {"a&b": "pass", "cd": "fail"}


def test_json_report_may_contain_non_finite_numbers(tmp_path):
    metadata = {"loss": float("nan"), "range": [float("-inf"), float("inf")]}
    node_ids = [f't.py::test[NaN, "Infinity": {number}]\\' for number in range(3000)]
    tests = [{"nodeid": node_id, "metadata": metadata, "outcome": "passed"} for node_id in node_ids]
    report = {"created": 9, "duration": 1, "exitcode": 0, "root": "/", "tests": tests}
    run = ingest_reports(write_report(tmp_path, json.dumps(report)))
    assert get_outcomes(run) == dict.fromkeys(node_ids, "pass")
