"""Encodings, line endings and files that cannot be parsed."""

import os

import pytest

from support.sample_code import search_selectors, show_symbol


def test_body_is_exact_after_multibyte_characters(orven):
    orven.write("a.py", "# größe 🙂\ndef area(): return 1")
    assert show_symbol(orven, "area")["body"] == "def area(): return 1"


def test_positions_are_exact_in_crlf_file_with_bom(orven):
    functions = [f"def f{number}():\r\n    return {number}" for number in range(40)]
    orven.write("a.py", "\ufeff" + "\r\n\r\n".join(functions) + "\r\n")
    for number in (0, 39):
        symbol = show_symbol(orven, f"a.py#f{number}")
        assert (symbol["line"], symbol["end_line"]) == (3 * number + 1, 3 * number + 2)
        assert symbol["body"] == functions[number]


def test_unreadable_files_are_skipped_with_reason(orven):
    orven.write(".orven/config.json", '{"maxFileBytes": 1000}')
    orven.write("latin.py", b"# caf\xe9\ndef latin(): return 1\n")
    orven.write("wide.py", "def wide(): pass\n".encode("utf-16-le"))
    orven.write("huge.py", "def huge(): pass\n" * 100)
    orven.write("noise.py", ")))((( $$$ ???\n")
    orven.write("logo.png", b"\x89PNG\0\0")
    reasons = {file["path"]: file["reason"] for file in orven("status")["skipped"]}
    assert reasons.keys() == {"wide.py", "huge.py", "noise.py"}
    assert "maxFileBytes" in reasons["huge.py"]
    assert "syntax" in reasons["noise.py"]
    assert show_symbol(orven, "latin")["body"] == "def latin(): return 1"
    for selector, error_code, cause in [
        ("wide.py#wide", "not-found", "NUL"),
        ("huge.py", "not-text", "maxFileBytes"),
        ("logo.png", "not-text", "binary"),
    ]:
        error = orven.error("show", selector)
        assert error["code"] == error_code
        assert cause in error["message"]
    assert show_symbol(orven, "noise.py")["body"].startswith(")))")
    orven.write(".orven/config.json", "{}")
    assert show_symbol(orven, "huge")["body"].count("def huge") == 100


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_text_with_bom_has_same_symbols_and_fingerprints_as_utf8(orven, encoding):
    files = {
        "a.py": "# größe 🙂\r\ndef area():\r\n    return 'é'\r\ndef total(): return area()\r\n",
        "notes.txt": "größe\r\n",
    }
    for path, text in files.items():
        orven.write(path, text)
    for subject in ("area", *files):
        options = "--kind", "invariant", "--subject", subject, "--statement", "Is constant"
        orven("theory", "propose", *options, "--verify")
    expected_symbols = orven("show", "area", "a.py")
    for path, text in files.items():
        orven.write(path, f"\ufeff{text}".encode(encoding))
    assert orven("show", "area", "a.py") == expected_symbols
    assert "größe" in show_symbol(orven, "notes.txt")["body"]
    # The fingerprint of notes.txt, which no language parses, covers its raw bytes.
    claim_counts = orven("status")["claims"]
    assert (claim_counts["active"], claim_counts["stale"]) == (2, 1)
    assert search_selectors(orven, "area")[0] == "a.py#area"
    assert [edge["selector"] for edge in orven("graph", "callers", "area")["edges"]] == [
        "a.py#total"
    ]


def test_directory_is_read_if_its_case_on_disk_differs(orven, monkeypatch):
    orven.write("Src/a.py", "def area(): return 1")
    get_real_path = os.path.realpath
    # On Windows, `realpath` returns the case on disk, which may differ from that in git's index.
    monkeypatch.setattr(
        os.path,
        "realpath",
        lambda path, **options: get_real_path(path, **options).replace("Src", "src"),
    )
    monkeypatch.setattr(os.path, "normcase", lambda path: os.fspath(path).replace("Src", "src"))
    assert show_symbol(orven, "area")["path"] == "Src/a.py"
