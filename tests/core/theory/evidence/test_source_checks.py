"""What a report proves about a name, given the tests that the source declares."""

import json

import pytest

from orven_core.theory.evidence.name_matching import match_tests
from orven_testing import Scratch
from support.report_samples import ingest_reports, write_report

PY_PATH, JS_PATH = "tests/test_pay.py", "web/pay.test.js"
FILES = {
    PY_PATH: "def test_small(): ...\ndef test_cap(): ...\n"
    "@pytest.mark.parametrize('n', [1, 2])\ndef test_rate(n): ...\n"
    "class Mixin:\n    def test_shared(self): ...\n"
    "if WINDOWS:\n    def test_paths(): ...\n",
    "tests/test_text.py": "def test_cap(): ...\n",
    JS_PATH: 'describe("pay", () => { describe("fees", () => { it("adds", f); it("rounds", f) });\n'
    'test.todo("later"); test.fails("known", f); it("flaky", { retry: 2 }, f);\n'
    'test.fails.each(rows)("row %d", f) });\n',
    "go.mod": "module example.com/bank\n",
    "a_test.go": "package bank\nfunc TestRoot(t *T) {}\n",
    "ledger/a_test.go": "package ledger\nfunc TestPosts(t *T) {}\nfunc TestLater(t *T) {}\n",
    "pom.xml": "",
    "src/test/java/bank/FeeTest.java": "package bank;\nclass FeeTest { @Test void charges() {} }\n",
    "FeeTests.cs": "namespace Bank;\nclass FeeTests { [Test] void Rounds() {} }\n",
}
FAILURE = "<failure/>"


def format_junit(classname, *names, body="", suite='name="suite"'):
    cases = (f'<testcase classname="{classname}" name="{name}">{body}</testcase>' for name in names)
    return f"<testsuite {suite}>{''.join(cases)}</testsuite>"


def format_pytest_junit(*names, body="", module="tests.test_pay", attributes=""):
    return format_junit(module, *names, body=body, suite=f'name="pytest" {attributes}')


def format_pytest_json(tests=(), collectors=()):
    fields = {"created": 1, "duration": 0, "exitcode": len(collectors), "root": "/ci"}
    return json.dumps(fields | {"tests": tests, "collectors": collectors})


def format_reportlog(entry):
    return f'{json.dumps(entry)}\n{{"$report_type": "SessionFinish", "exitstatus": 1}}\n'


def format_jest_json(*titles, status="passed", **fields):
    tests = [
        {"ancestorTitles": title.split("/")[:-1], "title": title.split("/")[-1], **fields}
        | {"status": "passed"}
        for title in titles
    ]
    suite = {"assertionResults": tests, "name": f"/ci/{JS_PATH}", "status": status}
    return json.dumps({"numTotalTests": len(tests), "testResults": [suite]})


def format_jest_junit(*titles):
    cases = "".join(f'<testcase classname="{title}" name="{title}"/>' for title in titles)
    return f'<testsuite name="pay">{cases}</testsuite>'


def format_go(package, *events):
    objects = ({"Action": action, "Package": package, "Test": test} for action, test in events)
    return "\n".join(map(json.dumps, objects))


ALL_PYTEST = ("test_small", "test_cap", "test_rate[1]", "test_rate[2]")
CAP_ID = f"{PY_PATH}::test_cap"
COLLECTION_ERROR = '<error message="collection failure"/>'
XFAIL_ENTRY = {"$report_type": "TestReport", "nodeid": CAP_ID, "outcome": "skipped", "wasxfail": ""}
GO_PACKAGE = "example.com/bank/ledger"
GO_PASSES = [("pass", "TestPosts"), ("pass", "TestLater"), ("pass", None)]
GO_CRASH = format_go(GO_PACKAGE, ("run", "TestPosts"), ("fail", None))
MOCHA_HOOK = format_junit("pay fees", "&quot;before all&quot; hook", body=FAILURE)

PARTIAL_RUNS = [
    (format_pytest_junit(*ALL_PYTEST), PY_PATH, "pass"),
    (format_pytest_junit("test_small"), PY_PATH, "skip"),
    (format_pytest_junit("test_cap"), "test_cap", "skip"),
    (format_pytest_junit("test_cap"), CAP_ID, "pass"),
    (format_pytest_junit("test_cap", module="tests.test_text"), "test_cap", "skip"),
    (format_pytest_junit("test_rate[1]"), "test_rate", "skip"),
    (format_pytest_junit("test_rate[1]"), "test_rate[1]", "pass"),
    (format_pytest_junit("test_cap", attributes='tests="0"'), CAP_ID, "skip"),
    (format_pytest_json([{"nodeid": CAP_ID, "outcome": "passed", "setup": {}}]), CAP_ID, "skip"),
    (format_go(GO_PACKAGE, *GO_PASSES), "ledger/a_test.go", "pass"),
    (format_go(GO_PACKAGE, *GO_PASSES[1:]), "ledger/a_test.go", "skip"),
    (format_jest_json("pay/fees/adds"), "fees", "skip"),
    (format_jest_json("pay/fees/adds", "pay/fees/rounds"), "fees", "pass"),
    (format_jest_junit("pay fees adds", "pay fees rounds"), "fees", "pass"),
    (format_jest_junit("pay fees adds"), "pay > fees", "skip"),
]
LOAD_FAILURES = [
    (format_pytest_junit("tests.test_pay", module="", body=COLLECTION_ERROR), CAP_ID, "fail"),
    (format_pytest_junit("tests.test_text", module="", body=COLLECTION_ERROR), CAP_ID, None),
    (format_pytest_json(collectors=[{"nodeid": "tests", "outcome": "failed"}]), CAP_ID, "fail"),
    (
        format_reportlog({"$report_type": "CollectReport", "nodeid": PY_PATH, "outcome": "failed"}),
        "test_rate[1]",
        "fail",
    ),
    (format_jest_json(status="failed"), "pay fees adds", "fail"),
    (format_junit(JS_PATH, JS_PATH, body=FAILURE, suite=f'name="{JS_PATH}"'), "fees", "fail"),
    (format_junit("test", f"/ci/{JS_PATH}", body=FAILURE), "pay fees adds", "fail"),
    (f"1..1\nnot ok 1 - /ci/{JS_PATH}\n", "pay fees adds", "fail"),
    (MOCHA_HOOK, "pay fees adds", "fail"),
    (MOCHA_HOOK, "pay flaky", None),
    (format_go(GO_PACKAGE, ("fail", None)), "TestPosts/flat", "fail"),
    (format_go("example.com/bank", ("fail", None)), "TestPosts", None),
    (GO_CRASH, "TestPosts", "fail"),
    (GO_CRASH, "TestLater", None),
    (format_junit("bank.FeeTest", "initializationError", body=FAILURE), "charges", "fail"),
    (
        '<test-run><test-suite fullname="Bank.FeeTests" result="Failed" site="SetUp"/></test-run>',
        "FeeTests.Rounds",
        "fail",
    ),
]
DISGUISED_RESULTS = [
    (format_pytest_junit("test_cap", body='<skipped type="pytest.xfail"/>'), CAP_ID, "fail"),
    (format_pytest_junit("test_cap", body="<skipped/>"), CAP_ID, "skip"),
    (format_pytest_json([{"nodeid": CAP_ID, "outcome": "xfailed"}]), CAP_ID, "fail"),
    (format_reportlog(XFAIL_ENTRY), CAP_ID, "fail"),
    ("1..1\nnot ok 1 - pay fees adds # TODO\n", "pay fees adds", "fail"),
    (format_jest_json("pay/fees/adds", failing=True), "pay fees adds", "fail"),
    (format_jest_junit("pay later"), "pay later", "skip"),
    (format_jest_json("pay/known"), "pay known", "fail"),
    (format_jest_json("pay/row 1"), "pay row 1", "fail"),
    (format_jest_junit("pay flaky"), "pay flaky", "skip"),
    (format_jest_json("pay/flaky"), "pay flaky", "pass"),
]


@pytest.fixture(scope="module")
def codebase(tmp_path_factory):
    project = Scratch(tmp_path_factory.mktemp("project"))
    for path, source in FILES.items():
        project.write(path, source)
    return project.project().open_codebase()


@pytest.mark.parametrize(
    "cases", [PARTIAL_RUNS, LOAD_FAILURES, DISGUISED_RESULTS], ids=["partial", "load", "disguised"]
)
def test_report_gives_expected_outcome(codebase, cases, tmp_path):
    mismatches = []
    for report, name, expected_outcome in cases:
        run = ingest_reports(write_report(tmp_path, report))
        matches = match_tests(codebase, [name], run.results, run.failed_scopes, run.shows_retries)
        if (outcome := matches[name].outcome if matches else None) != expected_outcome:
            mismatches.append((name, outcome, report))
    assert mismatches == []


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ({"os.name": "Windows Server 2022", "java.version": "21.0.4"}, "windows java-21"),
        ({"go.version": "go1.22.1 darwin/arm64"}, "darwin go-1.22"),
    ],
)
def test_report_states_environment(properties, expected, tmp_path):
    tags = "".join(f'<property name="{key}" value="{value}"/>' for key, value in properties.items())
    report = write_report(tmp_path, f"<testsuite><properties>{tags}</properties></testsuite>")
    assert ingest_reports(report).environment == expected
