"""Changes that break a traced test without touching a function that ran or a file that it read."""

from support.pytest_project import PytestRepository

SOURCE = """\
import os
from pathlib import Path


def has_override():
    try:
        import local_settings
    except ImportError:
        return Path("override.txt").exists() or not os.path.isfile("marker.txt")
    return True


def get_fee():
    return 1


def unused(amount):
    return "unused"
"""
TESTS = """\
import os
from pathlib import Path

import fees


def test_override():
    assert not fees.has_override()


def test_fee():
    Path("output.txt").write_text(str(os.getpid()))
    assert Path("output.txt").exists() and fees.get_fee() and not os.environ.get("BREAK_FEE")
"""
FILES = {"src/fees.py": SOURCE, "test_fees.py": TESTS, "marker.txt": ""}
# A path, its new content or None to delete it, and the claims that must become stale.
EDITS = [
    ("src/local_settings.py", "", {"override", "both"}),
    ("override.txt", "", {"override", "both"}),
    ("marker.txt", None, {"override", "both"}),
    ("src/fees.py", SOURCE.replace("amount", "amount: Undefined"), {"override", "fee", "both"}),
    ("src/fees.py", SOURCE + "      pass\n", {"override", "fee", "both"}),
    ("src/fees.py", SOURCE.replace("amount", "amount: int"), set()),
    ("src/other.py", "", set()),
]


def list_inactive_claims(project):
    return {text for text, claim in project.list_claims().items() if claim["status"] != "active"}


def test_claim_is_not_active_while_its_test_would_fail(tmp_path, monkeypatch):
    project = PytestRepository(tmp_path / "project")
    for path, content in FILES.items():
        project.write(path, content)
    claims = {"override": ("has_override", "test_override"), "fee": ("get_fee", "test_fee")}
    project.propose_claims(claims)
    options = [f"--subject={subject}" for subject, _ in claims.values()]
    options += [f"--test={test}" for _, test in claims.values()]
    project("theory", "propose", "--kind=invariant", "--statement=both", *options)
    project.run_pytest("--orven")
    assert list_inactive_claims(project) == set()

    for path, content, expected_claims in EDITS:
        file = project.write(path, content or "")
        if content is None:
            file.unlink()
        assert list_inactive_claims(project) == expected_claims, (path, content)
        project.write(path, FILES[path]) if path in FILES else file.unlink()

    project.commit()
    # This run is not traced, since the passes are current.
    monkeypatch.setenv("BREAK_FEE", "1")
    project.run_pytest("--orven", exit_code=1)
    project("theory", "publish")
    project.git("clone", "-q", ".", str(tmp_path / "clone"))
    for checkout in (project, project.at(tmp_path / "clone")):
        checkout.edit("src/fees.py", '"unused"', '"other"')
        claims = checkout("theory", "recall")["claims"]
        causes = {claim["statement"]: claim["stale_cause"] for claim in claims}
        assert causes == {"override": None, "fee": "failing", "both": "failing"}
