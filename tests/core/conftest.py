import pytest

from support.theory import Sample, TheoryProject

REVIEW_SOURCE = """\
def refund(total, amount):
    remaining = total - amount
    return max(remaining, 0)


def fee(total):
    return round(total * 0.029 + 0.30, 2)
"""
REVIEW_TEST_SOURCE = """\
from pay import refund


def test_never_negative():
    assert refund(5, 9) == 0
"""
REVIEW_FILES = {
    "pay.py": REVIEW_SOURCE,
    "test_pay.py": REVIEW_TEST_SOURCE,
    ".gitignore": "__pycache__/\n.pytest_cache/\n",
}


@pytest.fixture
def theory_project(orven):
    """The payment sample in a git repository that has no commit."""
    return TheoryProject(orven.root).write_sample_files()


@pytest.fixture
def theory_project_without_git(project_without_git):
    """The payment sample outside any git repository."""
    return TheoryProject(project_without_git.root).write_sample_files()


@pytest.fixture
def review_project(orven):
    """Two independent functions and a test that pytest can run, committed on `main`."""
    project = TheoryProject(orven.root, Sample(REVIEW_FILES, "refund", "test_never_negative"))
    project.write_sample_files().commit("Start")
    return project
