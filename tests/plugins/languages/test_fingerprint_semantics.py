"""What a fingerprint covers beyond a symbol's own text, and what it ignores within that text.

A row is a selector, a source, and a replacement in that source.
"""

import pytest

from orven_core.code.identity.fingerprints import compute_fingerprint
from orven_testing import Scratch

PY_CONDITIONAL = "if PROD:\n    A = 1\nelif TEST:\n    B = 2\nelse:\n    C = 3\n"
PY_CONSTANTS = """\
import time
from secrets import choice
BASE = 10
LIMIT = BASE * 2
OTHER = 7
HOSTS = ["a"]
if DEBUG:
    HOSTS.append("b")
def f(x, time):
    return choice(HOSTS)[:LIMIT] + x.OTHER + g(OTHER=time)
class A:
    size = 5
    width = 6
    def m(self):
        return self.size + other.width
"""
PY_DOCTEST = (
    'def f(x):\n    """Add.\n\n    >>> f(1)\n    2\n\n    Prose.\n    """\n    return x + 1\n'
)
GO_FILE = """\
//go:build linux

package a
import "crypto/rand"
const size = 8
var table = map[int]int{}
func init() { table[1] = 2 }
func F(b []byte) { rand.Read(b[:size]); _ = table }
"""
RUST_DOCTEST = (
    "/// Prose.\n/// ```text\n/// art\n/// ```\n/// More.\n/// ```\n/// g(1);\n/// ```\nfn f() {}\n"
)
C_BRANCHES = "#ifndef A_H\n#define A_H\n#ifdef BIG\nint a;\n#else\nint b;\n#endif\nint c;\n#endif\n"
C_PACKED = "#pragma pack(push, 1)\nstruct S { int a; };\n#pragma pack(pop)\nstruct T { int a; };\n"
CPP_ACCESS = "class A {\nprivate:\n  void f() { g(); }\nprotected:\n  void h() { g(); }\n};\n"
PHP_DOCBLOCK = (
    '<?php\nclass C {\n/** Prose.\n * @IsGranted("ADMIN")\n * @return int */\nfunction f() {}\n}'
)

SIGNIFICANT_CONTEXT = [
    ("a.py#A", PY_CONDITIONAL, "if PROD", "if not PROD"),
    ("a.py#B", PY_CONDITIONAL, "TEST", "DEV"),
    ("a.py#C", PY_CONDITIONAL, "TEST", "DEV"),
    ("a.py#A", "PROD = 1\n" + PY_CONDITIONAL, "PROD = 1", "PROD = 0"),
    ("a.py#f", "try:\n    g()\nexcept A:\n    def f(): pass\n", "A", "B"),
    ("a.py#A.f", "@secured\nclass A:\n    def f(self): pass\n", "secured", "public"),
    ("a.py#f", PY_CONSTANTS, "= 10", "= 11"),
    ("a.py#f", PY_CONSTANTS, "secrets", "random"),
    ("a.py#f", PY_CONSTANTS, '"b"', '"*"'),
    ("a.py#f", PY_CONSTANTS, "if DEBUG", "if True"),
    ("a.py#HOSTS", PY_CONSTANTS, '"b"', '"*"'),
    ("a.py#LIMIT", PY_CONSTANTS, "OTHER = 7", "LIMIT += 100"),
    ("a.py#LIMIT", PY_CONSTANTS, "OTHER = 7", "def g():\n    global LIMIT\n    LIMIT = 1"),
    ("a.py#A.m", PY_CONSTANTS, "size = 5", "size = 4"),
    ("a.py#A.m", PY_CONSTANTS, "other.width\n", "other.width\nA.size = 0\n"),
    ("a.py#f", "import json as j\ndef f(): return j.loads(s)\n", "json", "pickle"),
    ("a.py#f", "N = 1\ndef f(): return f'{N}'\n", "1", "2"),
    ("a.py#f", PY_DOCTEST, "    2", "    3"),
    ("a.py#f", "def f(x):\n    # type: (int) -> int\n    return x\n", "(int)", "(str)"),
    ("a.py", "#!/usr/bin/env python3\nprint(1)\n", "python3", "python2"),
    ("a.py", "# /// script\n# dependencies = ['a==2']\n# ///\nimport a\n", "2", "3"),
    ("a.go#F", GO_FILE, "crypto", "math"),
    ("a.go#F", GO_FILE, "linux", "windows"),
    ("a.go#F", GO_FILE, "= 8", "= 9"),
    ("a.go#F", GO_FILE, "= 2", "= 3"),
    ("a.go", 'package a\n// int f() { return 1; }\nimport "C"\n', "1", "9"),
    ("a.go#ExampleF", "package a\nfunc ExampleF() {\n\tF()\n\t// Output: 1\n}\n", "1", "2"),
    ("a.rs#m.f", "#[cfg(unix)]\nmod m { fn f() {} }\n", "unix", "test"),
    ("a.rs#m.f", "mod m { pub fn f() {} }\n", "mod", "pub mod"),
    ("a.rs#f", RUST_DOCTEST, "g(1)", "g(2)"),
    ("a.rs#f", "/// ```\n/// g(1);\n/// ```\n#[inline]\nfn f() {}\n", "g(1)", "g(2)"),
    ("a.rs#f", "use a::{b, Rng};\nfn f() { Rng::new(); }\n", "a::", "c::"),
    ("a.rs#f", 'const N: u8 = 1;\nfn f() { println!("{N}"); }\n', "1", "2"),
    ("a.rs#A.f", "impl A { const N: u8 = 1; fn f() -> u8 { Self::N } }\n", "1", "2"),
    ("a.h#a", C_BRANCHES, "ifdef BIG", "ifndef BIG"),
    ("a.h#b", C_BRANCHES, "BIG", "SMALL"),
    ("a.h#S", C_PACKED, ", 1", ", 8"),
    ("a.c#f", "#define N 1\nint f() { return N; }\n", "1", "2"),
    ("a.c#f", "enum { A, B };\nint f() { return B; }\n", "A, B", "B, A"),
    ("a.cpp#A.f", CPP_ACCESS, "private", "public"),
    ("a.cpp#A.f", "class A { void f() { g(); } };", "class", "struct"),
    ("a.cs#A.F", "[Authorize]\nclass A { void F() {} }", "Authorize", "AllowAnonymous"),
    ("a.cs#A.F", "class A {\n#if DEBUG\nvoid F() {}\n#endif\n}", "DEBUG", "TRACE"),
    ("a.cs#A.F", "class A { static readonly int N = 1; int F() => N; }", "1", "2"),
    ("a.cs#A.F", "using R = A.Safe;\nclass A { void F() { R.Get(); } }", "Safe", "Fast"),
    ("a.java#A.f", '@Secured("a") class A { void f() {} }', '"a"', '"b"'),
    ("a.java#A.f", "class A { static final int N = 1; int f() { return N; } }", "1", "2"),
    ("a.java#A.f", "import java.util.Date;\nclass A { void f(Date d) {} }", "util", "sql"),
    ("a.kt#A.f", "internal class A {\n  fun f() = 1\n}\n", "internal", "public"),
    ("a.kt#f", 'const val N = 1\nfun f() = "$N"\n', "1", "2"),
    ("a.kt#f", "import java.util.Date\nfun f() = Date()\n", "util", "sql"),
    ("a.swift#f", "#if DEBUG\nfunc f() { g() }\n#endif\n", "DEBUG", "!DEBUG"),
    ("a.swift#A.f", "private extension A { func f() {} }\n", "private", "public"),
    ("a.swift#f", "let limit = 1\nfunc f() { g(limit) }\n", "1", "2"),
    ("a.scala#f", "extension (s: String)\n  def f = s.size\n", "String", "List[Int]"),
    ("a.scala#A.f", "object A { val n = 1\n def f = n }\n", "1", "2"),
    ("a.php#C.f", PHP_DOCBLOCK, "ADMIN", "PUBLIC"),
    ("a.php#C.f", "<?php class C { const N = 1; function f() { return self::N; } }", "1", "2"),
    ("a.php#f", "<?php define('N', 1); function f() { return N; }", "1", "2"),
    ("a.php#f", "<?php declare(strict_types=1); function f() {}", "1", "0"),
    ("a.php#f", "<?php use A\\R; function f() { new R; }", "A", "B"),
    ("a.rb#f", "L = [1]\nL << 2\ndef f\n  L\nend\n", "2", "3"),
    ("a.rb#A", "A = 1 if a\n", "if", "unless"),
    ("a.rb#f", "# frozen_string_literal: true\ndef f\n  'a'\nend\n", "true", "false"),
    ("a.sh", "#!/bin/bash\n#SBATCH --mem=4G\nrun\n", "4G", "400G"),
    ("a.sh#f", 'N=1\nf() { echo "$N"; }\n', "1", "2"),
    ("a.sh#f", "if [ -n a ]; then\nf() { :; }\nfi\n", "-n", "-z"),
    ("a.js#f", 'const { a } = require("b");\nfunction f() { a(); }', '"b"', '"c"'),
    ("a.js#f", '"use strict";\nfunction f() {}', '"use strict";', ""),
    ("a.js#f", "(() => { const n = 1; function f() { return n; } })();", "1", "2"),
    ("a.ts#f", 'import { a } from "b";\nfunction f() { a(); }', '"b"', '"c"'),
    ("a.ts#L", "const L = [1];\nL.push(2);", "2", "3"),
    ("a.ts#A.f", "@Guard(a) export class A { f() {} }", "(a)", "(b)"),
    ("a.ts#A.f", "class A { static N = 1; f() { return A.N; } }", "1", "2"),
    ("a.ts#f", "enum E { A = 1 }\nfunction f() { return E.A; }", "1", "2"),
    ("a.ts", "// @vitest-environment jsdom\nf();", "jsdom", "node"),
    ("a.vue#f", "<script>const N = 1; function f() { return N; }</script>", "1", "2"),
]
IRRELEVANT_CONTEXT = [
    ("a.py#A", PY_CONDITIONAL, "TEST", "DEV"),
    ("a.py#A", PY_CONDITIONAL, "if PROD:", "if (  # Why.\n    PROD\n):"),
    ("a.py#f", PY_CONSTANTS, "= 7", "= 8"),
    ("a.py#f", PY_CONSTANTS, "import time", "import os"),
    ("a.py#A.m", PY_CONSTANTS, "width = 6", "width = 7"),
    ("a.py#f", "def f(): return g()\ndef g(): return 1\n", "1", "2"),
    ("a.py#f", "import os\ndef f(): return os.sep\n", "import os", "import os.path\nimport os"),
    ("a.py#f", PY_DOCTEST, "Prose", "Text"),
    ("a.py#f", "def f():\n    g()  # type: ignore[a]\n", "[a]", "[b]"),
    ("a.go#F", GO_FILE, "package a", "// Prose.\npackage a"),
    ("a.rs#f", RUST_DOCTEST, "art", "graph"),
    ("a.rs#f", RUST_DOCTEST, "More", "Less"),
    ("a.h#c", C_BRANCHES, "BIG", "SMALL"),
    ("a.h#c", C_BRANCHES, "A_H", "B_H"),
    ("a.h#T", C_PACKED, ", 1", ", 8"),
    ("a.cpp#A.h", CPP_ACCESS, "private", "public"),
    ("a.php#C.f", PHP_DOCBLOCK, "Prose", "Text"),
    ("a.php#C.f", PHP_DOCBLOCK, "int", "bool"),
    ("a.ts#f", 'import p from "p";\nfunction f() { return { "p": 1 }; }', '"p":', "p:"),
]

# In each of these sources, `old` is renamed.
FREE_RENAMES = [
    (
        "a.py#f",
        "def f(a):\n    old = a.total\n    for i, j in old: g(total=old)\n    return f'{old}'",
    ),
    ("a.py#f", "def f(a):\n    with a as old: return [lambda: old for b in a]"),
    ("a.py#A", "class A:\n    def f(s): return [old for old in s]"),
    ("a.py", "def f():\n    if old := g(): return old"),
    ("a.js#f", "function f(a) { const old = a.b; return a.map((x) => ({ k: x + old })); }"),
    ("a.ts#f", "const f = (a: A) => a.map((old: B) => `${old}`);"),
    ("a.go#f", "package a\nfunc f() { old, e := g(); for i := range old { h(T{k: old}) } }"),
    ("a.rs#f", 'fn f() { let mut old = 1; if let Some(x) = g(old) { println!("{}", old); } }'),
    ("a.java#A.f", "class A { int f() { int old = g(); return old + this.b; } }"),
    ("a.cs#A.F", "class A { int F() { var old = G(); return H(n: old, x => old); } }"),
    ("a.kt#f", "fun f(): Int {\n  val old = g()\n  return h(n = old)\n}\n"),
    ("a.swift#f", "func f() -> Int {\n  let old = g()\n  return h(n: old)\n}\n"),
    ("a.scala#f", 'def f = {\n  val old = g()\n  h(s"$old", old)\n}\n'),
    ("a.php#f", '<?php function f() { $old = g(); return "$old" . $old->a; }'),
    ("a.rb#f", "def f\n  old = g\n  l.each { |x| old += x }\n  old\nend\n"),
    ("a.c#f", "int f(int a) { int *old = g(); return old->b + a; }"),
    ("a.cpp#f", "int f() { for (auto& old : l) g(old); }"),
]
SIGNIFICANT_RENAMES = [
    ("a.py#f", "def f(old): return old"),
    ("a.py#f", "def f():\n    def g(old): return old\n    return g"),
    ("a.py#f", "def f():\n    old = 1\n    return g(**locals())"),
    ("a.py#f", "def f():\n    old = 1\n    return f'{old=}'"),
    ("a.py#f", "def f():\n    global old\n    old = 1"),
    ("a.py#f", "def f():\n    class A:\n        old = 1\n    return A"),
    ("a.py#f", "def f(): return [old for old in old]"),
    ("a.py#f", "def f(a=old):\n    old = 1"),
    ("a.py#f", "def f():\n    old = 1\n    return g(old=old)"),
    ("a.py#f.g", "def f():\n    old = 1\n    def g(): return old"),
    ("a.js#f", "function f() { const old = 1; return { old }; }"),
    ("a.js#f", "function f(a) { const { old } = a; return old; }"),
    ("a.js#f", "function f() { { let old = 1; } return old; }"),
    ("a.js#f", "function f() { [old] = g(); }"),
    ("a.ts#N", "namespace N { export const old = 1; }"),
    ("a.go#f", "package a\nfunc f() { old := old + 1; g(old) }"),
    ("a.rs#f", "fn f() -> A { let old = 1; A { old } }"),
    ("a.rs#f", "fn f() { let old = 1; dbg!(old); }"),
    ("a.cs#A.F", "class A { object F() { var old = 1; return new { old }; } }"),
    ("a.cs#A.F", "class A { string F() { var old = 1; return nameof(old); } }"),
    ("a.php#f", "<?php function f() { $old = 1; return get_defined_vars(); }"),
    ("a.rb#f", "def f\n  old = 1\n  g(old:)\nend\n"),
    ("a.rb#f", "def f\n  old = 1\n  g(binding)\nend\n"),
    ("a.sh#f", "f() { local old=1; g; }"),
    ("a.c#f", "void f() { int old = 1; TRACE(old); }"),
]
INCONSISTENT_RENAMES = [
    ("a.py#f", "def f():\n    a = 1\n    b = 2\n    return a", "return a", "return b"),
    (
        "a.py#f",
        "def f():\n    a = 1\n    return a + b",
        "a = 1\n    return a",
        "b = 1\n    return b",
    ),
    ("a.js#f", "function f() { let a = 1; return () => { let b = 2; return a; }; }", "b", "a"),
    ("a.rs#f", 'fn f() { let x = 1; println!("{x}"); }', "let x", "let y"),
    ("a.kt#f", 'fun f() {\n  val x = 1\n  g("$x")\n}\n', "val x", "val y"),
    ("a.rb#f", "def f\n  x = 1\n  g { x = 2 }\n  x\nend\n", "{ x", "{ y"),
]

LOCAL_ANNOTATIONS = [
    ("a.py#f", "from t import L\ndef f():\n    a: L[int] = []\n    return a", ": L[int]", ""),
    ("a.py#A.f", "class A:\n    def f(s):\n        s.a = 1", "s.a", "s.a: int"),
    ("a.py#f", "def f():\n    a = []  # type: List[int]\n    return a", "int", "str"),
    ("a.ts#f", "function f() { const a = g(); }", "a =", "a: A[] ="),
]
SIGNATURE_ANNOTATIONS = [
    ("a.py#f", "def f(a, b=1, *c): pass", "a, b=1, *c)", "a: A, b: int = 1, *c: C) -> None"),
    ("a.py#f", "from t import List\ndef f(a: List[int]): pass", "List[", "list["),
    ("a.py#f", "def f():\n    class A:\n        a: int = 1", "int", "str"),
    ("a.py#f", "def f(x):\n    # type: (int) -> int\n    return x\n", "(int)", "(str)"),
    ("a.ts#f", "function f(a) { return a; }", "(a)", "<T>(a: T): T"),
    ("a.ts#f", "const f = a => a;", "a =>", "(a: A): A =>"),
]


def compute_fingerprint_pairs(directory, rows):
    """Return each of `rows` with its fingerprints before and after the edit, from one project."""
    project, selectors = Scratch(directory), []
    for index, (selector, source, old_text, new_text) in enumerate(rows):
        assert old_text in source
        for version, text in enumerate((source, source.replace(old_text, new_text))):
            selectors.append(f"case{index}_{version}/{selector}")
            project.write(selectors[-1].partition("#")[0], text)
    codebase = project.project().open_codebase()
    symbols = {selector: codebase.get_symbol(selector) for selector in selectors}
    unparsed = [key for key, symbol in symbols.items() if not symbol or symbol.parts[0].broken]
    assert not unparsed, unparsed
    fingerprints = [compute_fingerprint(codebase, symbol) for symbol in symbols.values()]
    return zip(rows, fingerprints[::2], fingerprints[1::2], strict=True)


def build_rename_rows(rows):
    return [(selector, source, "old", "fresh") for selector, source in rows]


@pytest.mark.parametrize(
    ("rows", "is_same_code"),
    [
        pytest.param(SIGNIFICANT_CONTEXT, False, id="significant context"),
        pytest.param(IRRELEVANT_CONTEXT, True, id="irrelevant context"),
        pytest.param(build_rename_rows(FREE_RENAMES), True, id="free renames"),
        pytest.param(build_rename_rows(SIGNIFICANT_RENAMES), False, id="significant renames"),
        pytest.param(INCONSISTENT_RENAMES, False, id="inconsistent renames"),
        pytest.param(LOCAL_ANNOTATIONS, True, id="local annotations"),
    ],
)
def test_fingerprint_changes_with_meaning(tmp_path, rows, is_same_code):
    pairs = compute_fingerprint_pairs(tmp_path, rows)
    assert [row for row, old, new in pairs if old.matches(new) != is_same_code] == []


def test_change_to_signature_annotations_is_told_from_other_changes(tmp_path):
    other_changes = [
        ("a.py#f", "def f(a: int = 1): pass", "int = 1", "float = 2"),
        ("a.py#f", "def f(a: int): return a", "a: int): return a", "a: str): return -a"),
        ("a.ts#f", "function f(a: A) {}", "a:", "a?:"),
    ]
    pairs = compute_fingerprint_pairs(tmp_path, SIGNATURE_ANNOTATIONS + other_changes)
    rows = [row for row, old, new in pairs if new.differs_only_in_annotations(old)]
    assert rows == SIGNATURE_ANNOTATIONS
