"""File contents that are common in real projects and rare in small samples."""

import pytest

from support.sample_code import read_database_bytes, search_selectors, show_symbol
from support.verified_claims import add_verified_claim


def test_signature_is_found_below_many_decorators(orven):
    orven.write("cli.py", "@option('--name', help='What it does.')\n" * 99 + "def main(a): pass\n")
    assert show_symbol(orven, "main")["signature"] == "def main(a)"


def test_lone_carriage_return_ends_line(orven):
    orven.write("old.py", "# about\rdef a():\r    return 1\rdef b():\r    return a()\r")
    symbol = show_symbol(orven, "b")
    assert (symbol["line"], symbol["end_line"]) == (4, 5)
    assert symbol["body"] == "def b():\n    return a()"


def test_secret_manifest_is_indexed_without_values(orven):
    header = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n"
    orven.write("db.yaml", header + "stringData: {passphrase: zebraquilt}\n")
    assert search_selectors(orven, "passphrase") == ["db.yaml#Secret.db"]
    assert search_selectors(orven, "zebraquilt") == []
    assert b"zebraq" not in read_database_bytes(orven, "*")


def test_wildcard_import_respects_dunder_all(orven):
    orven.write("first.py", "def step(): pass\n")
    orven.write("second.py", "__all__ = [\n  'run',  # why\n]\ndef run(): pass\ndef step(): pass\n")
    orven.write("use.py", "from first import *\nfrom second import *\ndef go(): run(); step()\n")
    edges = orven("graph", "callees", "go")["edges"]
    assert {edge["selector"] for edge in edges} == {"second.py#run", "first.py#step"}


def test_declaration_files_form_no_import_cycle(orven):
    orven.write("a.d.ts", "import { B } from './b'\nexport type A = B[]\n")
    orven.write("b.d.ts", "import { A } from './a'\nexport type B = A[]\n")
    assert "cycle" not in {item["kind"] for item in orven("graph", "architecture")["items"]}


@pytest.mark.parametrize(
    ("class_body", "expected_status"),
    [
        ("private\ndef pay; end", "stale"),
        ("def pay; end\nprivate :other, :pay", "stale"),
        ("private\ndef other; end\npublic\ndef pay; end", "active"),
        ("def pay; end\nprivate\ndef other; end", "active"),
    ],
)
def test_ruby_visibility_statement_affects_claim_status(orven, class_body, expected_status):
    orven.write("till.rb", "class Till\ndef pay; end\nend\n")
    add_verified_claim(orven, "pay", kind="intent", statement="Anyone may pay.")
    orven.write("till.rb", f"class Till\n{class_body}\nend\n")
    assert show_symbol(orven, "pay")["claims"][0]["status"] == expected_status


def test_changed_iota_position_makes_claim_stale(orven):
    orven.write("a.go", "package a\nconst (\n\tLow = iota\n\tHigh\n)\n")
    add_verified_claim(orven, "High", statement="It is stored as 1.")
    orven.edit("a.go", "\tHigh", "\tMiddle\n\tHigh")
    assert show_symbol(orven, "High")["claims"][0]["status"] == "stale"


def test_uppercase_extension_is_recognized(orven):
    orven.write("TOOL.PY", "def run(): pass\n")
    assert show_symbol(orven, "run")["selector"] == "TOOL.PY#run"
