"""`orven theory evidence` and its tools: what is stored, and which code it counts for."""

import os
import sqlite3
import sys
from contextlib import closing
from datetime import UTC, datetime

import pytest

from orven_core.api.errors import FileChangedError
from orven_core.theory import verification
from support.theory import Sample, TheoryProject, list_ids, summarize_transitions
from support.timing import wait_until

SOURCE_PATH = "src/bank/fees.py"
TEST_PATH = "tests/test_fees.py"
TEST_ID = f"{TEST_PATH}::test_fee"
SAMPLE_FILES = {
    ".gitignore": "__pycache__\n*.xml\n",
    "pytest.ini": "[pytest]\n",
    "src/bank/__init__.py": "",
    SOURCE_PATH: "def fee(n):\n    return n * 2\n\n\ndef other():\n    return 'x'\n",
    TEST_PATH: "import pytest\nfrom bank.fees import fee\n\n\n"
    "@pytest.mark.parametrize('n', [1, 2])\ndef test_fee(n):\n    assert fee(n) > n\n",
}
PASSED, FAILED, SKIPPED = "", "<failure/>", "<skipped/>"


@pytest.fixture
def evidence_project(orven):
    """A project with one proposed claim about `fee`, which the two cases of `test_fee` warrant."""
    project = TheoryProject(orven.root, Sample(SAMPLE_FILES, "fee", TEST_ID)).write_sample_files()
    project(*project.build_proposal("--test", TEST_ID))
    return project


def get_claim_status(project):
    """Return the status of the project's only claim."""
    (claim,) = project.get_claims().values()
    return claim["status"]


def list_evidence(project):
    return project("theory", "evidence", "--list")["evidence"]


def build_report(*outcomes, extra_xml=""):
    """Return a JUnit report with one case of `test_fee` for each of `outcomes`."""
    cases = "".join(
        f'<testcase classname="tests.test_fees" name="test_fee[{number}]">{outcome}</testcase>'
        for number, outcome in enumerate(outcomes, 1)
    )
    return f'<testsuite name="pytest">{cases}{extra_xml}</testsuite>'


def record_report(project, *outcomes, extra_xml=""):
    file = project.write("report.xml", build_report(*outcomes, extra_xml=extra_xml))
    return project("theory", "evidence", "--report", file)


def record_manually(project, *test_outcomes):
    """Record evidence without a report. Each of `test_outcomes` has the form `ID=OUTCOME`."""
    fields = ("--kind", "ci-run", "--source", "job 7", "--summary", "It ran.")
    options = [f"--test={test_outcome}" for test_outcome in test_outcomes]
    return project("theory", "evidence", *fields, *options)


def record_script(project, script):
    """Record a Python `script` with `--run`. It can call `edit(path, old, new)` and `write()`.

    `write()` writes a report in which both cases pass.
    """
    prelude = (
        "from pathlib import Path\n"
        "def edit(path, a, b): Path(path).write_bytes(Path(path).read_bytes().replace(a, b))\n"
        f"def write(): Path('report.xml').write_text({build_report(PASSED, PASSED)!r})\n"
    )
    project.write("runner.txt", prelude + script)
    command = f'"{sys.executable}" runner.txt'
    return project.run("theory", "evidence", "--report", "report.xml", "--run", command)


def record_test_baseline(project, baseline):
    """Make the current `test_fee` known to Orven through a `pass` or a `commit`."""
    if baseline == "pass":
        record_report(project, PASSED, PASSED)
    else:
        project.commit()


def shift_mtime(file, seconds):
    mtime = file.stat().st_mtime + seconds
    os.utime(file, (mtime, mtime))


def inject_file_changes(monkeypatch, count):
    """Make the verification after a write fail `count` times, as if a file had changed."""
    verify, remaining_count = verification.verify_claims, count

    def fail_or_verify(*arguments):
        nonlocal remaining_count
        if remaining_count > 0:
            remaining_count -= 1
            raise FileChangedError("a.py")
        return verify(*arguments)

    monkeypatch.setattr(verification, "verify_claims", fail_or_verify)


def test_repeated_pass_is_stored_once(evidence_project):
    result = record_report(evidence_project, PASSED, PASSED)
    assert result["tests"] == {"pass": 2, "fail": 0, "skip": 0}
    assert summarize_transitions(result) == [("proposed", "active", "test-passed")]
    evidence_project.commit()
    assert record_report(evidence_project, PASSED, PASSED)["id"] is None
    assert evidence_project.git("status", "--short") == ""
    (evidence,) = list_evidence(evidence_project)
    assert evidence["id"] == result["id"]
    assert (evidence["kind"], evidence["source"]) == ("ci-run", "report.xml")


def test_skipped_case_neither_adds_nor_removes_pass(evidence_project):
    record_report(evidence_project, PASSED, SKIPPED)
    assert get_claim_status(evidence_project) == "proposed"
    record_report(evidence_project, PASSED, PASSED)
    record_report(evidence_project, SKIPPED, SKIPPED)
    assert get_claim_status(evidence_project) == "active"
    record_report(evidence_project, PASSED, FAILED)
    assert get_claim_status(evidence_project) == "stale"


def test_partial_run_without_failing_case_is_no_pass(evidence_project):
    evidence_project.edit(TEST_PATH, "[1, 2]", "CASES")
    record_report(evidence_project, PASSED, FAILED)
    (warning,) = record_report(evidence_project, PASSED)["warnings"]
    assert "left out" in warning
    assert get_claim_status(evidence_project) == "proposed"


def test_full_run_without_removed_case_is_pass(evidence_project):
    evidence_project.edit(TEST_PATH, "[1, 2]", "CASES")
    unrelated_case = '<testcase classname="tests.test_rest" name="test_rest"/>'
    record_report(evidence_project, PASSED, FAILED, extra_xml=unrelated_case)
    record_report(evidence_project, PASSED, extra_xml=unrelated_case)
    assert get_claim_status(evidence_project) == "active"


@pytest.mark.parametrize(
    ("path", "old", "new"), [(SOURCE_PATH, "* 2", "* 3"), (TEST_PATH, "> n", "or 1")]
)
def test_report_older_than_edit_warrants_nothing(evidence_project, path, old, new):
    record_report(evidence_project, PASSED, PASSED)
    evidence_project.edit(path, old, new)
    shift_mtime(evidence_project.root / path, 1)
    result = evidence_project("theory", "evidence", "--report", "report.xml")
    assert (result["id"], get_claim_status(evidence_project)) == (None, "stale")
    assert "changed after the run began" in result["warnings"][0]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no inode change time")
def test_edit_after_report_is_detected_despite_old_mtime(evidence_project):
    report_file = evidence_project.write("report.xml", build_report(PASSED, PASSED))
    source_file = evidence_project.root / SOURCE_PATH
    evidence_project.edit(SOURCE_PATH, "* 2", "* 3")

    def advance_ctime():
        os.utime(source_file)
        return source_file.stat().st_ctime > report_file.stat().st_ctime

    wait_until(advance_ctime)
    shift_mtime(source_file, -3600)
    assert evidence_project("theory", "evidence", "--report", report_file)["id"] is None


def test_report_for_commit_counts_only_for_its_code(evidence_project):
    tested_commit = evidence_project.commit()
    evidence_project.edit(SOURCE_PATH, "* 2", "* 3")
    file = evidence_project.write("report.xml", build_report(PASSED, PASSED))
    result = evidence_project("theory", "evidence", "--report", file, "--commit", tested_commit)
    assert list_ids(list_evidence(evidence_project)) == [result["id"]]
    assert get_claim_status(evidence_project) == "proposed"
    evidence_project.edit(SOURCE_PATH, "* 3", "* 2")
    evidence_project("theory", "verify")
    assert get_claim_status(evidence_project) == "active"


@pytest.mark.parametrize(
    ("script", "expected_status"),
    [
        ("write(); print('noise')", "active"),
        ("write(); edit('src/bank/fees.py', b\"'x'\", b'None')", "active"),
        ("write(); edit('src/bank/fees.py', b'* 2', b'* 3')", "proposed"),
        ("write(); edit('tests/test_fees.py', b'> n', b'> 0')", "proposed"),
        (
            "edit('src/bank/fees.py', b'* 2', b'* 3'); write();"
            "edit('src/bank/fees.py', b'* 3', b'* 2')",
            "proposed",
        ),
    ],
    ids=["no-edit", "unrelated-edit", "subject-edit", "test-edit", "reverted-edit"],
)
def test_run_counts_only_code_unchanged_during_run(evidence_project, script, expected_status):
    result = record_script(evidence_project, script)
    assert (result.status, get_claim_status(evidence_project)) == (0, expected_status)
    assert ("edited while the tests ran" in result.err) == (expected_status == "proposed")
    assert "noise" not in result.out


def test_run_rejects_report_that_command_did_not_write(evidence_project):
    evidence_project.write("report.xml", build_report(PASSED, PASSED))
    result = record_script(evidence_project, "raise SystemExit(7)")
    assert (result.status, get_claim_status(evidence_project)) == (2, "proposed")
    assert "status 7" in result.err
    assert str(evidence_project.root / "report.xml") in result.err


def test_malformed_report_rejects_all_reports(evidence_project):
    evidence_project.write("out/a.xml", build_report(PASSED, PASSED))
    evidence_project.write("out/b.xml", build_report(PASSED, FAILED)[:-20])
    for paths in (["out/a.xml", "out/b.xml"], ["out/*.xml"]):
        error = evidence_project.error("theory", "evidence", "--report", *paths)
        assert error["code"] == "bad-report"
        assert "b.xml" in error["message"]
    assert evidence_project("theory", "evidence", "--list") == {"evidence": []}


def test_unmatched_test_name_gets_warning_with_suggestion(evidence_project):
    record_report(evidence_project, PASSED, PASSED)
    misspelled_id = f"{TEST_PATH}::test_fea"
    (warning,) = evidence_project(*evidence_project.build_proposal("--test", misspelled_id))[
        "warnings"
    ]
    assert misspelled_id in warning
    assert "test_fee[1]" in warning
    assert record_report(evidence_project, PASSED, PASSED)["warnings"] == [warning]
    assert (
        evidence_project(*evidence_project.build_proposal("--test", "test_fee[2]"))["warnings"]
        == []
    )


def test_manual_evidence_is_always_stored(evidence_project):
    evidence_ids = [record_manually(evidence_project, f"{TEST_ID}=pass")["id"] for _ in range(2)]
    evidence_ids.append(record_manually(evidence_project)["id"])
    assert list_ids(list_evidence(evidence_project)) == evidence_ids[::-1]
    assert get_claim_status(evidence_project) == "active"


def test_manual_pass_is_invalidated_by_test_edit(evidence_project):
    record_manually(evidence_project, f"{TEST_ID}=pass")
    evidence_project.edit(TEST_PATH, "assert fee(n) > n", "pass")
    assert get_claim_status(evidence_project) == "stale"


def test_manual_evidence_keeps_worst_outcome_of_test(evidence_project):
    record_manually(evidence_project, f"{TEST_ID}=pass")
    result = record_manually(
        evidence_project, f"{TEST_ID}[a=b]=fail", f"{TEST_ID}[a=b]=pass", "stray=pass"
    )
    assert result["tests"] == {"pass": 1, "fail": 1, "skip": 0}
    assert get_claim_status(evidence_project) == "stale"
    assert result["warnings"] == ["No claim names the test 'stray'."]


@pytest.mark.parametrize(
    ("arguments", "error_code", "expected_terms"),
    [
        ("", "invalid-argument", ["kind", "source", "summary"]),
        ("--kind ci-run --source s --summary t --test a=green", "invalid-argument", ["a=green"]),
        ("--run true", "usage", ["--run", "--report"]),
        ("--report r.xml --run true --commit HEAD", "usage", ["--run", "--commit"]),
        ("--report r.xml --test a=pass", "usage", ["--test", "--report"]),
        ("--list --kind trace", "usage", ["--list"]),
        ("--report absent.xml", "bad-report", ["absent.xml"]),
        ("--report results", "bad-report", ["results", "regular file"]),
        ("stray.xml", "usage", ["--report"]),
    ],
)
def test_evidence_rejects_invalid_arguments(orven, arguments, error_code, expected_terms):
    orven.write("results/a.txt", "")
    error = orven.error("theory", "evidence", *arguments.split())
    assert error["code"] == error_code
    for term in expected_terms:
        assert term in error["message"]


def test_mcp_tool_accepts_only_report_inside_project(evidence_project):
    evidence_project.write("report.xml", build_report(PASSED, PASSED))
    evidence_project.write("../outside.xml", build_report(FAILED))
    with evidence_project.connect_mcp() as client:
        error = client("theory_evidence", report="../outside.xml", is_error=True)
        pass_result = client("theory_evidence", report="report.xml")
        fields = {"kind": "ci-run", "source": "job 7", "summary": "It broke."}
        fail_result = client("theory_evidence", tests=[f"{TEST_ID}=fail"], **fields)
        evidence = client("theory_evidence_list")["evidence"]
    assert error["code"] == "bad-report"
    assert pass_result["transitions"][0]["to"] == "active"
    assert fail_result["transitions"][0]["to"] == "stale"
    assert list_ids(evidence) == [fail_result["id"], pass_result["id"]]


@pytest.mark.parametrize("stub_body", ["pass", "assert True", "return"])
@pytest.mark.parametrize(
    ("baseline", "expected_status"), [("pass", "stale"), ("commit", "proposed")]
)
def test_pass_of_stubbed_test_warrants_nothing(
    evidence_project, stub_body, baseline, expected_status
):
    record_test_baseline(evidence_project, baseline)
    evidence_project.edit(TEST_PATH, "assert fee(n) > n", stub_body)
    assert "emptied or deleted" in record_script(evidence_project, "write()").err
    assert get_claim_status(evidence_project) == expected_status
    evidence_project.edit(TEST_PATH, f"    {stub_body}", "    assert fee(n)")
    record_script(evidence_project, "write()")
    assert get_claim_status(evidence_project) == "active"


@pytest.mark.parametrize(
    ("baseline", "expected_status"), [("pass", "stale"), ("commit", "proposed")]
)
def test_pass_of_deleted_test_warrants_nothing(evidence_project, baseline, expected_status):
    record_test_baseline(evidence_project, baseline)
    evidence_project.edit(SOURCE_PATH, "* 2", "* 3")
    file = evidence_project.write("report.xml", build_report(PASSED, PASSED))
    (evidence_project.root / TEST_PATH).unlink()
    assert evidence_project("theory", "evidence", "--report", file)["id"] is None
    assert get_claim_status(evidence_project) == expected_status


def test_pass_of_committed_stub_warrants_claim(evidence_project):
    evidence_project.edit(TEST_PATH, "assert fee(n) > n", "pass")
    evidence_project.commit()
    for old, new in [("* 2", "* 3"), ("* 3", "* 4")]:
        evidence_project.edit(SOURCE_PATH, old, new)
        record_manually(evidence_project, f"{TEST_ID}=pass")
        assert get_claim_status(evidence_project) == "active"


@pytest.mark.parametrize(
    ("suite_name", "expected_status"), [("pytest", "active"), ("other", "proposed")]
)
def test_suite_timestamp_is_start_time_only_for_known_runner(
    evidence_project, suite_name, expected_status
):
    attributes = f'name="{suite_name}" time="60" timestamp="{datetime.now(UTC).isoformat()}"'
    file = evidence_project.write(
        "report.xml", build_report(PASSED, PASSED).replace('name="pytest"', attributes)
    )
    shift_mtime(file, 1)
    evidence_project("theory", "evidence", "--report", file)
    assert get_claim_status(evidence_project) == expected_status


def test_retried_operation_stores_record_once(evidence_project, monkeypatch):
    inject_file_changes(monkeypatch, count=2)
    result = record_manually(evidence_project, f"{TEST_ID}=pass")
    assert list_ids(list_evidence(evidence_project)) == [result["id"]]
    (transition,) = result["transitions"]
    inject_file_changes(monkeypatch, count=2)
    evidence_project.attest_claim(transition["claim"], "--note", "Looked at.")
    record_files = evidence_project.list_store_files("records")
    assert sum("Looked at." in file.read_text() for file in record_files) == 1


def test_retried_operation_runs_command_once(evidence_project, monkeypatch):
    inject_file_changes(monkeypatch, count=5)
    result = record_script(evidence_project, "write(); open('runs.xml', 'a').write('x')")
    assert (result.status, get_claim_status(evidence_project)) == (0, "active")
    assert evidence_project.read("runs.xml") == "x"


def test_full_disk_after_write_keeps_evidence(evidence_project, monkeypatch):
    def raise_disk_full(*arguments):
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.executescript("PRAGMA max_page_count = 1; CREATE TABLE t (x)")

    monkeypatch.setattr("orven_core.common.cache.DiskCache.flush", raise_disk_full)
    evidence_id = record_manually(evidence_project, f"{TEST_ID}=pass")["id"]
    monkeypatch.setattr("orven_core.theory.verification.verify_claims", raise_disk_full)
    error = evidence_project.error(
        "theory", "evidence", "--kind", "trace", "--source", "s", "--summary", "t"
    )
    assert error["code"] == "cache-failed"
    assert "was recorded" in error["message"]
    assert list_ids(list_evidence(evidence_project))[1:] == [evidence_id]
