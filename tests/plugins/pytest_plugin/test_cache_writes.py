"""Recognition of caches that are written by hand."""

import pytest

from orven_pytest.tracing.cache_writes import CacheAnalyzer
from orven_pytest.tracing.project_files import ProjectFiles
from orven_pytest.tracing.recording import Recording

CACHES = [
    "global value\nif value is None: value = compute()",
    "global value\nvalue = value or compute()",
    "if key not in table: table[key] = compute()",
    "if key not in default: default[key] = compute()",
    "if key in table: return table[key]\nresult = compute()\ntable[key] = result",
    "try: return table[key]\nexcept KeyError: pass\nreturn table.setdefault(key, compute())",
    "result = table.get(key)\nif result is None: table[key] = result = compute()",
    "if (result := table.get(key)) is None: table.set(key, compute())",
    "if not table: compute()",
    "if Table.instance is None: Table.instance = compute()",
    "if self.value is None: self.value = compute()",
    "if not hasattr(self, 'value'): self.value = compute()",
]
OTHER_CODE = [
    "if key is None: key = compute()",
    "table = {}\nif key not in table: table[key] = compute()",
    "if self.value is None: compute()\nself.value = 1",
    "if key: table[key] = compute()",
]


def find_unobserved_names(directory, body, first_lines):
    header = "def compute(): pass\ndef get(self, key, default={}):\n"
    (directory / "a.py").write_text(header + "".join(f" {line}\n" for line in body.splitlines()))
    recording = Recording(functions={("a.py", line) for line in first_lines})
    CacheAnalyzer(ProjectFiles(str(directory), ["a.py"])).add_cached_calls(recording)
    return {name for _, name in recording.unobserved_names}


@pytest.mark.parametrize("body", CACHES + OTHER_CODE)
def test_callee_is_unobserved_only_behind_cache(tmp_path, body):
    assert ("compute" in find_unobserved_names(tmp_path, body, [2])) == (body in CACHES)


def test_object_cache_that_was_filled_during_test_hides_nothing(tmp_path):
    body = "if self.value is None: self.value = compute()"
    assert find_unobserved_names(tmp_path, body, [1, 2]) == set()


@pytest.mark.parametrize(
    ("value", "first_lines", "shared_lines", "is_unobserved"),
    [
        ("{}", [1, 3, 4], [], False),
        ("{}", [1, 4], [], True),
        ("{}", [3, 4], [], True),
        ("{}", [1, 3, 4], [3], True),
        ("shared_table", [1, 3, 4], [], True),
    ],
    ids=["new", "old-object", "no-miss", "shared-object", "shared-container"],
)
def test_container_is_trusted_only_if_the_test_created_and_filled_it(
    tmp_path, value, first_lines, shared_lines, is_unobserved
):
    (tmp_path / "a.py").write_text(
        "def compute(): pass\nclass Table:\n"
        f" def __init__(self): self.table = {value}\n"
        " def get(self, key):\n  if key not in self.table: self.table[key] = compute()\n"
    )
    recording = Recording(functions={("a.py", line) for line in first_lines})
    analyzer = CacheAnalyzer(ProjectFiles(str(tmp_path), ["a.py"]))
    analyzer.add_cached_calls(recording, {("a.py", line) for line in shared_lines})
    assert bool(recording.unobserved_names) == is_unobserved
