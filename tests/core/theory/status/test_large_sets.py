"""Statuses stay fresh where the comparison of large dependency sets is cached."""

import json

import pytest

from orven_core.common import filesystem
from orven_core.theory.model.records import hash_json
from orven_core.theory.status import run_context
from orven_core.theory.storage.dependency_links import MAX_LISTED_PATHS
from orven_core.theory.storage.index_ranges import decode_indexes, encode_indexes
from support.theory import Sample, TheoryProject

MODULES = [f"shared_{index}" for index in range(MAX_LISTED_PATHS)]
FILES = {
    **{f"{module}.py": "LIMIT = 1\n" for module in MODULES},
    "pay.py": f"import {', '.join(MODULES)}\n\n\ndef refund():\n    return 1\n",
    "helpers.py": "LIMIT = 1\n",
    "test_cap.py": "import pay\n\n\ndef test_cap():\n    assert pay.refund()\n",
    "test_fee.py": "import helpers, pay\n\n\ndef test_fee():\n    assert pay.refund()\n",
}
TESTS = ("test_cap", "test_fee")


class LargeProject(TheoryProject):
    def record_passes(self):
        cases = "".join(f'<testcase classname="{name}" name="{name}"/>' for name in TESTS)
        (report_file := self.root.parent / "junit.xml").write_text(
            f"<testsuite>{cases}</testsuite>"
        )
        self("theory", "evidence", "--report", report_file)

    def list_changes(self):
        """Return for each of `TESTS` the changes that its claim's reason names."""
        claims = self.get_claims("statement")
        return [(claims[name]["reason"] or "").partition(" changed since")[0] for name in TESTS]


@pytest.fixture
def project(orven, monkeypatch):
    # Otherwise recent files are compared on every request, and the cache is never used.
    monkeypatch.setattr(filesystem, "FINE_TICK_NS", 0)
    project = LargeProject(orven.root, Sample(FILES, "refund", "test_cap")).write_sample_files()
    for name in TESTS:
        options = "--kind", "invariant", "--subject", "pay.py#refund", "--test", name
        project("theory", "propose", "--statement", name, *options)
    project.record_passes()
    return project


def test_each_edit_changes_only_the_sets_that_have_its_file(project):
    both = "helpers.py, shared_7.py"
    for path, text, expected_changes in (
        ("helpers.py", "LIMIT = 1  # A comment.\n", ["", ""]),
        ("helpers.py", "LIMIT = 22\n", ["", "helpers.py"]),
        ("shared_7.py", "LIMIT = 22\n", ["shared_7.py", both]),
        ("notes.md", "A new file.\n", ["shared_7.py", both]),
        ("helpers.py", FILES["helpers.py"], ["shared_7.py", "shared_7.py"]),
        ("shared_7.py", FILES["shared_7.py"], ["", ""]),
        ("conftest.py", "LIMIT = 1\n", ["./", "./"]),
    ):
        project.write(path, text)
        assert project.list_changes() == project.list_changes() == expected_changes, text


def test_earlier_set_counts_again_when_its_code_is_restored(project, monkeypatch):
    monkeypatch.setattr(run_context, "MAX_COMPARED_RUNS", 1)
    project.write("helpers.py", "LIMIT = 22\n")
    project.write("shared_7.py", "LIMIT = 22\n")
    project.record_passes()
    assert project.list_changes() == ["", ""]
    project.write("helpers.py", FILES["helpers.py"])
    assert project.list_changes()[1] in ("helpers.py", "shared_7.py")
    project.write("shared_7.py", FILES["shared_7.py"])
    assert project.list_changes() == ["", ""]


def test_set_whose_entries_do_not_match_its_id_gives_no_pass(project):
    files = project.list_store_files("log")
    (file,) = (file for file in files if "dependency_entries" in file.read_text())
    record = json.loads(file.read_bytes())
    record["dependency_sets"] = dict.fromkeys(record["dependency_sets"], (0,))
    (
        new_file := file.parents[1] / hash_json(record)[:2] / f"{hash_json(record)}.json"
    ).parent.mkdir(exist_ok=True)
    file.rename(new_file).write_text(json.dumps(record))
    assert {claim["stale_cause"] for claim in project.get_claims().values()} == {"untested"}


@pytest.mark.parametrize(
    ("indexes", "expected_ranges"),
    [([], []), ([4], [4]), ([0, 1, 2, 9, 4, 5], [[0, 2], 9, [4, 5]])],
)
def test_consecutive_indexes_are_stored_as_a_range(indexes, expected_ranges):
    assert encode_indexes(indexes) == expected_ranges
    assert list(decode_indexes(expected_ranges)) == indexes
