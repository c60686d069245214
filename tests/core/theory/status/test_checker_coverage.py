"""The edits that `dependencies`, `no-import`, `lacks` and `signature` must notice or ignore."""

import gzip
import json

from support.claim_edits import apply_edits
from support.verified_claims import add_verified_claim

LIMITS = """\
class Base:
    rate = 1
class Limits(Base):
    size = 2
    def __init__(self):
        self.count = 3
    def check(self, n):
        return n < self.size * self.rate * self.count
    def log(self):
        print(4)
"""
JAVA_FIELDS = (
    "class A {\n int max = 1;\n int min;\n A() { min = 2; }\n int f() { return max - min; }\n}\n"
)
IMPORTER = "from secrets import choice\nimport os\ndef f(x):\n    return choice(x)\n"
NEW_METHOD = "    # A comment.\n    def other(self):\n        pass\n    def log"

# The subject, the text of its file, a substring, its replacement, and the condition.
NOTICED_EDITS = [
    ("d1.py#Limits.check", LIMITS, "1", "9", "dependencies"),
    ("d2.py#Limits.check", LIMITS, "2", "9", "dependencies"),
    ("d3.py#Limits.check", LIMITS, "3", "9", "dependencies"),
    ("d4.py#f", IMPORTER, "secrets", "random", "dependencies"),
    ("d5.py#g", IMPORTER + "def g():\n    f(1)\n", "secrets", "random", "dependencies"),
    ("d6/A.java#A.f", JAVA_FIELDS, "1", "9", "dependencies"),
    ("d7/A.java#A.f", JAVA_FIELDS, "2", "9", "dependencies"),
    ("d8.ts#A.f", "class A { n = 1; f() { return this.n; } }\n", "1", "9", "dependencies"),
    (
        "d9.rs#A.f",
        "struct A { n: u8 }\nimpl A { fn f(&self) { self.n; } }\n",
        "u8",
        "i8",
        "dependencies",
    ),
    ("i1.js", "import x from 'os';\n", "'os'", "'node:fs/promises'", "no-import:fs"),
    ("i2.js", "require('os');\n", "'os'", "'fs'", "no-import:node:fs"),
    ("i3.ts", "import x from 'os';\n", "'os'", "'npm:lodash@4'", "no-import:lodash"),
    ("i4.py", "import importlib\nimportlib.import_module('os')\n", "os", "ssl", "no-import:ssl"),
    ("i5.py", "import os\nos.getcwd()\n", "getcwd", "path.join", "no-import:os.path"),
    ("I6.java", "class I { void f() { a.b.C.g(); } }\n", "a.b", "java.sql", "no-import:java.sql"),
    (
        "I7.java",
        "import java.util.*;\nclass J { Set s; }\n",
        "Set",
        "Date",
        "no-import:java.util.Date",
    ),
    ("i8.rs", "fn f() { std::io::stdin(); }\n", "io", "fs", "no-import:std::fs"),
    ("i9.php", "<?php new \\A\\Client();\n", "\\A", "\\Guzzle", "no-import:Guzzle"),
    ("s1.py#f", "def f(a, b):\n    return lookup(a, b, limit)\n", "f(", "g(", "signature"),
]
IGNORED_EDITS = [
    ("e1.py#Limits.check", LIMITS, "4", "9", "dependencies"),
    ("e2.py#Limits.check", LIMITS, "    def log", NEW_METHOD, "dependencies"),
    ("e3.py#f", IMPORTER, "import os", "import sys", "dependencies"),
    ("j1.py", "def f(x):\n    x.append(1)\n", "x", "requests", "no-import:requests"),
    ("J2.java", "class K { void f(L x) { x.g(); } }\n", "x", "sql", "no-import:sql"),
]


def test_checkers_notice_exactly_the_relevant_edits(orven):
    claims = apply_edits(orven, NOTICED_EDITS + IGNORED_EDITS)
    expected = {case[0]: "changed" for case in NOTICED_EDITS}
    expected |= {case[0]: None for case in IGNORED_EDITS}
    assert {subject: claim["stale_cause"] for subject, claim in claims.items()} == expected


def test_baseline_with_declarations_requires_format_2(orven):
    orven.write("a.py", IMPORTER)
    for condition in ("signature", "dependencies"):
        add_verified_claim(orven, "a.py#f", "--check", condition)
    files = orven.root.glob(".orven/theory/records/*/*.json")
    records = [json.loads(file.read_bytes()) for file in files]
    formats = {record["conditions"][0]: record["format"] for record in records}
    assert formats == {"signature": 1, "dependencies": 2}


def test_reason_says_that_only_annotations_changed(orven):
    case = ("a.py#f", "def f(n: int):\n    return n\n", "int", "float", "unchanged")
    (claim,) = apply_edits(orven, [case]).values()
    assert claim["reason"] == "only type annotations changed in a.py#f"


def test_change_of_annotations_does_not_hide_changed_callee(orven):
    text = "def f(n: int):\n    return g(n)\ndef g(n):\n    return n + 1\n"
    (claim,) = apply_edits(orven, [("a.py#f", text, "int", "float", "dependencies")]).values()
    assert claim["reason"] == "only type annotations changed in a.py#f"
    orven.edit("a.py", "1", "2")
    assert orven("theory", "recall")["claims"][0]["reason"] == "what it calls changed: a.py#g"


def test_import_of_other_code_is_a_change_and_a_moved_import_is_not(orven):
    orven.write("strict.py", "def validate(x):\n    assert x\n")
    orven.write("lax.py", "def validate(x):\n    pass\n")
    text = "from strict import validate\ndef f(x):\n    validate(x)\n"
    (claim,) = apply_edits(orven, [("a.py#f", text, "strict", "lax", "unchanged")]).values()
    assert claim["stale_cause"] == "changed"
    (orven.root / "strict.py").rename(orven.root / "rules.py")
    orven.write("a.py", text.replace("strict", "rules"))
    assert orven("theory", "recall")["claims"][0]["status"] == "active"


def test_lacks_reads_any_encoding_and_no_placeholder(orven):
    orven.write("app.ini", "DEBUG=nein\n")
    add_verified_claim(orven, "app.ini", "--check", "lacks:^DEBUG=sí$")
    contents = {
        **dict.fromkeys(map("DEBUG=sí\r\n".encode, ("utf-16", "utf-16-be", "cp1252")), "changed"),
        b"version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 9\n" % 1: "unknown",
        b"\0GITCRYPT\0\xff\x01": "unknown",
        b"\xff\n" + "DEBUG=sí".encode(): "changed",
        gzip.compress("DEBUG=sí".encode()): "unknown",
        "DEBUG=no\n".encode("utf-16"): None,
    }
    for content, expected_cause in contents.items():
        (orven.root / "app.ini").write_bytes(content)
        assert orven("theory", "recall")["claims"][0]["stale_cause"] == expected_cause, content
