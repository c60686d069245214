"""A scratch project in which tests record test runs."""

import json
from pathlib import Path
from typing import Any, Self

from support.theory import Sample, TheoryProject

CAP_TEST_ID = "test_cap.py::test_cap"
CAP_SAMPLE = Sample(
    {
        ".gitignore": "*.xml\n",
        "limits.py": "LIMIT = 100\n",
        "cap.py": "from limits import LIMIT\n\n\ndef cap(n):\n    return min(n, LIMIT) + 0\n",
        "test_cap.py": "from cap import cap\n\n\ndef test_cap():\n    assert cap(500) <= 200\n",
    },
    "cap.py#cap",
    CAP_TEST_ID,
)


class ResultsProject(TheoryProject):
    """A project whose subject `cap` depends on `LIMIT` in another file."""

    claim_id: str

    def __init__(self, root: Path | str, sample: Sample = CAP_SAMPLE) -> None:
        super().__init__(root, sample)

    def commit_proposal(self) -> Self:
        """Commit the sample, and a claim whose test has not run."""
        self.write_sample_files().git("init", "-q", "-b", "main")
        self.claim_id = self.propose_claim("--test", CAP_TEST_ID)
        self.commit()
        return self

    def add_worktree(self, directory: Path) -> Self:
        self.git("worktree", "add", "-q", str(directory))
        return type(self)(directory)

    def write_limit(self, limit: int) -> None:
        self.write("limits.py", f"LIMIT = {limit}\n")

    def record_run(self, outcome: str, *options: str) -> Any:
        """Record a report in which the sample's test has `outcome`, and return the result."""
        failure = "<failure/>" if outcome == "fail" else ""
        case = f'<testcase classname="test_cap" name="test_cap">{failure}</testcase>'
        report = self.write("report.xml", f'<testsuite name="pytest">{case}</testsuite>')
        return self("theory", "evidence", "--report", report, *options)

    def get_states(self) -> list[str]:
        """Return the stale cause of each claim, or else its status."""
        claims = self.get_claims().values()
        return sorted(claim["stale_cause"] or claim["status"] for claim in claims)

    def list_store_changes(self) -> list[str]:
        """Return the lines of `git status` about Orven's files."""
        return self.git("status", "--porcelain", "-uall", ".orven").splitlines()

    def read_uncommitted_events(self) -> list[str]:
        """Return the type of each event in the only uncommitted file of the store."""
        (change,) = self.list_store_changes()
        events = json.loads(self.read(change.removeprefix("?? ")))["events"]
        return sorted(event["type"] for event in events)
