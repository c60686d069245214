import shutil

import pytest

from orven_core import NO_RECORD_VARIABLE
from support.gate import (
    BUGGY_SOURCE,
    PYTHON,
    REFUND_TEST,
    SOURCE_PATH,
    build_contract,
    requires_posix,
)
from support.timing import wait_until


def test_check_that_passes_on_stub_is_weak(gate_project):
    gate_project.write("tests/check.py", "from pay.refund import undo\nundo([])\n")
    gate_project.approve_task(build_contract().replace("#apply_refund", "#undo"))
    undo_source = "def undo(refunds):\n    return refunds[:-1]\n"
    gate_project.write(SOURCE_PATH, f"{BUGGY_SOURCE}\n\n{undo_source}")
    gate_project.commit()
    (finding,) = gate_project.assert_rejected({"weak-check"}, "replan")["findings"]
    assert finding["detail"] == f"criterion 1 passes with {SOURCE_PATH}#undo stubbed out"


def test_check_that_passes_on_reverted_subject_is_weak(gate_project):
    check = "from pay import READY, refund\nassert refund.apply_refund([], 1, 2)"
    gate_project.write("tests/check.py", check)
    gate_project.approve_task()
    gate_project.write("src/pay/__init__.py", "READY = True\n")
    gate_project.commit_fix()
    (finding,) = gate_project.assert_rejected({"weak-check"}, "replan")["findings"]
    subject = f"{SOURCE_PATH}#apply_refund"
    assert finding["detail"] == f"criterion 1 passes with {subject} put back as before"


def test_recording_is_disabled_only_for_runs_on_mutations(gate_project, tmp_path):
    log_file = tmp_path / "runs.log"
    check = f"""{REFUND_TEST}
import os
with open({str(log_file)!r}, "a") as log:
    outcome = "fail"
    try:
        test_once()
        outcome = "pass"
    finally:
        print(outcome, os.environ.get({NO_RECORD_VARIABLE!r}), file=log)
"""
    gate_project.write("tests/check.py", check)
    gate_project.approve_task()
    log_file.unlink()
    gate_project.commit_fix()
    gate_project.assert_accepted()
    assert log_file.read_text().splitlines() == ["pass None", "fail 1", "fail 1"]
    assert list(gate_project.get_claim_statuses().values()) == ["active"]


def test_setup_runs_again_for_each_mutation(gate_project):
    gate_project.write("build.py", "import shutil; shutil.copytree('src/pay', 'tests/pay')")
    gate_project.commit()
    gate_project.approve_task(build_contract(contract_keys=f"setup = '{PYTHON} -S build.py'"))
    gate_project.commit_fix()
    gate_project.assert_accepted()


def test_skip_without_report_fails_criterion(gate_project):
    case = "import unittest\nclass Once(unittest.TestCase):\n    def test(self): test_once()\n"
    gate_project.write("tests/check.py", f"{REFUND_TEST}\n{case}unittest.main()\n")
    gate_project.approve_task()
    skip = "    import unittest\n    raise unittest.SkipTest\n    refunds.append("
    gate_project.edit(SOURCE_PATH, "    refunds.append(", skip)
    gate_project.commit()
    (finding,) = gate_project.assert_rejected({"criterion-failed"}, "retry")["findings"]
    assert finding["detail"].endswith("skipped tests, and a skip is no pass")


@requires_posix
def test_timeout_kills_process_group(gate_project, tmp_path):
    fcntl = pytest.importorskip("fcntl")
    gate_project.approve_task(build_contract(criterion_keys="timeout = 1"))
    lock_path = tmp_path / "lock"
    header = f"import fcntl, os, time\nlock = open({str(lock_path)!r}, 'w')\n"
    source = f"{header}fcntl.flock(lock, 2)\nos.fork()\ntime.sleep(60)\n"
    gate_project.write("src/pay/__init__.py", source)
    gate_project.commit()
    gate_project.assert_rejected({"timeout"}, "retry")

    def is_lock_free():
        with lock_path.open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
        return True

    # The forked child holds the lock for 60 s unless it is killed too.
    wait_until(is_lock_free, timeout_seconds=5)


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_gate_checks_javascript_with_node_runner(gate_project):
    check = 'require("node:test")("doubles", (t) => {\n  const six = require("../double")(3, t);\n'
    gate_project.write("tests/double.js", check + '  require("node:assert").equal(six, 6);\n});\n')
    source = "function double(n, t) { return n; }\nmodule.exports = double;\n"
    gate_project.write("double.js", source)
    gate_project.commit()
    contract = build_contract("node --test tests/double.js", '"double.js"', '"tests/double.js"')
    gate_project.approve_task(contract.replace("src/pay/refund.py#apply_refund", "double"))
    gate_project.edit("double.js", "return n;", "t.todo(); return n;")
    gate_project.commit()
    gate_project.assert_rejected({"criterion-failed"}, "retry")
    gate_project.edit("double.js", "t.todo(); return n;", "return 2 * n;")
    gate_project.commit()
    gate_project.assert_accepted()
