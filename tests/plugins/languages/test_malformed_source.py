"""Parsing of incomplete, deeply nested and very large source files."""

import random

import pytest

from orven_core.treesitter import syntax
from support.language_output import parse_definitions, tokenize_definitions
from support.languages import parse_source

CLASS_TEMPLATE = "class A {\n  void a() {\n    g();\n  }\n%s\n  void b() {\n    g();\n  }\n};\n"
FRAGMENTS = [
    "void z(",
    "void z(int a {",
    "void z() {",
    "class Z {",
    "void z() {\n    if (x) {\n  }",
]
# For each language: a template with two methods, and incomplete code to insert between them.
INSERTIONS = {
    "python": (
        "class A:\n    def a(self):\n        g()\n\n  %s\n\n    def b(self):\n        g()\n",
        ["  def z(:", "  def z(a,", "  def z", "  def", "  class Z(", "  def z():\n        x = ["],
    ),
    "go": (
        "func (x A) a() {\n\tg()\n}\n\n%s\n\nfunc (x A) b() {\n\tg()\n}\n",
        ["func z(", "func z() {", "func", "type Z struct {", "func z() {\n\tif x {\n}"],
    ),
    "rust": (
        "impl A {\n  fn a() {\n    g();\n  }\n  %s\n  fn b() {\n    g();\n  }\n}\n",
        ["fn z(", "fn z() {", "fn z", "fn z() {\n    if x {\n  }"],
    ),
    **dict.fromkeys(
        ("java", "csharp", "cpp"), (CLASS_TEMPLATE, ["  " + code for code in FRAGMENTS])
    ),
}
FUZZ_TOKENS = """{ } ( ) [ ] < > ; , : :: = * & " ' /* */ // \\ #if #else #endif #define
API API(x) a b int class enum struct template namespace operator explicit fn func impl for use as
self super const type void static @ #[a] é"""


def get_intact_definition_texts(language, source):
    return {
        definition.name: source[definition.start : definition.end]
        for definition in parse_source(language, source).definitions
        if not definition.broken
    }


@pytest.mark.parametrize(
    ("language", "template", "fragment"),
    [
        pytest.param(language, template, fragment, id=f"{language}-{fragment}")
        for language, (template, fragments) in INSERTIONS.items()
        for fragment in fragments
    ],
)
def test_incomplete_definition_preserves_text_of_siblings(language, template, fragment):
    expected = get_intact_definition_texts(language, template % "")
    actual = get_intact_definition_texts(language, template % fragment)
    assert (actual.get("A.a"), actual.get("A.b")) == (expected["A.a"], expected["A.b"])
    assert parse_source(language, template % fragment).broken


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("ruby", "def a\nend\ndef broken(:\nend\ndef b\nend\n"),
        ("php", "<?php\nfunction a() {}\nfunction broken( {\nfunction b() {}\n"),
        ("kotlin", "fun a() {}\nfun broken(: {\nfun b() {}\n"),
        ("swift", "func a() {}\nfunc broken(: {\nfunc b() {}\n"),
        ("scala", "def a = 1\ndef broken(: = \ndef b = 2\n"),
        ("bash", "a() { :; }\nbroken( {\nb() { :; }\n"),
        ("vue", "<script>\nfunction a() {}\nfunction broken( {\nfunction b() {}\n</script>"),
    ],
)
def test_incomplete_definition_does_not_break_siblings(language, source):
    assert parse_source(language, source).broken
    assert {"a", "b"} <= get_intact_definition_texts(language, source).keys()


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "def f():\n    g()\n    x = h(1,\ndef after():\n    pass\n"),
        ("go", "func f() {\n\tg()\n\tx := \n}\nfunc after() {}\n"),
        ("c", "void f() {\n  g();\n  h(1,\n}\nvoid after() {}\n"),
        ("c", "void f() {\n  int x = ;\n}\nvoid after() {}\n"),
    ],
)
def test_error_in_body_breaks_only_its_definition(language, source):
    definitions = parse_definitions(language, source)
    is_broken = {name: definition.broken for name, definition in definitions.items()}
    assert is_broken == {"f": True, "after": False}


def test_c_macros_in_body_are_not_syntax_errors():
    source = "void f() {\n  each(a, b) {\n    p = container_of(q, struct s, m);\n  }\n  DONE\n}\n"
    assert not parse_source("c", source).broken


def test_definitions_beyond_depth_limit_are_omitted():
    definitions = parse_source("java", "class A {" * 3000 + "}" * 3000 + "class B {}").definitions
    assert len(definitions) < 100
    assert definitions[-1].name == "B"


def test_markdown_heading_after_deep_nesting_is_found():
    lists = "".join("  " * depth + "- item\n" for depth in range(30))
    source = ">" * 300 + " quote\n\n" + lists + "\n# After\n"
    assert [section.name for section in parse_source("markdown", source).definitions] == ["After"]


def test_kotlin_rejects_strings_nested_beyond_grammar_limit():
    with pytest.raises(TimeoutError, match="250 levels deep"):
        parse_source("kotlin", '"${' * 2000)


def test_minified_file_has_separate_signatures():
    source = "".join(f"/*{index}*/func f{index}(){{}};" for index in range(2000))
    signatures = [definition.signature for definition in parse_source("go", source).definitions]
    assert signatures == [f"func f{index}()" for index in range(2000)]


def test_parse_raises_after_timeout(monkeypatch):
    monkeypatch.setattr(syntax, "PARSE_SECONDS", -1)
    with pytest.raises(TimeoutError):
        parse_source("go", "func f() {}\n" * 1000)


@pytest.mark.parametrize("language", ["go", "rust", "java", "c", "cpp", "csharp"])
def test_random_tokens_yield_consistent_ranges(language):
    rng, vocabulary = random.Random(1), [*FUZZ_TOKENS.split(), "\n", "\n", "\n\n"]
    for _ in range(150):
        source = " ".join(rng.choices(vocabulary, k=rng.randrange(1, 25)))
        definitions = parse_source(language, source).definitions
        assert len(tokenize_definitions(language, source, *definitions)) == len(definitions)
        for definition in definitions:
            assert definition.name, source
            assert definition.line == source.encode().count(b"\n", 0, definition.start) + 1, source
            assert definition.end_line == source.encode().count(b"\n", 0, definition.end) + 1, (
                source
            )
