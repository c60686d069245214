"""Which edits change the fingerprint of a symbol."""

import hashlib

import pytest

from orven_core.code.identity import fingerprints
from orven_core.code.identity.fingerprint_encoding import hash_tokens
from orven_core.code.identity.fingerprints import (
    Fingerprint,
    compute_fingerprint,
    compute_interface_fingerprint,
)
from orven_core.code.symbol_lookup import resolve_selector
from orven_testing import Scratch

SHOP_SOURCE = """\
class Cart(Base):
    limit: int = 3

    @traced
    def add(self, item, count=1):
        self.items[item] = count
        # Checked later.

    def clear(self):
        self.items = {}
"""


def compute_after_write(project, path, content, selector, fingerprint_function=compute_fingerprint):
    """Write `content` to `path`, and return the fingerprint of `selector`."""
    project.write(path, content)
    codebase = project.project().open_codebase()
    return fingerprint_function(codebase, resolve_selector(codebase, selector))


def is_change_detected(
    project, path, before, after, selector, fingerprint_function=compute_fingerprint
):
    old_fingerprint = compute_after_write(project, path, before, selector, fingerprint_function)
    new_fingerprint = compute_after_write(project, path, after, selector, fingerprint_function)
    return not old_fingerprint.matches(new_fingerprint)


def test_digest_hashes_length_prefixed_tokens():
    encoding = "2:2:1:a2:é:0:".encode()
    assert hash_tokens([["a", "é:"], []]) == hashlib.sha256(encoding).hexdigest()[:32]


def test_digest_distinguishes_token_boundaries():
    token_groups = [[["ab"]], [["a", "b"]], [["a"], ["b"]], [["1:a1:b"]], [["ab", ""]]]
    assert len(set(map(hash_tokens, token_groups))) == len(token_groups)


def test_digest_matches_pinned_value(project_without_git):
    # Stored claims contain digests, so the algorithm must not change.
    class_fingerprint = compute_after_write(project_without_git, "shop.py", SHOP_SOURCE, "Cart")
    assert class_fingerprint.plain == "7d348abb4979279be39de792c7423aa0"
    assert class_fingerprint.digest == "ee4181327ba1fd4e849c5ddc89f209c9"


def test_fingerprints_of_different_methods_match_by_text_hash():
    old_fingerprint = Fingerprint("old", "d1", "t1")
    assert old_fingerprint.matches(Fingerprint("new", "d2", "t1"))
    assert not old_fingerprint.matches(Fingerprint("new", "d2", "t2"))


@pytest.mark.parametrize("selector", ["a.py#Cart", "a.py", "a.unknown"])
def test_fingerprint_is_unchanged_by_crlf_with_bom(project_without_git, selector):
    path = selector.partition("#")[0]
    windows_source = "\ufeff" + SHOP_SOURCE.replace("\n", "\r\n")
    expected = compute_after_write(project_without_git, path, SHOP_SOURCE, selector)
    assert compute_after_write(project_without_git, path, windows_source, selector) == expected


@pytest.mark.parametrize(
    ("path", "before", "after", "expected"),
    [
        ("a.py", "x = 1", "# Why.\nx = (1)\n", False),
        ("a.py", "import a", "import b", True),
        ("a.unknown", "a b", "a  b", True),
        ("a.bin", b"\0\r\n\xff", b"\0\n\xff", True),
        ("a.bin", b"\xfe", b"\xff", True),
    ],
)
def test_file_fingerprint_detects_significant_change(
    project_without_git, path, before, after, expected
):
    assert is_change_detected(project_without_git, path, before, after, path) == expected


@pytest.mark.parametrize(
    ("selector", "old_text", "new_text", "changes_symbol", "changes_interface"),
    [
        ("Cart.add", "= count", "+= count", True, False),
        ("Cart.add", "count=1", "count=2", True, True),
        ("Cart.add", "@traced", "@cached", True, True),
        ("Cart.add", "item, count=1", "\n item,\n count = 1,\n", False, False),
        ("Cart.add", "{}", "[]", False, False),
        ("Cart", "= count", "+= count", True, False),
        ("Cart", "# Checked later.", "", False, False),
        ("Cart", "int", "str", True, True),
        ("Cart", "Base", "Other", True, True),
        ("Cart", "clear", "empty", True, True),
        ("shop.py", "{}", "[]", True, False),
        ("shop.py", "clear(self", "clear(self, all", True, True),
    ],
)
def test_interface_fingerprint_ignores_bodies(
    project_without_git, selector, old_text, new_text, changes_symbol, changes_interface
):
    edited_source = SHOP_SOURCE.replace(old_text, new_text)
    arguments = (project_without_git, "shop.py", SHOP_SOURCE, edited_source, selector)
    assert is_change_detected(*arguments) == changes_symbol
    assert is_change_detected(*arguments, compute_interface_fingerprint) == changes_interface


def test_workers_compute_same_features_as_single_process(tmp_path, monkeypatch):
    def compute_features(directory_name):
        project = Scratch(tmp_path / directory_name)
        for number in range(4):
            project.write(f"shop{number}.py", f"{SHOP_SOURCE}\nNUMBER = {number}\n")
        codebase = project.project().open_codebase()
        files = list(map(codebase.get_file, codebase.list_source_paths()))
        symbols = [
            symbol for file in files for symbol in (file.file_symbol, *file.symbols.values())
        ]
        return fingerprints.compute_features(codebase, symbols)

    expected = compute_features("serial")
    monkeypatch.setattr(fingerprints, "MIN_FILES_FOR_WORKERS", 2)
    monkeypatch.setattr("orven_core.code.identity.worker_pool.count_usable_cores", lambda: 2)
    monkeypatch.delattr(fingerprints, "_extract_features")
    assert compute_features("parallel") == expected
