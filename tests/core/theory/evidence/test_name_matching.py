"""Matching a test name to results in a report, and to the test's definition in the project."""

import pytest

from orven_core.api import overflow
from orven_core.theory.evidence import test_locator
from orven_core.theory.evidence.name_matching import match_tests
from orven_core.theory.evidence.reports import read_reports
from orven_reports import orven_ingesters
from orven_testing import Scratch
from support.paths import CHECKOUT_ROOT

REPORTS_DIRECTORY = CHECKOUT_ROOT / "tests/data/reports"
PY_PATH = "tests/test_ledger.py"
JS_PATH = "src/ledger.test.js"
NODE_PATH = "node.test.mjs"
GO_PATH = "ledger/a_test.go"
JAVA_PATH = "src/test/java/bank/LedgerTest.java"
CS_PATH = "Bank.Tests/LedgerTests.cs"
SOURCE_FILES = {
    PY_PATH: "def test_posts(): ...\nclass TestFees:\n    def test_rate(self, rate): ...\n",
    "tests/test_other.py": "def test_posts(): ...\n",
    "test_ledger.py": "def test_posts(): ...\n",
    JS_PATH: 'describe("ledger", () => { test("posts an entry", f); test("rejects a debt", f);\n'
    "describe('fees', () => test.each(rows)(`of %d`, f)) });\n",
    "src/ledger.js": "export function fees() {}\n",
    "src/idle.test.js": 'test("an entry", f);\n',
    NODE_PATH: 'test("keeps # SKIP in a name", f);\n',
    "mocha.spec.js": 'it("are added", f);\n',
    GO_PATH: "package ledger\nfunc TestPosts(t *T) {}\n"
    "func TestFees(t *T) {}\nfunc TestRounds(t *T) {}\n",
    "audit/a_test.go": "package audit\nfunc TestPosts(t *T) {}\n",
    JAVA_PATH: "class LedgerTest { void posts() {} void fees(int n) {}\n"
    "class Closed { void rejects() {} } }\n",
    "src/main/java/bank/Ledger.java": "class Ledger { void posts() {} }\n",
    CS_PATH: "class LedgerTests { void Posts() {} void Fees(double n) {} void Rounds() {} }\n",
}

PYTEST_REPORTS = "pytest.xml pytest.json pytest.jsonl pytest.ctrf.json"
JEST_REPORTS = "jest.json jest.ctrf.json jest.xml vitest.json vitest.xml vitest.tap"
# Report files, a test name, its outcome in each report, and the selector of its definition.
MATCHING_NAMES = [
    (PYTEST_REPORTS, f"{PY_PATH}::test_posts", "pass", f"{PY_PATH}#test_posts"),
    (PYTEST_REPORTS, f"./{PY_PATH}#test_posts", "pass", f"{PY_PATH}#test_posts"),
    (PYTEST_REPORTS, "test_posts", "skip", f"{PY_PATH}#test_posts"),
    (PYTEST_REPORTS, "tests.test_ledger.test_posts", "pass", f"{PY_PATH}#test_posts"),
    (
        PYTEST_REPORTS,
        f"{PY_PATH}::TestFees::test_rate[1.5]",
        "pass",
        f"{PY_PATH}#TestFees.test_rate",
    ),
    (
        PYTEST_REPORTS,
        f"{PY_PATH}::TestFees::test_rate[a::b/c]",
        "fail",
        f"{PY_PATH}#TestFees.test_rate",
    ),
    (PYTEST_REPORTS, "TestFees::test_rate", "fail", f"{PY_PATH}#TestFees.test_rate"),
    (PYTEST_REPORTS, f"{PY_PATH}::TestFees", "fail", f"{PY_PATH}#TestFees.test_rate"),
    (PYTEST_REPORTS, PY_PATH, "fail", PY_PATH),
    (JEST_REPORTS, "ledger posts an entry", "pass", JS_PATH),
    (JEST_REPORTS, "posts an entry", "pass", JS_PATH),
    (JEST_REPORTS, "ledger \u203a rejects a debt", "fail", JS_PATH),
    (JEST_REPORTS, f"{JS_PATH} > ledger > posts an entry", "pass", JS_PATH),
    (JEST_REPORTS, "ledger > fees > of 1", "pass", JS_PATH),
    (JEST_REPORTS, "ledger > fees", "pass", JS_PATH),
    (JEST_REPORTS, "ledger", "fail", JS_PATH),
    ("node.tap node.xml", "ledger > keeps # SKIP in a name", "pass", NODE_PATH),
    ("mocha.xml", "ledger fees are added", "pass", "mocha.spec.js"),
    ("mocha.xml", "mocha.spec.js > ledger > fees > are added", "pass", "mocha.spec.js"),
    ("go.jsonl", "TestPosts", "skip", f"{GO_PATH}#TestPosts"),
    ("go.jsonl", "example.com/bank/ledger.TestPosts", "pass", f"{GO_PATH}#TestPosts"),
    ("go.jsonl", "ledger TestFees/flat_rate", "pass", f"{GO_PATH}#TestFees"),
    ("go.jsonl", "ledger.TestFees", "fail", f"{GO_PATH}#TestFees"),
    ("go.jsonl", f"{GO_PATH}#TestRounds", "skip", f"{GO_PATH}#TestRounds"),
    ("surefire.xml", "bank.LedgerTest#posts", "pass", f"{JAVA_PATH}#LedgerTest.posts"),
    ("surefire.xml", "LedgerTest.fees", "skip", f"{JAVA_PATH}#LedgerTest.fees"),
    (
        "surefire.xml",
        "bank.LedgerTest$Closed#rejects",
        "pass",
        f"{JAVA_PATH}#LedgerTest.Closed.rejects",
    ),
    ("dotnet.trx nunit.xml", "Bank.LedgerTests.Posts", "pass", f"{CS_PATH}#LedgerTests.Posts"),
    ("dotnet.trx", "Bank.LedgerTests.Fees (1.5)", "pass", f"{CS_PATH}#LedgerTests.Fees"),
    ("dotnet.trx nunit.xml", "LedgerTests.Fees", "fail", f"{CS_PATH}#LedgerTests.Fees"),
    ("dotnet.trx", "Rounds half up", "skip", f"{CS_PATH}#LedgerTests.Rounds"),
]
NON_MATCHING_NAMES = [
    (PYTEST_REPORTS, "tests/test_other.py::test_posts"),
    (PYTEST_REPORTS, "test_ledger.py::test_posts"),
    (PYTEST_REPORTS, "test_ledger"),
    (PYTEST_REPORTS, "posts"),
    (PYTEST_REPORTS, f"{PY_PATH}::TestFees::test_rate[1/5]"),
    (JEST_REPORTS, "an entry"),
    (JEST_REPORTS, "src/idle.test.js > ledger > posts an entry"),
    (JEST_REPORTS, "journal > posts an entry"),
    ("go.jsonl", "audit.TestPosts"),
    ("go.jsonl", "audit/a_test.go#TestPosts"),
    ("surefire.xml", "bank.OtherTest#posts"),
]


@pytest.fixture(scope="module")
def codebase(tmp_path_factory):
    project = Scratch(tmp_path_factory.mktemp("project"))
    for path, source in SOURCE_FILES.items():
        project.write(path, source)
    return project.project().open_codebase()


def match_name(codebase, report, name):
    """Return the match for the test `name` in the file `report`, or None."""
    results = read_reports([REPORTS_DIRECTORY / report], orven_ingesters()).results
    return match_tests(codebase, [name], results).get(name)


def list_selectors(symbols):
    return [symbol.selector for symbol in symbols]


@pytest.mark.parametrize(("reports", "name", "outcome", "selector"), MATCHING_NAMES)
def test_name_matches_outcome_and_definition(codebase, reports, name, outcome, selector):
    for report in reports.split():
        match = match_name(codebase, report, name)
        assert match is not None, report
        assert (match.outcome, list_selectors(match.test_symbols)) == (outcome, [selector]), report


@pytest.mark.parametrize(("reports", "name"), [case[:2] for case in MATCHING_NAMES])
def test_batched_matching_equals_in_memory_matching(codebase, reports, name, monkeypatch):
    report = reports.split()[0]
    expected_tests = sorted(match_name(codebase, report, name).tests)
    assert expected_tests != []
    monkeypatch.setattr(overflow, "MAX_MEMORY_BYTES", 0)
    assert sorted(match_name(codebase, report, name).tests) == expected_tests


@pytest.mark.parametrize(("reports", "name"), NON_MATCHING_NAMES)
def test_similar_name_matches_no_result(codebase, reports, name):
    for report in reports.split():
        assert match_name(codebase, report, name) is None, report


def test_kotlin_sentence_matches_without_parentheses(codebase, tmp_path):
    report = tmp_path / "gradle.xml"
    report.write_text('<testsuite><testcase classname="a.Pay" name="caps it()"/></testsuite>')
    assert match_name(codebase, report, "Pay.caps it").outcome == "pass"


# The last name is a display name, which only its report links to a method.
@pytest.mark.parametrize(
    ("name", "selector"), [(name, selector) for _, name, _, selector in MATCHING_NAMES[:-1]]
)
def test_locator_finds_definition_without_report(codebase, name, selector):
    candidates = list_selectors(test_locator.TestLocator(codebase).locate_test(name))
    assert selector.startswith(tuple(candidates)), candidates


def test_name_matches_when_runner_started_in_subdirectory(project_without_git):
    project_without_git.write(f"backend/{PY_PATH}", SOURCE_FILES[PY_PATH])
    for report in PYTEST_REPORTS.split():
        for name in (f"{PY_PATH}::test_posts", f"backend/{PY_PATH}::test_posts"):
            match = match_name(project_without_git.project().open_codebase(), report, name)
            assert list_selectors(match.test_symbols) == [f"backend/{PY_PATH}#test_posts"]


def test_inherited_test_matches_definition_in_base_class(project_without_git):
    project_without_git.write(PY_PATH, "class TestFees(FeeTests): ...\n")
    project_without_git.write("tests/base.py", "class FeeTests:\n    def test_rate(self): ...\n")
    codebase = project_without_git.project().open_codebase()
    match = match_name(codebase, "pytest.json", f"{PY_PATH}::TestFees::test_rate")
    assert list_selectors(match.test_symbols) == ["tests/base.py#FeeTests.test_rate", PY_PATH]


ANNOTATED_TESTS = """package bank;
class RateTest {
    @ParameterizedTest @ValueSource(ints = {1, 2}) void doubles(int days) { check(days); }
    @ParameterizedTest @ValueSource(ints = {1}) void halves(int days) { check(days); }
    @RepeatedTest(2) void repeats() { check(0); }
    @Test void adds() { check(1); }
}
"""


@pytest.mark.parametrize(
    ("cases", "expected_outcomes"),
    [
        ([("[1] 1", ""), ("[2] 2", ""), ("[1] 1", "")], {"doubles": "pass", "halves": "pass"}),
        ([("[1] 1", ""), ("[1] 1", "<failure/>")], {"doubles": "fail", "halves": "fail"}),
        ([("[1] 1", ""), ("[2] 2", "")], {"doubles": "skip", "halves": "skip"}),
        ([("[1] 1", ""), ("halves(int)", "<skipped/>")], {"doubles": "pass", "halves": "skip"}),
        ([("repetition 1 of 2", ""), ("repetition 2 of 2", "")], {"repeats": "pass"}),
    ],
)
def test_unnamed_cases_count_for_annotated_methods(
    project_without_git, tmp_path, cases, expected_outcomes
):
    project_without_git.write("bank/RateTest.java", ANNOTATED_TESTS)
    elements = "".join(
        f'<testcase name="{name}" classname="bank.RateTest">{child}</testcase>'
        for name, child in cases
    )
    report = tmp_path / "report.xml"
    report.write_text(f'<testsuite name="bank.RateTest">{elements}</testsuite>')
    codebase = project_without_git.project().open_codebase()
    assert match_name(codebase, report, "audit.RateTest#doubles") is None
    for method in ("doubles", "halves", "repeats", "adds", "deleted"):
        match = match_name(codebase, report, f"bank.RateTest#{method}")
        assert (match and match.outcome) == expected_outcomes.get(method), method
        if match:
            assert list_selectors(match.test_symbols) == [f"bank/RateTest.java#RateTest.{method}"]
