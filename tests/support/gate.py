"""A sample project with a bug, and the task commands that the gate's tests run on it."""

import os
import sys
from pathlib import Path
from typing import Any, Self

import pytest

from orven_testing import Scratch

SOURCE_PATH = "src/pay/refund.py"
CONTRACT_PATH = ".orven/tasks/once.toml"
BUGGY_SOURCE = '''\
"""Refunds, in cents."""


def apply_refund(refunds, key, cents):
    refunds.append((key, cents))
    return sum(amount for _, amount in refunds)


def fee(cents):
    return cents * 3 // 100
'''
FIXED_SOURCE = BUGGY_SOURCE.replace(
    "    refunds.append(", "    if key not in dict(refunds):\n        refunds.append("
)
REFUND_TEST = """\
from pay.refund import apply_refund


def test_once():
    refunds = []
    apply_refund(refunds, "a", 5)
    assert apply_refund(refunds, "a", 5) == 5
"""
FEE_TEST = "from pay.refund import fee\n\n\ndef test_fee():\n    assert fee(200) == 6\n"
CHECK_SCRIPT = REFUND_TEST + "\n\ntest_once()\n"
PYTHON = f'"{sys.executable}"'
PYTEST = f"{PYTHON} -m pytest -q -p no:cacheprovider"
# This starts much faster than pytest, so tests that need no test runner use it.
CHECK_COMMAND = f"{PYTHON} -S tests/check.py"

requires_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")


def build_contract(
    run: str = CHECK_COMMAND,
    scope: str = '"src/pay/**"',
    protect: str = '"tests/check.py"',
    contract_keys: str = "",
    criterion_keys: str = "",
) -> str:
    """Return a contract with one criterion. The `*_keys` are additional lines of TOML."""
    return f"""\
goal = "A refund is applied once"
scope = [{scope}]
protect = [{protect}]
env = {{ PYTEST_DISABLE_PLUGIN_AUTOLOAD = "1" }}
{contract_keys}
[[criteria]]
statement = "Applying a refund twice changes nothing."
subjects = ["src/pay/refund.py#apply_refund"]
run = '{run}'
{criterion_keys}
"""


class GateProject(Scratch):
    """A project in which `apply_refund` is not idempotent. The task `once` asks for the fix."""

    def commit_sample_files(self) -> Self:
        self.write(SOURCE_PATH, BUGGY_SOURCE)
        self.write("src/pay/__init__.py", "")
        self.write("src/other.py", "LIMIT = 1\n")
        self.write("tests/check.py", CHECK_SCRIPT)
        self.write("tests/test_refund.py", REFUND_TEST)
        self.write("tests/test_fee.py", FEE_TEST)
        self.write("pyproject.toml", '[project]\nname = "pay"\n')
        self.commit()
        return self

    def approve_task(self, contract: str | None = None, name: str = "once") -> str:
        """Write, approve and commit `contract`, and return the commit."""
        self.write(f".orven/tasks/{name}.toml", contract or build_contract())
        self("task", "approve", name, "--yes")
        return self.commit("approve")

    def approve_dependent_task(self) -> None:
        """Approve the task `also`, which needs `once` and asks to ignore negative refunds."""
        check = "from pay.refund import apply_refund\nassert apply_refund([], 'a', -5) == 0\n"
        self.write("tests/second.py", check)
        contract = build_contract(contract_keys='needs = ["once"]').replace("check.py", "second.py")
        self.approve_task(contract.replace("Applying a refund twice", "A negative refund"), "also")

    def commit_fix(self) -> str:
        self.write(SOURCE_PATH, FIXED_SOURCE)
        return self.commit("fix")

    def assert_accepted(self, *options: object, name: str = "once") -> Any:
        """Run the gate with `options`, and return its verdict."""
        verdict = self("task", "gate", name, *options)
        assert (verdict["verdict"], verdict["findings"], verdict["next"]) == ("accepted", [], None)
        return verdict

    def assert_rejected(
        self, codes: set[str], next_step: str, *options: object, name: str = "once"
    ) -> Any:
        """Run the gate with `options`, expect findings with `codes`, and return the verdict."""
        verdict = self("task", "gate", name, *options, status=1)
        assert verdict["verdict"] == "rejected"
        assert {finding["code"] for finding in verdict["findings"]} == codes
        assert verdict["next"] == next_step
        return verdict

    def get_task_states(self) -> dict[str, str]:
        return {task["name"]: task["state"] for task in self("task", "list")["tasks"]}

    def get_claim_statuses(self) -> dict[str, str]:
        return {claim["id"]: claim["status"] for claim in self("theory", "recall")["claims"]}

    def propose_invariant(self, subject: str, *options: str) -> str:
        """Record and verify an invariant on `subject`, and return its id."""
        fields = ("--kind", "invariant", "--subject", subject, "--statement", f"{subject} is right")
        return str(self("theory", "propose", *fields, *options, "--verify")["claims"][0]["id"])

    def record_passing_test(self, test_name: str) -> None:
        label = ("--kind=ci-run", "--source=ci", "--summary=ok")
        self("theory", "evidence", *label, f"--test={test_name}=pass")

    def create_symlink(self, path: str, target: Path | str) -> None:
        """Replace `path` with a symlink to `target`. On Windows, skip the test."""
        if sys.platform == "win32":
            pytest.skip("needs symbolic links")
        (self.root / path).unlink(missing_ok=True)
        os.symlink(target, self.root / path)

    def create_clone(self, directory: Path, *options: str) -> "GateProject":
        self.git("clone", "-q", *options, self.root.as_uri(), str(directory))
        return GateProject(directory)
