"""The `swap` commands."""

import os

import pytest

TRACEBACK = """\
Traceback (most recent call last):
  File "/srv/app/pay/refund.py", line 2, in <module>
    at somewhere (web/cart.js:1:20)
ValueError: lookup_rate failed
"""


def test_swap_add_lists_mentioned_symbols(orven):
    orven.write("pay/refund.py", "def refund():\n    return 1\ndef lookup_rate(): ...\n")
    orven.write("web/cart.js", "function total() { return 1 }\n")
    entry = orven("swap", "add", orven.write("trace.log", TRACEBACK))
    assert entry["symbols"] == [
        "pay/refund.py#refund",
        "web/cart.js#total",
        "pay/refund.py#lookup_rate",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_swap_add_decodes_text_with_byte_order_mark(orven, encoding):
    entry = orven("swap", "add", orven.write("log", "\ufeffcafé failed\n".encode(encoding)))
    assert orven("swap", "show", entry["id"])["text"] == "café failed\n"


def test_agent_cannot_drop_entry_that_person_added(orven, monkeypatch):
    entry_id = orven("swap", "add", orven.write("trace.log", TRACEBACK))["id"]
    monkeypatch.setenv("ORVEN_AGENT_ID", "agent:coder")
    orven("swap", "add", orven.root / "trace.log")
    assert orven.error("swap", "drop", entry_id)["code"] == "forbidden"
    own_id = orven("swap", "add", orven.write("own.log", "own"))["id"]
    assert orven.run("swap", "drop", own_id[:8]).out == f"Deleted {own_id}.\n"
    assert [entry["id"] for entry in orven("swap", "list")["entries"]] == [entry_id]


def test_write_never_overwrites_text_of_another_writer(orven):
    log_path = orven.write("trace.log", TRACEBACK)
    entry_id = orven("swap", "add", log_path)["id"]
    with orven.connect_mcp() as call_first, orven.connect_mcp() as call_second:
        call_first("orven_write_scratch", key="plan", text="shared")
        call_second("orven_write_scratch", key="plan", text="shared")
        renamed_key = call_second("orven_write_scratch", key="plan", text="draft").split()[-1][:-1]
        assert "replaces your note" in call_second("orven_write_scratch", key="plan", text="final")
        call_second("orven_write_scratch", key=renamed_key, text="reused key")
        call_first("orven_write_scratch", key="plan", text="shared")
        call_second("orven_write_scratch", key="plan", text="last")
        call_first("orven_write_scratch", key=entry_id, text="about the log")
    orven("swap", "add", log_path)
    ids = [entry["id"] for entry in orven("swap", "list")["entries"]]
    texts = {orven("swap", "show", entry_id)["text"] for entry_id in ids}
    assert texts == {TRACEBACK, "shared", "final", "reused key", "last", "about the log"}

    orven("swap", "drop", "plan")
    for key in [key for key in ids if key.startswith("plan~")][1:]:
        orven("swap", "drop", key)
    assert "only a prefix" in orven.error("swap", "drop", "plan")["message"]


def test_reset_deletes_only_expired_temporary_files_of_orven(orven):
    names = [".0123456789abcdef.tmp", ".draft.tmp", ".fedcba9876543210.tmp"]
    paths = [orven.write(f".orven/local/swap/{name}", "text") for name in names]
    for path in paths[:2]:
        os.utime(path, (0, 0))
    assert "Deleted 4 bytes" in orven.run("reset").out
    assert [path.exists() for path in paths] == [False, True, True]


def test_swap_add_reads_stdin(orven):
    assert orven.process("swap", "add", feed=TRACEBACK).status == 0
    (entry,) = orven("swap", "list")["entries"]
    assert orven.run("swap", "show", entry["id"]).out == TRACEBACK


def test_swap_show_finds_entry_by_id_prefix_until_dropped(orven):
    entry_id = orven("swap", "add", orven.write("trace.log", TRACEBACK))["id"]
    assert orven.run("swap", "show", entry_id[:5]).out == TRACEBACK
    orven("swap", "drop", entry_id)
    assert orven.error("swap", "show", entry_id)["code"] == "not-found"


def test_swap_show_filters_lines_by_pattern(orven):
    entry_id = orven("swap", "add", orven.write("trace.log", TRACEBACK))["id"]
    command = ("swap", "show", entry_id, "--grep")
    assert orven(*command, r"\w+Error")["text"] == "4: ValueError: lookup_rate failed"
    assert orven(*command, "^$")["text"] == ""
    assert orven.error(*command, "(")["code"] == "bad-pattern"


def test_swap_show_escapes_control_characters(orven):
    entry = orven("swap", "add", orven.write("log", "\x1b[2Jgone\rover\n"))
    assert orven.run("swap", "show", entry["id"]).out == "\\x1b[2Jgone\\rover\n"


def test_swap_add_rejects_invalid_file(orven):
    for file, error_code, cause in [
        (orven.write("big", b"x" * 50_000_001), "too-large", "50 MB"),
        (orven.write("core", b"\0\1"), "not-text", "core"),
        ("absent.log", "usage", "absent.log"),
    ]:
        error = orven.error("swap", "add", file)
        assert error["code"] == error_code
        assert cause in error["message"]
    assert orven("swap", "list")["entries"] == []


def test_swap_reads_format_1_entry_beside_corrupt_entry(orven):
    orven.write(
        ".orven/local/swap/64879f7d6b960a01909762d9.txt",
        '{"format": 1, "id": "plan", "kind": "note", "digest": "a b", "lines": 2, "tokens": 1,'
        ' "written": 1798890000.5, "session": "1-0"}\na\nb',
    )
    orven.write(".orven/local/swap/cut.txt", '{"format": 1, "id": "x\nprecious')
    orven("reset")
    assert orven("swap", "show", "plan")["text"] == "a\nb"
    assert [entry["kind"] for entry in orven("swap", "list")["entries"]] == ["note", "damaged"]
    assert orven("swap", "show", "cut")["text"].endswith("precious")
