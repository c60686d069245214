"""A project on which tests run pytest in a subprocess."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from orven_testing import Scratch

SOURCE_PATH = "src/bank/fees.py"
TEST_ID = "tests/test_fees.py::test_fee"


class PytestRepository(Scratch):
    """An empty git repository."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.git("init", "-q", "-b", "main")
        self.write(".gitignore", "__pycache__\n")

    def propose_claims(self, claims: Mapping[str, tuple[str, str]]) -> None:
        """Propose `claims`, which has the subject and the test for each statement."""
        entries = (
            {"kind": "invariant", "statement": text, "subjects": [subject], "tests": [test]}
            for text, (subject, test) in claims.items()
        )
        file = self.root.parent / "claims.jsonl"
        file.write_text("\n".join(map(json.dumps, entries)))
        self("theory", "propose", "--from", file)

    def list_claims(self) -> dict[str, Any]:
        """Return the claims by statement."""
        claims = self("theory", "recall", "--status", "all")["claims"]
        return {claim["statement"]: claim for claim in claims}

    def run_pytest(self, *arguments: str, import_path: str = "src", exit_code: int = 0) -> str:
        """Run pytest with `import_path` as PYTHONPATH, check `exit_code`, and return stdout."""
        environment = os.environ | {
            "PYTHONPATH": str(self.root / import_path),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        command = [sys.executable, "-m", "pytest", "-p", "orven", "-p", "no:cacheprovider"]
        process = subprocess.run(
            [*command, *arguments], cwd=self.root, env=environment, capture_output=True, text=True
        )
        assert process.returncode == exit_code, process.stdout + process.stderr
        return process.stdout


class PytestProject(PytestRepository):
    """A git repository with one claim about `fee`, which the two cases of `TEST_ID` support."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.write("pytest.ini", "[pytest]\n")
        self.write("src/bank/__init__.py", "")
        self.write(SOURCE_PATH, "def fee(n):\n    return n * 2\n")
        self.write(
            "tests/test_fees.py",
            "import pytest\nfrom bank.fees import fee\n\n\n"
            "@pytest.mark.parametrize('n', [1, 2])\ndef test_fee(n):\n    assert fee(n) > n\n",
        )
        options = ["--kind", "invariant", "--subject", "fee", "--test", TEST_ID]
        self("theory", "propose", *options, "--statement", "The fee exceeds the amount.")

    def get_claim_status(self) -> str:
        (claim,) = self("theory", "recall", "--status", "all")["claims"]
        return str(claim["status"])
