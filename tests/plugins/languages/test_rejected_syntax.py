"""Valid syntax that a grammar rejects is no syntax error, and still counts in a fingerprint."""

import pytest

from support.language_output import tokenize_file
from support.languages import LANGUAGES, parse_source

# A language, a source, and a replacement within the syntax that its grammar rejects.
CASES = [
    ("typescript", "interface A<in out T, in U, /** V. */ out V = B> {}", "out V", "in V"),
    ("typescript", "class A { static accessor b = 1 }", "accessor", ""),
    ("typescript", "export type * as b from 'a';", "type", ""),
    ("typescript", "export { a } from 'a' with { type: 'json' };", "json", "css"),
    ("typescript", "for (using a of b) {}", "using", "await using"),
    ("typescript", "import defer * as b from 'a';", "defer", ""),
    ("typescript", "type A = import('a').B<C>[];", "'a'", "'b'"),
    ("typescript", "const b = await g<typeof import('a')>();", "'a'", "'b'"),
    ("typescript", "abstract class A { abstract override f(): void }", "override", ""),
    ("typescript", "type A = { abstract: T };", "abstract", "accessor"),
    ("typescript", "type A = {\n  out: B[]\n  in: C\n}", "in:", "instanceof:"),
    ("tsx", "const a = <a href='?a=1&b=2'>c</a>;", "&", ";"),
    ("javascript", "class A { accessor b = 1 }", "accessor", ""),
    ("python", "class A[T = int, *U = *tuple[int]]: pass", "T = int", "T = str"),
    ("python", "def f[T: A = B](): pass", "B", "C"),
    ("go", "package a\nvar b = new(1 + 2)", "new", "old"),
    ("rust", 'unsafe extern "C" { pub safe fn f(); }', " safe", ""),
    ("rust", "fn f() { let A { #[cfg(b)] c, .. } = d; }", "(b)", "(e)"),
    ("rust", "macro_rules! a { () => { b ~ c } }", "~", ""),
    ("java", "class A { void f(String @B ... a) {} }", "@B", "@C"),
    ("java", "class A { boolean f() { return o instanceof a.P(int x); } }", "a.P", "b.P"),
    ("java", "class A { A() { g(); super(1); } }", "super", "this"),
    ("java", "class A { void f() { switch (o) { case B _, C _ -> {} } } }", "B _", "D _"),
    ("java", "class A { void f() { switch (o) { case final B b -> {} } } }", "final", ""),
    ("kotlin", "fun f() = g(0..<n)", "..<", ".."),
    ("kotlin", "fun <T> f(a: T & Any) {}", " & Any", ""),
    ("kotlin", "fun f() = when (a) {\n  is A if b -> 1\n}", "if b", "if c"),
]


@pytest.mark.parametrize(("language", "source", "old_text", "new_text"), CASES)
def test_rejected_syntax_parses_and_is_significant(language, source, old_text, new_text):
    assert not parse_source(language, f"{source}\n").broken
    edited_source = source.replace(old_text, new_text)
    tokens = tokenize_file(LANGUAGES[language], f"{source}\n")
    assert tokens != tokenize_file(LANGUAGES[language], f"{edited_source}\n")


def test_masked_syntax_may_be_reformatted():
    tokens = tokenize_file(LANGUAGES["typescript"], "interface A<out T, in U> {}")
    assert tokens == tokenize_file(LANGUAGES["typescript"], "interface A<\n  out T,\n  in U,\n> {}")


def test_error_beside_masked_syntax_is_reported():
    result = parse_source("typescript", "interface A<out T> {}\n\nfunction f() { a +; }\n")
    assert {item.name: item.broken for item in result.definitions} == {"A": False, "f": True}
