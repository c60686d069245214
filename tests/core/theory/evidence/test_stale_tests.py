"""`orven theory tests`: which tests it lists, and that its command line restores the claims."""

import os
import subprocess
import sysconfig

from support.theory import Sample, TheoryProject

TEST_NAMES = ("test_premise", "test_derived", "test_blocked", "test_orphan", "test_passed")
FILES = {
    ".gitignore": "__pycache__\n",
    "pytest.ini": "[pytest]\n",
    "pay.py": "def refund(cents):\n    return min(cents, 100)\n",
    "test_it's.py": "from pay import refund\n"
    + "".join(f"\ndef {name}():\n    assert refund(500) == 100\n" for name in TEST_NAMES),
}


def test_command_restores_claims_in_fresh_clone(orven, tmp_path_factory, monkeypatch):
    assert orven("theory", "tests") == {"test_names": [], "test_commands": []}
    assert orven("theory", "tests", "--run")["id"] is None
    project = TheoryProject(orven.root, Sample(FILES, "refund", "test_passed")).write_sample_files()

    def propose(name, *options):
        return project.propose_claim("--test", name, *options, statement=name)

    propose("test_passed")
    project.record_outcome("pass")
    propose("test_derived", "--derived-from", propose("test_premise"))
    propose("test_orphan", "--derived-from", propose("test_blocked", "--check", "attested:1d"))
    project.commit()
    clone = project.clone(tmp_path_factory.mktemp("clone"))
    plan = clone("theory", "tests")
    assert plan["test_names"] == ["test_derived", "test_premise"]

    (line,) = plan["test_commands"]
    path = os.pathsep.join((sysconfig.get_path("scripts"), os.environ["PATH"]))
    result = subprocess.run(
        line, shell=True, cwd=clone.root, env=os.environ | {"PATH": path}, capture_output=True
    )
    assert b"2 passed, 0 failed, 0 skipped" in result.stdout, result.stderr
    claims = clone.get_claims("statement")
    active_names = {name for name, claim in claims.items() if claim["status"] == "active"}
    assert active_names == {"test_premise", "test_derived", "test_passed"}
    assert clone("theory", "tests")["test_names"] == []

    monkeypatch.setenv("PATH", path)
    clone.edit("pay.py", "min", "max")
    result = clone("theory", "tests", "--run", status=1)
    assert result["tests"] == {"pass": 0, "fail": 3, "skip": 0}
    assert clone.get_claims("statement")["test_passed"]["stale_cause"] == "failing"
