"""Compatibility with a store in format 1. Never regenerate the fixture: users' stores match it."""

import shutil
from pathlib import Path

from support.theory import TheoryProject

FIXTURE_DIRECTORY = Path(__file__).parent / "theory-format-1"


def test_format_1_store_keeps_its_statuses(tmp_path):
    project = TheoryProject(tmp_path / "project")
    shutil.copytree(FIXTURE_DIRECTORY / "store", project.root / ".orven/theory")
    for file in (FIXTURE_DIRECTORY / "code").iterdir():
        project.write(file.stem, file.read_bytes())
    states = {
        statement: (claim["status"], claim["closed"], claim["survivals"])
        for statement, claim in project.get_claims("statement").items()
    }
    assert states == {
        "Tested.": ("stale", None, 1),
        "Moved.": ("active", None, 0),
        "Derived.": ("active", None, 0),
        "Attested.": ("active", None, 0),
        "Edited.": ("stale", None, 0),
        "Refuted.": ("refuted", None, 0),
        "Retired.": ("stale", "retired", 0),
        "Superseded.": ("stale", "superseded", 0),
        "Waiting.": ("proposed", None, 0),
    }
    assert project.get_claims("statement")["Tested."]["stale_cause"] == "untested"
    project.record_outcome("pass")
    assert project.get_claims("statement")["Tested."]["status"] == "active"
    assert len(project("theory", "diff")["transitions"]) == 1
    assert project("theory", "check")["problems"] == []
