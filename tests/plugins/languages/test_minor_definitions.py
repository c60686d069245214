"""Fields, titled tests and the extent of doc comments, in each language."""

import pytest

from support.languages import parse_source

FIELDS = [
    ("c", "typedef struct { int a, *b; int (*f)(int); } S; enum E { X };", "S.a S.b S.f E.X"),
    ("cpp", "class C { int a; int f(); void g() { struct { int n; } s; } };", "C.a"),
    ("csharp", "record R(int A); class C { int a, b; const int K = 1; }", "R.A C.a C.b"),
    (
        "go",
        "package p\ntype S struct { a, b int; *p.T; c struct{ d int } }\n",
        "S.a S.b S.T S.c S.c.d",
    ),
    ("java", "class C { int a; static final int K = 1, L = 2; } enum E { X }", "C.a E.X"),
    ("java", "record R(int a, int... b) {}", "R.a R.b"),
    ("javascript", "class C { #a; f() { this.b = 1; this.f = 2 } g = () => 1 }", "C.#a C.b"),
    ("kotlin", "class C(val a: Int, b: Int)\nenum class E { X }", "C.a E.X"),
    ("php", "<?php class C { function __construct(private int $a, $b) {} }", "C.a"),
    (
        "python",
        "class C:\n a: int\n b = c = 1\n def f(self, o):\n  self.d = o.e = g = 1",
        "C.a C.b C.c C.d",
    ),
    ("ruby", "class C\n attr_reader :a\n def initialize\n  @a = @b = 1\n end\nend", "C.b"),
    ("rust", "struct S { a: u8 } enum E { X { b: u8 } }", "S.a E.X E.X.b"),
    ("scala", "case class C(a: Int)\nenum E { case X }", "C.a E.X"),
    ("swift", "enum E { case x, y(Int) }", "E.x E.y"),
    ("typescript", "class C { a?: T; constructor(private b: T, c: T) {} }", "C.a C.b"),
    ("tsx", "interface I { a: T; f: () => T }\ntype T = { b: T }\nenum E { X }", "I.a T.b E.X"),
    ("vue", "<script>class C { a = 1 }</script>", "C.a"),
]
JAVASCRIPT_TESTS = """
function parse() {}
describe("parse", () => {
  it('reads 1.5 and "a/b#c"', () => {});
  it.each([1])("doubles %i", async (n) => {});
  test.skip("is empty", wrap(() => {}));
});
describe.each([1])(`format`, function () { it("is empty", () => {}); it.todo("won\\'t fail"); });
context("2d"); test(value); test.extend("a", () => {}); tests("b", () => {});
"""
JAVASCRIPT_TITLES = ["parse (suite)", 'reads 1.5 and "a/b#c"', "doubles %i", "parse > is empty"]
JAVASCRIPT_TITLES += ["format", "format > is empty", "won't fail"]
RUBY_TESTS = "RSpec.describe A::B do\n it { x }\n context 'y', :slow do\n  it('z') { }\n end\nend\n"
GO_TESTS = (
    'package p\nfunc TestA(t *T) { t.Run("a b", func(t *T) {}); t.Run(name, func(t *T) {}) }\n'
)
DOCUMENTED = [
    ("bash", "", "# Doc.\n", "f() { :; }"),
    ("c", "// Licence.\n\n", "/**\n * Doc.\n */\n", "int f(void) { return 0; }"),
    ("cpp", "", "/// Doc.\n", "template <class T>\nT f() { return 0; }"),
    ("csharp", "", "/// <summary>Doc.</summary>\n", "[Serializable]\nclass C {}"),
    ("go", "package p // Other.\n", "// Doc.\n//\n// More.\n", "func f() {}\n"),
    ("java", "", "/** Doc. */\n", "@Deprecated\nclass C {}"),
    ("kotlin", "package p\nimport a.b\n", "/** Doc. */\n", "fun f() {}"),
    ("php", "<?php\n", "/** Doc. */\n", "function f() {}"),
    ("python", "#!/bin/python\n", "#: Doc.\n", "LIMIT = 1"),
    ("ruby", "", "# Doc.\n", "def f; end"),
    ("rust", "//! Module.\n", "/// Doc.\n", "#[inline]\nfn f() {}"),
    ("scala", "", "/** Doc. */\n", "def f() = 1"),
    ("swift", "", "/// Doc.\n", "func f() {}"),
    ("typescript", "", "/** Doc. */ ", "export const f = () => 1;"),
]


def list_minor_names(language, source):
    return [part.name for part in parse_source(language, source).minor_definitions]


@pytest.mark.parametrize(("language", "source", "expected"), FIELDS)
def test_fields_are_minor_definitions(language, source, expected):
    assert list_minor_names(language, source) == expected.split()


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("javascript", JAVASCRIPT_TESTS, JAVASCRIPT_TITLES),
        ("typescript", JAVASCRIPT_TESTS, JAVASCRIPT_TITLES),
        ("ruby", RUBY_TESTS, ["A::B", "y", "z"]),
        ("go", GO_TESTS, ["a b"]),
    ],
    ids=["javascript", "typescript", "ruby", "go"],
)
def test_titled_test_is_named_by_its_title_if_that_is_unique(language, source, expected):
    assert list_minor_names(language, source) == expected


def test_assigned_field_is_defined_by_its_constructor():
    source = "class C:\n def reset(self):\n  self.a = 0\n def __init__(self):\n  self.a = 1\n"
    assert [part.line for part in parse_source("python", source).minor_definitions] == [5]


@pytest.mark.parametrize(("language", "prefix", "doc", "code"), DOCUMENTED)
def test_definition_has_extent_of_its_doc_comment(language, prefix, doc, code):
    (part,) = parse_source(language, prefix + doc + code).definitions
    assert part.start == len(prefix + doc)
    assert (part.doc_size, part.doc_line_count) == (len(doc), doc.count("\n"))
