"""Compatibility with a store in format 2. Never regenerate the fixture: users' stores match it."""

import shutil
from pathlib import Path

from support.theory import TheoryProject

FIXTURE_DIRECTORY = Path(__file__).parent / "theory-format-2"


def test_format_2_store_keeps_its_statuses(tmp_path):
    project = TheoryProject(tmp_path / "project")
    shutil.copytree(FIXTURE_DIRECTORY / "store", project.root / ".orven/theory")
    for file in (FIXTURE_DIRECTORY / "code").iterdir():
        project.write(file.stem, file.read_bytes())
    states = {
        statement: (claim["status"], claim["stale_cause"])
        for statement, claim in project.get_claims("statement").items()
    }
    assert states == {
        "Adopted.": ("active", None),
        "Glob.": ("active", None),
        "Tested.": ("active", None),
        "Failing.": ("proposed", "failing"),
    }
    assert len(project("theory", "evidence", "--list")["evidence"]) == 2
    assert project("theory", "check")["problems"] == []
    project.edit("limits.py", "100", "101")
    assert project.get_claims("statement")["Tested."]["stale_cause"] == "untested"
