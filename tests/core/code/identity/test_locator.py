"""Locating a subject after a refactoring.

Each subject is described in one project and located in another, so that no cache is shared.
"""

import json
import textwrap

import pytest

from orven_core.code.identity.locator import describe_subjects, locate_subjects
from orven_core.code.identity.subjects import Subject
from orven_core.code.symbol_lookup import resolve_selector
from orven_testing import Scratch
from support.verified_claims import add_verified_claim

TOTAL = """\
def total(order, region):
    net = sum(line.price * line.quantity for line in order.lines)
    if region in EXEMPT_REGIONS:
        return round(net, 2)
    return round(net * (1 + tax_rate(region)), 2)
"""
EDITED_TOTAL = TOTAL.replace("round(net, 2)", "net - order.discount")
SEND = """\
def send(message, retries=3):
    for attempt in range(retries):
        with suppress(ConnectionError):
            return mailer.deliver(message.recipient, message.text)
"""
GO_METHOD = "package a\n\nfunc (c *Cart) Total(rate int) int {\n\treturn sum(c.lines) * rate\n}\n"
CPP_METHOD = "int Cart::total(int rate) {\n  return sum(lines, first) * rate;\n}\n"
CLOSE = "def close(self):\n    pass\n"
CACHE_CLASS = """\
class Cache:
    def load(self, key):
        return self.entries.get(key, self.default)
    def save(self, key, value):
        self.entries[key] = value
    def invalidate(self, key):
        if key in self.entries:
            del self.entries[key]
"""
REWRITTEN_CLASS = """\
class RemoteStore:
    def load(self, key):
        response = self.client.fetch(self.prefix + key, timeout=TIMEOUT)
        return decode(response.body) if response.ok else None
    def save(self, key, value, expiry=None):
        self.client.upload(self.prefix + key, encode(value), expiry or DEFAULT_EXPIRY)
    def invalidate(self, key):
        with self.lock:
            self.client.remove(self.prefix + key)
"""


def rename_function(name, source=TOTAL):
    return f"def {name}({source.partition('(')[2]}"


def format_class(name, *members):
    return f"class {name}:\n" + textwrap.indent("\n".join(members), "    ")


def prepare_lookup(directory, files_before, selector, files_after):
    """Return the subject `selector` of `files_before`, and the codebase of `files_after`.

    The subject is serialized and read back, as it is in the store.
    """
    codebases = []
    for name, files in (("before", files_before), ("after", files_after)):
        project = Scratch(directory / name)
        for path, source in files.items():
            project.write(path, source)
        codebases.append(project.project().open_codebase())
    old_codebase, new_codebase = codebases
    (subject,) = describe_subjects(old_codebase, [resolve_selector(old_codebase, selector)])
    stored_subject = Subject.from_json(json.loads(json.dumps(subject.to_json(), sort_keys=True)))
    assert stored_subject == subject
    return stored_subject, new_codebase


DUPLICATE_FUNCTIONS = {"a.py": "".join(rename_function(f"total{number}") for number in range(40))}
MODEL_FILES = {
    f"app{number}/models.py": format_class(f"Model{number}", CLOSE, rename_function("size"))
    for number in range(14)
}
LARGE_MODULE = "".join(
    f"def f{number}(x):\n    return x.field{number} + {number}\n" for number in range(700)
)
# Files before, selector, files after, expected selector, and whether the code is unchanged.
LOCATED_CASES = {
    "renamed": (
        {"a.py": TOTAL + SEND},
        "total",
        {"a.py": rename_function("due") + SEND},
        "a.py#due",
        True,
    ),
    "moved": ({"a.py": TOTAL}, "total", {"b/c.py": TOTAL}, "b/c.py#total", True),
    "a file edited after it was copied": (
        {"a.txt": TOTAL},
        "a.txt",
        {"a.txt": SEND, "old/a.txt": TOTAL},
        "a.txt",
        False,
    ),
    "moved and renamed": (
        {"a.py": TOTAL},
        "total",
        {"b.py": rename_function("due")},
        "b.py#due",
        True,
    ),
    "edited": ({"a.py": TOTAL}, "total", {"a.py": EDITED_TOTAL}, "a.py#total", False),
    "moved, renamed and edited": (
        {"a.py": TOTAL},
        "total",
        {"b.py": rename_function("due", EDITED_TOTAL)},
        "b.py#due",
        False,
    ),
    "made a method": (
        {"a.py": TOTAL},
        "total",
        {"a.py": format_class("A", TOTAL)},
        "a.py#A.total",
        True,
    ),
    "copied": ({"a.py": TOTAL}, "total", {"a.py": TOTAL, "b.py": TOTAL}, "a.py#total", True),
    "edited after it was copied": (
        {"a.py": TOTAL},
        "total",
        {"a.py": "def total(*given):\n    return due(*given)", "b.py": rename_function("due")},
        "a.py#total",
        False,
    ),
    "edited beside a copy in its file": (
        {"a.py": TOTAL + SEND},
        "total",
        {"a.py": rename_function("old_total") + rename_function("total", SEND) + SEND},
        "a.py#total",
        False,
    ),
    "swapped names with a similar function": (
        {"a.py": TOTAL + rename_function("due", EDITED_TOTAL)},
        "total",
        {"a.py": rename_function("due") + EDITED_TOTAL},
        "a.py#due",
        True,
    ),
    "swapped names": (
        {"a.py": TOTAL + SEND},
        "total",
        {"a.py": rename_function("send") + rename_function("total", SEND)},
        "a.py#send",
        True,
    ),
    "class renamed, with a trivial member": (
        {"a.py": format_class("A", TOTAL, CLOSE) + format_class("B", SEND, CLOSE)},
        "A.close",
        {"a.py": format_class("C", TOTAL, CLOSE) + format_class("B", SEND, CLOSE)},
        "a.py#C.close",
        True,
    ),
    "class renamed, with only a trivial member": (
        {"a.py": format_class("A", CLOSE)},
        "A.close",
        {"a.py": format_class("B", CLOSE)},
        "a.py#B.close",
        True,
    ),
    "class renamed, with its members edited": (
        {"a.py": CACHE_CLASS},
        "Cache",
        {"a.py": REWRITTEN_CLASS},
        "a.py#RemoteStore",
        False,
    ),
    "edited in a class that is renamed": (
        {"a.py": CACHE_CLASS},
        "Cache.load",
        {"a.py": REWRITTEN_CLASS},
        "a.py#RemoteStore.load",
        False,
    ),
    "given a similar name, and edited": (
        {"a.py": CACHE_CLASS},
        "Cache.invalidate",
        {"a.py": REWRITTEN_CLASS.replace("RemoteStore", "Cache").replace("idate", "idate_key")},
        "a.py#Cache.invalidate_key",
        False,
    ),
    "renamed and edited in a class that moved": (
        {"a.py": CACHE_CLASS},
        "Cache.invalidate",
        {"b.py": REWRITTEN_CLASS.replace("RemoteStore", "Cache").replace("inval", "_inval")},
        "b.py#Cache._invalidate",
        False,
    ),
    "edited while its duplicate is renamed": (
        {"a.py": TOTAL + rename_function("due")},
        "total",
        {"a.py": EDITED_TOTAL + rename_function("total_due")},
        "a.py#total",
        False,
    ),
    "pulled up with its duplicate": (
        {"a.py": format_class("A", TOTAL, SEND) + format_class("B", TOTAL, CLOSE)},
        "A.total",
        {"a.py": format_class("Base", TOTAL) + format_class("A", SEND) + format_class("B", CLOSE)},
        "a.py#Base.total",
        True,
    ),
    "directory renamed, among many duplicates": (
        MODEL_FILES,
        "Model3.close",
        {path.replace("app3", "shop"): text for path, text in MODEL_FILES.items()},
        "shop/models.py#Model3.close",
        True,
    ),
    "directory renamed, with its duplicate": (
        {"x/a.py": TOTAL, "x/b.py": TOTAL},
        "x/b.py#total",
        {"y/a.py": TOTAL, "y/b.py": TOTAL},
        "y/b.py#total",
        True,
    ),
    "renamed in a huge file": (
        {"a.py": LARGE_MODULE},
        "f500",
        {"a.py": LARGE_MODULE.replace("f500(", "g(")},
        "a.py#g",
        True,
    ),
    "a file moved": ({"a.txt": TOTAL}, "a.txt", {"b/c.txt": TOTAL}, "b/c.txt", True),
    "a file moved and edited": ({"a.py": TOTAL}, "a.py", {"b/a.py": EDITED_TOTAL}, "b/a.py", False),
    "a file's extension changed": ({"a.txt": TOTAL}, "a.txt", {"a.text": TOTAL}, "a.text", True),
    "its Go receiver renamed": (
        {"a.go": GO_METHOD},
        "Cart.Total",
        {"a.go": GO_METHOD.replace("Cart", "Basket")},
        "a.go#Basket.Total",
        True,
    ),
    "its C++ class renamed": (
        {"a.cpp": CPP_METHOD},
        "Cart.total",
        {"a.cpp": CPP_METHOD.replace("Cart", "Basket")},
        "a.cpp#Basket.total",
        True,
    ),
    "a receiver changed in a file": (
        {"a.go": GO_METHOD},
        "a.go",
        {"a.go": GO_METHOD.replace("Cart", "Basket")},
        "a.go",
        False,
    ),
    "a path with a #": ({"c#/a.py": TOTAL}, "total", {"c#/b.py": TOTAL}, "c#/b.py#total", True),
}
# Files before, selector and files after.
MISSING_CASES = {
    "deleted": ({"a.py": TOTAL + SEND}, "total", {"a.py": SEND}),
    "replaced": ({"a.py": TOTAL}, "total", {"a.py": SEND}),
    "an unrelated function with the same name": (
        {"a.py": TOTAL},
        "total",
        {"b.py": rename_function("total", SEND)},
    ),
    "a duplicate beside it": (
        {"a.py": TOTAL + rename_function("due")},
        "total",
        {"a.py": rename_function("due")},
    ),
    "a duplicate elsewhere": (
        {"a.py": TOTAL, "b.py": rename_function("due")},
        "total",
        {"b.py": rename_function("due")},
    ),
    "a similar function elsewhere": (
        {"a.py": TOTAL, "b.py": EDITED_TOTAL},
        "a.py#total",
        {"b.py": EDITED_TOTAL},
    ),
    "its duplicate renamed": (
        {"a.py": TOTAL + rename_function("due")},
        "total",
        {"a.py": rename_function("owed")},
    ),
    "its duplicate moved": (
        {"a.py": TOTAL, "b.py": rename_function("due")},
        "total",
        {"c.py": rename_function("due")},
    ),
    "a similar function renamed": (
        {"a.py": TOTAL + rename_function("due", EDITED_TOTAL)},
        "total",
        {"a.py": rename_function("owed", EDITED_TOTAL)},
    ),
    "more duplicates than are listed": (
        DUPLICATE_FUNCTIONS,
        "total7",
        {"a.py": DUPLICATE_FUNCTIONS["a.py"].replace(rename_function("total7"), "")},
    ),
    "deleted from one of many similar classes": (
        MODEL_FILES,
        "Model3.size",
        MODEL_FILES | {"app3/models.py": format_class("Model3", CLOSE)},
    ),
    "inlined into its caller": (
        {"a.py": TOTAL, "b.py": "def total_due(order):\n    return total(order, HOME)\n"},
        "total",
        {
            "b.py": rename_function(
                "total_due", TOTAL.replace(", region", "").replace("region", "HOME")
            )
        },
    ),
    "a stub with the same name in a replacement class": (
        {"a.py": format_class("A", TOTAL, CLOSE)},
        "A.close",
        {"a.py": format_class("B", CLOSE)},
    ),
    "a class replaced by one with other members": (
        {"a.py": CACHE_CLASS},
        "Cache",
        {"a.py": format_class("Mailer", SEND, CLOSE)},
    ),
    "a class deleted beside one with a similar name": (
        {"a.py": CACHE_CLASS + REWRITTEN_CLASS.replace("RemoteStore", "RemoteCache")},
        "Cache.invalidate",
        {"a.py": REWRITTEN_CLASS.replace("RemoteStore", "RemoteCache")},
    ),
    "an empty file with the same name": (
        {"a/__init__.py": ""},
        "a/__init__.py",
        {"b/__init__.py": ""},
    ),
    "two equal candidates": ({"a.py": TOTAL}, "total", {"b.py": TOTAL, "c.py": TOTAL}),
    "too trivial to identify": ({"a.py": CLOSE}, "close", {"a.py": rename_function("open", CLOSE)}),
    "a trivial method with the same name in a new class": (
        {"a.py": format_class("A", TOTAL, CLOSE)},
        "A.close",
        {"a.py": format_class("A", TOTAL), "b.py": format_class("B", SEND, CLOSE)},
    ),
}


@pytest.mark.parametrize("case_name", LOCATED_CASES)
def test_locate_follows_refactored_subject(tmp_path, case_name):
    *refactoring, expected_selector, expected_unchanged = LOCATED_CASES[case_name]
    subject, codebase = prepare_lookup(tmp_path, *refactoring)
    (match,) = locate_subjects(codebase, [subject])
    assert match.symbol is not None
    assert (match.symbol.selector, match.unchanged) == (expected_selector, expected_unchanged)
    assert locate_subjects(codebase, [subject, subject]) == [match, match]


@pytest.mark.parametrize("case_name", MISSING_CASES)
def test_locate_reports_missing_subject(tmp_path, case_name):
    subject, codebase = prepare_lookup(tmp_path, *MISSING_CASES[case_name])
    (match,) = locate_subjects(codebase, [subject])
    assert (match.symbol, match.unchanged) == (None, False)


def test_locate_lists_ambiguous_candidates(tmp_path):
    subject, codebase = prepare_lookup(tmp_path, *MISSING_CASES["two equal candidates"])
    assert locate_subjects(codebase, [subject])[0].candidates == ("b.py#total", "c.py#total")


def test_locate_without_search_checks_only_original_file(tmp_path):
    subject, codebase = prepare_lookup(tmp_path, *LOCATED_CASES["moved"][:3])
    assert locate_subjects(codebase, [subject], search=False)[0].symbol is None


def test_fresh_clone_follows_sequence_of_small_changes(orven, tmp_path):
    orven.write("step0.py", rename_function("total0"))
    add_verified_claim(orven, "total0", kind="intent", statement="Adds tax.")
    text = TOTAL
    for step, word in enumerate(["order", "net", "line", "region", "round", "sum"], 1):
        text = text.replace(word, word[::-1])
        (orven.root / f"step{step - 1}.py").unlink()
        orven.write(f"step{step}.py", rename_function(f"total{step}", text))
        orven("theory", "verify")
    orven.commit()
    orven.git("clone", "-q", ".", str(tmp_path / "clone"))
    (claim,) = orven.at(tmp_path / "clone")("theory", "recall")["claims"]
    assert (claim["subjects"][0]["selector"], claim["status"]) == ("step6.py#total6", "stale")


@pytest.mark.parametrize(
    "invalid_fields",
    [
        {"sketch": "?"},
        {"weight": "1"},
        {"quorum": 10**9},
        {"lookalikes": {"a": None}},
        {"fingerprint": 1},
    ],
)
def test_subject_deserialization_rejects_invalid_field(tmp_path, invalid_fields):
    subject, _ = prepare_lookup(tmp_path, *LOCATED_CASES["moved"][:3])
    with pytest.raises(ValueError, match="malformed"):
        Subject.from_json(subject.to_json() | invalid_fields)


def test_subject_is_missing_after_unstaged_deletion(orven):
    orven.write("limits.csv", "rate,5\n")
    add_verified_claim(orven, "limits.csv", kind="decision", statement="Five is enough.")
    orven.commit()
    (orven.root / "limits.csv").unlink()
    (claim,) = orven("theory", "recall")["claims"]
    assert (claim["status"], claim["subjects"][0]["selector"]) == ("stale", None)
