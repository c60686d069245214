import pytest

from orven_gate.contracts import compile_patterns

PATTERNS = ["src/*.py", "docs", "./app/[id].ts", "app/[slug].ts", "lib/**", "!lib/x.py"]


@pytest.mark.parametrize(
    "path", ["src/a.py", "docs/a/b.md", "app/[slug].ts", "app/[id].ts", "lib/a/b"]
)
def test_patterns_match_from_project_root(path):
    assert compile_patterns(PATTERNS)(path)


@pytest.mark.parametrize("path", ["src/a/b.py", "a/src/a.py", "a/docs", "lib/x.py", "../docs/a"])
def test_patterns_reject_other_paths(path):
    assert not compile_patterns(PATTERNS)(path)
