"""Every later version opens the store, task records and swap entries that version 0.1.0 wrote.

`format-1/store` is the content of `.orven/`, without caches, and `format-1/code` is the project.
The files are content-addressed: never edit or regenerate them.
"""

import json
import shutil
from contextlib import closing

import pytest

from orven_core import Workspace
from orven_testing import Scratch
from support.released import GATE_RECORD_TYPES, RELEASED_DIRECTORY

FIXTURE_DIRECTORY = RELEASED_DIRECTORY / "format-1"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Scratch(tmp_path_factory.mktemp("format"))
    project.git("init", "-q", "-b", "main")
    shutil.copytree(FIXTURE_DIRECTORY / "store", project.root / ".orven")
    for source_file in (FIXTURE_DIRECTORY / "code").iterdir():
        project.write(source_file.stem, source_file.read_bytes())
    return project


def test_store_passes_audit(project):
    assert project("theory", "check") == {"problems": [], "files": 44}


def test_claims_keep_statuses(project):
    assert {
        claim["statement"]: (
            claim["kind"],
            claim["stale_cause"] or claim["status"],
            claim["local"],
            claim["author"],
        )
        for claim in project("theory", "recall", "--status", "all")["claims"]
    } == {
        "The floor applies to every price.": ("invariant", "untested", False, "human:ada"),
        "Is a price of zero allowed? Decided: Yes, for free samples.": (
            ("decision", "active", False, "human:ada")
        ),
        "The tax rate is 20%.": ("assumption", "active", True, "human:ada"),
        "No caller relies on the cap.": ("observation", "changed", True, "human:ada"),
    }


def test_tasks_keep_states(project):
    assert {
        task["name"]: (task["state"], [question["text"] for question in task["questions"]])
        for task in project("task", "list")["tasks"]
    } == {
        "floor": ("accepted", []),
        "cap": ("rejected", []),
        "rounding": ("waiting", ["Do halves round up?"]),
    }


def test_brief_includes_stored_answer(project):
    (answer,) = project("task", "brief", "floor")["answers"]
    assert answer["question"] == "Is a price of zero allowed?"
    assert answer["text"] == "Yes, for free samples."


def test_brief_includes_stored_rejection(project):
    (finding,) = project("task", "brief", "cap")["rejection"]["findings"]
    assert finding == {
        "code": "criterion-failed",
        "detail": "criterion 1 ended with status 1",
        "next": "retry",
        "output": "cap is wrong",
    }


@pytest.mark.parametrize("record_type", GATE_RECORD_TYPES)
def test_gate_records_load_unchanged(record_type, project):
    expected_data = {
        record_file.stem: content["data"]
        for record_file in FIXTURE_DIRECTORY.glob("store/**/records/*/*.json")
        if (content := json.loads(record_file.read_bytes()))["type"] == record_type
    }
    assert expected_data != {}
    with closing(Workspace.find(project.root)) as workspace:
        records = workspace.records(record_type)
    assert {record.id: record.data for record in records} == expected_data


def test_swap_lists_entries_newest_first(project):
    entries = project("swap", "list")["entries"]
    assert [(entry["id"], entry["kind"], entry["lines"]) for entry in entries] == [
        ("plan", "note", 2),
        ("99c35da4ac03", "text", 2),
    ]


@pytest.mark.parametrize(
    ("entry_id", "expected_text"),
    [
        ("plan", "Fix cap first,\nthen add_tax."),
        ("99c35da4ac03", "add_tax(3) returned 3\r\nexpected 4 €\n"),
    ],
)
def test_swap_entry_keeps_text(entry_id, expected_text, project):
    assert project("swap", "show", entry_id)["text"] == expected_text
