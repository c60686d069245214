"""Which differences the tokens of a whole file ignore, and which they reflect."""

import pytest

from orven_core import TreeSitterLanguage
from support.language_output import tokenize_file
from support.languages import LANGUAGES

EQUIVALENT_SOURCES = [
    ("python", "x = 'it\\'s'  # why", 'x = "it\'s"'),
    ("python", "x = ('a'\n  f'{b}' 'c{')", 'x = f"a{b}c{{"'),
    ("python", "x = U'\\x4A', R'\\d'", 'x = ("J", "\\\\d")'),
    ("python", "x = 0XFF + 1.E+5 + .5J", "x = 0xff + 1.0e5 + 0.5j"),
    ("python", "assert a, \\\n  'b'", 'assert a, (\n    "b"\n)'),
    ("python", "x = '''a\r\nb'''\r\n", "\ufeffx = '''a\nb'''\n"),
    ("python", "class A():\n  'Doc.'\n  a; b", "class A:\n    a\n    b"),
    ("python", "for (a, b) in c: del (a), b", "for a, b in c:\n    del a, b"),
    ("python", "with a as b, c: pass", "with (\n  a as b,\n  c,\n): pass"),
    ("python", "with a: pass", "with (a,): pass"),
    ("python", "from a import b, c", "from a import (\n  b,\n  c,\n)"),
    ("python", "x: A[b, c] | d | e", "x: (\n  A[b, c,]\n  | d\n  | e\n)"),
    ("python", "x = *a.b(), c", "x = (*a.b(), c)"),
    ("python", "f((a for a in b))", "f(a for a in b)"),
    ("python", "match a, b:\n case c, d: pass", "match (a, b):\n case (c, d,): pass"),
    ("javascript", "f('a', [1.50, 0XA,],);", 'f("a", [1.5, 0xa])'),
    ("javascript", "x = {'a': (b) => new C}", "x = {a: b => new C(),};"),
    ("javascript", "x = a && (b && c) || /a/ig", "x = (a && b && c) || /a/gi"),
    ("javascript", "a();\n[b] = c;", "a()\n;[b] = c"),
    ("javascript", "<a b='c'>d <e/> f</a>", '(<a b="c">\n  d{" "}\n  <e />{" "}\n  f\n</a>)'),
    ("typescript", "type A = B | (C & D)", "type A =\n  | B\n  | C & D;"),
    ("typescript", "interface A { b: 1, 'c'(): 2 }", "interface A {\n  b: 1;\n  c(): 2;\n}"),
    ("typescript", "type A = { (): B<C>; <T>(): T }", "type A = {\n  (): B<C>\n  <T>(): T\n}"),
    ("tsx", "x = <T,>(a) => <b>c\n d</b>", "x = <T,>(a,) => (<b>c d</b>);"),
]
DIFFERENT_SOURCES = [
    ("python", "x = (a,)", "x = (a)"),
    ("python", "x[a,]", "x[a]"),
    ("python", "for (a,) in b: pass", "for (a) in b: pass"),
    ("python", "x = 'a b'", "x = 'a  b'"),
    ("python", "x = ['a', 'b']", "x = ['a' 'b']"),
    ("python", "x = '\\1' '2'", "x = '\\12'"),
    ("python", "x = b'a'", "x = 'a'"),
    ("python", "x = r'\\n'", "x = '\\n'"),
    ("python", "x = f'{a} {b}'", "x = f'{a}{b}'"),
    ("python", "x = f'{a=}'", "x = f'{a = }'"),
    ("python", "x = f'{a: }'", "x = f'{a:}'"),
    ("python", "x = 1", "x = 1.0"),
    ("python", "if a:\n  b\n  c", "if a:\n  b\nc"),
    ("python", "await a ** b", "await (a ** b)"),
    ("python", "(a := b if c else d)", "((a := b) if c else d)"),
    ("python", "x = [*(a, b)]", "x = [(*a, b)]"),
    ("python", "assert a, b", "assert (a, b)"),
    ("javascript", "x = [a, , b]", "x = [a, b]"),
    ("javascript", "x = [a, ,]", "x = [a,]"),
    ("javascript", "a?.b.c", "(a?.b).c"),
    ("javascript", "for (a;;) {}", "for (;a;) {}"),
    ("javascript", "if (a); b", "if (a) b"),
    ("javascript", "function f() { return a }", "function f() { return\n a }"),
    ("javascript", "x = `${a} ${b}`", "x = `${a}${b}`"),
    ("javascript", "x = a && (b || c)", "x = a && b || c"),
    ("javascript", "x = async () => a", "x = (async) => a"),
    ("javascript", "x = {['a']: 1}", "x = {[a]: 1}"),
    ("javascript", "<a><b/> <c/></a>", "<a><b/>\n<c/></a>"),
    ("javascript", "f((a, b))", "f(a, b)"),
    ("typescript", "type A = (B | C)[]", "type A = B | C[]"),
    ("typescript", "x = (a?) => 1", "x = (a) => 1"),
    ("typescript", "class A { private b }", "class A { b }"),
]


@pytest.mark.parametrize(("language", "before", "after"), EQUIVALENT_SOURCES)
def test_file_tokens_ignore_formatting(language, before, after):
    assert tokenize_file(LANGUAGES[language], before) == tokenize_file(LANGUAGES[language], after)


@pytest.mark.parametrize(("language", "before", "after"), DIFFERENT_SOURCES)
def test_file_tokens_reflect_semantic_change(language, before, after):
    assert tokenize_file(LANGUAGES[language], before) != tokenize_file(LANGUAGES[language], after)


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("vue", "<template>one</template><script>let a</script>"),
        ("svelte", '<script lang="coffee">a = "one"</script>'),
        ("markdown", "---\ntitle: one\n---\n# A"),
        ("markdown", "# one"),
        ("php", "<p>one</p><?php a();"),
    ],
)
def test_file_tokens_include_text_outside_definitions(language, source):
    edited = source.replace("one", "two")
    assert tokenize_file(LANGUAGES[language], source) != tokenize_file(LANGUAGES[language], edited)


def test_deep_expression_does_not_overflow_stack():
    tokens = tokenize_file(LANGUAGES["python"], "x = " + " + ".join("a" * 3000))
    assert tokens.count("+") == 2999


@pytest.mark.parametrize(
    ("query", "before", "after"),
    [
        ("(argument_list) @sorted", "f(a, b);", "f(b, a);"),
        ("(number_literal) @lower", "f(0XA);", "f(0xa);"),
        ("(preproc_arg) @words", "#define A b  c\n", "#define A b c\n"),
        ("(string_literal) @string (concatenated_string) @join", 'f("a" "b");', 'f("ab");'),
        ('"->" @as.dot "." @as.dot', "f(a->b);", "f(a.b);"),
        ("(parenthesized_expression) @unwrap", "f((a));", "f(a);"),
        ("(storage_class_specifier) @ignore", "static int a;", "int a;"),
    ],
)
def test_difference_is_ignored_only_with_fingerprint_capture(tmp_path, query, before, after):
    def tokenize_statement(statement):
        source = f"void g() {{ /* {statement} */\n{statement}}}"
        return tokenize_file(TreeSitterLanguage(tmp_path), source)

    (tmp_path / "language.toml").write_text('name = "toy"\ngrammar = "c"\nfiles = ["*.toy"]')
    assert tokenize_statement(before) != tokenize_statement(after)
    (tmp_path / "fingerprint.scm").write_text(query)
    assert tokenize_statement(before) == tokenize_statement(after)
