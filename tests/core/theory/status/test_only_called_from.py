"""The condition `only-called-from`, and with it the caching of callers."""

import json

import pytest

from orven_core import Workspace
from support.theory import Sample, TheoryProject

SUBJECT = "billing/ledger.py#Ledger.post_entry"
LEDGER_SOURCE = """\
class Ledger:
    def post_entry(self, depth=0):
        return depth and self.post_entry(depth - 1)

class Diary:
    def post_entry(self): ...
"""
CALLER_SOURCE = "from billing.ledger import Ledger\n\ndef pay():\n    Ledger().post_entry()\n"
FILES = {
    "billing/__init__.py": "",
    "billing/ledger.py": LEDGER_SOURCE,
    "api/payments.py": CALLER_SOURCE,
    "web/factory.py": "from billing.ledger import *\n\ndef open_book():\n    return Diary()\n",
    "web/notes.py": "from web.factory import open_book\n\nopen_book().post_entry()\n",
    ".orven/config.json": json.dumps({"maxFileBytes": 500}),
}
UNRESOLVED_CALL = "def close(book):\n    book.post_entry()\n"
STEPS = [
    ("jobs/nightly.py", CALLER_SOURCE, "changed", "called from jobs/nightly.py#pay"),
    ("jobs/nightly.py", UNRESOLVED_CALL, "unknown", "may be called from jobs/nightly.py#close"),
    ("jobs/nightly.py", "def broken(:\n    post_entry(\n", "unknown", "jobs/nightly.py"),
    ("jobs/nightly.py", CALLER_SOURCE + "#" * 500, "unknown", "jobs/nightly.py may call"),
    ("jobs/nightly.py", "def broken(:\n    post_entries(\n", None, ""),
    # The caller's own file is unchanged, but its receiver now has the subject's type.
    ("web/factory.py", FILES["web/factory.py"].replace("Diary", "Ledger"), "changed", "notes.py:3"),
    ("web/factory.py", None, "unknown", "may be called from web/notes.py"),
    ("api/v2/refunds.py", CALLER_SOURCE + UNRESOLVED_CALL, None, ""),
    ("tests/test_ledger.py", CALLER_SOURCE, None, ""),
    ("web/page.html", "{{ ledger.post_entry() }}", None, ""),
]


@pytest.fixture
def project(orven):
    return TheoryProject(orven.root, Sample(FILES, SUBJECT, "")).write_sample_files()


def test_status_follows_each_edit_and_its_revert(project):
    claim_id = project.propose_claim("--check", "only-called-from:api/**")
    for path, source, expected_cause, expected_reason in STEPS:
        for content, cause in ((source, expected_cause), (FILES.get(path), None)):
            if content is None:
                (project.root / path).unlink()
            else:
                project.write(path, content)
            claim = project.get_claim(claim_id)
            assert claim["stale_cause"] == cause, (path, content, claim["reason"])
            assert not cause or expected_reason in claim["reason"]


def test_new_file_that_an_import_names_is_noticed(project):
    project.write("libs/books/__init__.py", "from billing.ledger import Ledger\n")
    project.write("jobs/nightly.py", CALLER_SOURCE.replace("billing.ledger", "books"))
    claim_id = project.propose_claim("--check", "only-called-from:api/**")
    assert "is called from jobs/nightly.py#pay" in project.get_reason(claim_id)
    project.write("vendor/books/__init__.py", "")  # With two such packages, neither is imported.
    assert "is called from" not in project.get_reason(claim_id)


def test_argument_is_glob_directory_or_file(project):
    expected = {
        "api": "active",
        "./api/": "active",
        "api/payments.py": "active",
        "**/pay*.py": "active",
        "ap": "proposed",
    }
    for glob in expected:
        project.propose_claim("--check", f"only-called-from:{glob}", statement=glob)
    assert {
        key: item["status"] for key, item in project.get_claims("statement").items()
    } == expected
    error = project.error(*project.build_proposal("--check", "only-called-from"))
    assert error["code"] == "invalid-argument"


def test_revision_is_checked_against_its_own_files(project):
    project.propose_claim("--check", "only-called-from:api/**")
    expected = {project.commit(): None}
    for source, cause in ((CALLER_SOURCE, "changed"), (CALLER_SOURCE + "#" * 500, "unknown")):
        project.write("jobs/nightly.py", source)
        expected[project.commit()] = cause
    project.write("jobs/nightly.py", "")
    with Workspace.find(project.root) as workspace:
        assert workspace.claims()[0].status == "active"
        causes = {commit: workspace.at(commit).claims()[0].stale_cause for commit in expected}
    assert causes == expected
