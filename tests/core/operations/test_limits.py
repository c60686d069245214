"""Input size limits, tested in a process with too little memory and CPU time for the input."""

import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces `ulimit -d`")

ULIMIT_SCRIPT = 'ulimit -d 300000 && ulimit -t 20 && exec "$@"'
FUNCTIONS = "".join(f"def f{number}(x):\n    return x * {number}\n\n\n" for number in range(101))


@pytest.fixture
def project(orven):
    orven.write("many.py", FUNCTIONS)
    return orven


def run_with_ulimit(project, *arguments):
    """Run the CLI with 300 MB of data and 20 s of CPU time, and return its JSON output."""
    command = ["sh", "-c", ULIMIT_SCRIPT, "sh", sys.executable, "-m", "orven_cli", *arguments]
    result = subprocess.run([*command, "--json"], cwd=project.root, capture_output=True, text=True)
    assert result.stdout, result.stderr
    output = json.loads(result.stdout)
    assert result.returncode == (2 if "error" in output else 0), result.stderr
    return output


def extend_sparse_file(file, size):
    """Extend `file` to `size` bytes without allocating disk space, and return it."""
    with file.open("ab") as stream:
        stream.truncate(size)
    return file


def propose_sized_claim(project, statement_length, subject_count):
    selectors = [f"many.py#f{number}" for number in range(subject_count)]
    claim = {"kind": "invariant", "statement": "é" * statement_length, "subjects": selectors}
    claim_file = project.write("claim.jsonl", json.dumps(claim))
    return run_with_ulimit(project, "theory", "propose", "--verify", "--from", claim_file)


def test_propose_accepts_claim_at_limits(project):
    (claim,) = propose_sized_claim(project, 4000, 100)["claims"]
    assert claim["status"] == "active"
    assert (len(claim["statement"]), len(claim["subjects"])) == (4000, 100)


@pytest.mark.parametrize(
    ("statement_length", "subject_count", "limit"),
    [(4001, 1, "4,000"), (3_000_000, 1, "4,000"), (9, 101, "100"), (9, 300_000, "100")],
)
def test_propose_rejects_claim_over_limit(project, statement_length, subject_count, limit):
    error = propose_sized_claim(project, statement_length, subject_count)["error"]
    assert error["code"] == "too-large"
    assert limit in error["message"]
    assert len(error["message"]) < 300


@pytest.mark.parametrize("head", ["started\n", "no line break"])
def test_propose_rejects_large_wrong_file_at_first_line(project, head):
    log_file = extend_sparse_file(project.write("run.log", head), 2_000_000_000)
    error = run_with_ulimit(project, "theory", "propose", "--from", log_file)["error"]
    assert "line 1:" in error["message"]


def test_claim_on_large_file_needs_bounded_memory(project):
    data_file = extend_sparse_file(project.write("data.json", "f1 return"), 100_000_000)
    fields = ("--kind", "invariant", "--statement", "Frozen.", "--verify")
    subjects = ("--subject", "data.json", "many.py#f1")
    checks = ("--check", "unchanged", "--check", "signature")
    (claim,) = run_with_ulimit(project, "theory", "propose", *fields, *checks, *subjects)["claims"]
    assert claim["status"] == "active"
    extend_sparse_file(data_file, 100_000_001)
    (item,) = run_with_ulimit(project, "theory", "review")["items"]
    assert item["claim"]["status"] == "stale"
    assert item["subjects"][0]["lines"] == [" (100,000,001 bytes, too large to show)"]


def test_swap_add_rejects_oversized_file(project):
    log_file = extend_sparse_file(project.write("run.log", "started\n"), 20_000_000_000)
    error = run_with_ulimit(project, "swap", "add", log_file)["error"]
    assert error["code"] == "too-large"
    assert "50 MB" in error["message"]


@pytest.mark.parametrize("size", [500_000_001, 20_000_000_000])
def test_evidence_rejects_oversized_report(project, size):
    report = extend_sparse_file(project.write("report.xml", "<testsuite>"), size)
    error = run_with_ulimit(project, "theory", "evidence", "--report", report)["error"]
    assert error["code"] == "too-large"
    assert "500 MB" in error["message"]


def test_index_skips_oversized_file(project):
    extend_sparse_file(project.write("huge.py", FUNCTIONS), 400_000_000)
    status = run_with_ulimit(project, "status")
    assert status["symbols"] == 101
    (skipped_file,) = status["skipped"]
    assert skipped_file["path"] == "huge.py"
    assert "maxFileBytes" in skipped_file["reason"]


def test_index_skips_file_after_parse_timeout(project):
    project.write("slow.sh", "x = a" + ".b(c)" * 100_000)
    status = run_with_ulimit(project, "status")
    assert status["symbols"] == 101
    (skipped_file,) = status["skipped"]
    assert skipped_file["path"] == "slow.sh"
    assert "5 s" in skipped_file["reason"]
