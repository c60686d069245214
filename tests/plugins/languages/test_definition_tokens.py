"""A definition's tokens ignore formatting and renaming, and reflect every semantic change."""

# ruff: noqa: E501

from operator import attrgetter

import pytest

from support.language_output import tokenize_definitions
from support.languages import parse_source

# Pairs that are compared by the definition that starts first.
EQUIVALENT_FIRST_DEFINITIONS = [
    ("ruby", "def a(x) b 'y', [1,]; end", 'def renamed x # why\n  b("y", [1])\nend'),
    ("ruby", "def a() xs.map { |x| (x + 1) } end", "def a\n xs.map do |x|\n x + 1\n end\nend"),
    ("ruby", "A = <<~X\n  a\n   b\nX\n", "A = <<~X\n      a\n       b\n  X\n"),
    (
        "php",
        "<?php function a($x,) { return (array('y', TRUE)); }",
        '<?php function b($x) { return ["y", true,]; }',
    ),
    ("php", "<?php function a() { if ($x) new B; }", "<?php function a() { if ($x) { new B(); } }"),
    ("php", "<?php function a() { b(<<<X\nc\nX); }", "<?php function a() { b(<<<X\n  c\n  X); }"),
    (
        "kotlin",
        "fun a(x: Int,) { b(); if (x) c((1)) }",
        "fun z(x: Int) {\n b()\n if (x) {\n c(1)\n }\n}",
    ),
    ("php", "<?php function a() { b(); }", "<?php function a() { /* why */ b(); }"),
    ("scala", "def a = { b }", "def a = {\n // why\n b\n}"),
    ("kotlin", "fun a() { if (b + c) f(d - e) }", "fun a() { if (b\n + c) f(\n d\n - e) }"),
    ("kotlin", "fun a() { x = b + c }", "fun a() { x = b +\n c }"),
    ("kotlin", "val a: Int get() = 1\n", "val a: Int\n    get() = 1\n"),
    (
        "kotlin",
        "class A @Inject constructor() { val b = 1 }",
        "class A\n@Inject\nconstructor() {\n val b = 1\n}",
    ),
    (
        "swift",
        "func a() { b([1, 2,]); if (c) { d() } }",
        "func z() {\n b([1, 2]) // why\n if c {\n d()\n }\n}",
    ),
    ("swift", 'class A {\n #warning("b")\n func c() {}\n}', "class A { func c() {} }"),
    ("swift", 'let a = """\n  b\n  """', 'let a = """\n      b\n      """'),
    ("scala", "def a(x: Int) = { b(x); (c) }", "def z(\n  x: Int,\n) =\n  b(x)\n  c\n"),
    ("scala", "object A { def b = { 1 } }", "object A:\n  def b = 1\n"),
    ("bash", "function a { b `c` 'd'; e && f; }", 'z() {\n  b $(c) \\\n "d"\n  e &&\n f # why\n}'),
    ("bash", "a() {\ncat <<X >b\nc\nX\n}", "a() {\n  cat << X > b\nc\nX\n}"),
    ("bash", "a() {\n\tcat <<-X\n\tb $c\n\tX\n}", "a() {\n\tcat <<-X\n\t\tb $c\n\tX\n}"),
    (
        "markdown",
        "# A\n* one *two*\nthree\n\n[x](u)",
        "Renamed\n===\n\n- one _two_ three\n\n<!-- why -->\n[x][1]\n\n[1]: u",
    ),
    (
        "vue",
        "<script>function a() { b('c') }</script>",
        '<p/>\n<script>\nfunction a() {\n b("c");\n}\n</script>',
    ),
]
DIFFERENT_FIRST_DEFINITIONS = [
    ("ruby", "def a() '#{b}' end", 'def a() "#{b}" end'),
    ("ruby", "def a() '\\n' end", 'def a() "\\n" end'),
    ("ruby", "def a() super end", "def a() super() end"),
    ("ruby", "def a() b { |c| c } end", "def a() b { |c,| c } end"),
    ("ruby", "def a() b c { d } end", "def a() b c do d end end"),
    ("ruby", "def a() (b + c) * d end", "def a() b + c * d end"),
    ("ruby", "def a() (b&.c).d end", "def a() b&.c.d end"),
    ("ruby", "private def a() end", "def a() end"),
    ("ruby", "A = <<~X\n  one\nX\n", "A = <<~X\n  two\nX\n"),
    ("ruby", "A = <<-X\n  one\nX\n", "A = <<~X\n  one\nX\n"),
    ("ruby", "def a = <<~X.b # why\n  one\nX\n", "def a = <<~X.b # why\n  two\nX\n"),
    ("ruby", "A = 'b c'", "A = 'b  c'"),
    ("php", "<?php function a() { b('$c'); }", '<?php function a() { b("$c"); }'),
    ("php", "<?php function a() { b('\\n'); }", '<?php function a() { b("\\n"); }'),
    ("php", "<?php function a() { [, $b] = c(); }", "<?php function a() { [$b] = c(); }"),
    ("php", "<?php function a() { ($b->c)(); }", "<?php function a() { $b->c(); }"),
    (
        "php",
        "<?php function a() { if ($b) { c(); d(); } }",
        "<?php function a() { if ($b) c(); d(); }",
    ),
    ("php", "<?php #[Get] function a() {}", "<?php #[Post] function a() {}"),
    ("kotlin", "val a: Int\n  get() = 1\n", "val a: Int\n  get() = 2\n"),
    ("kotlin", '@Name("b")\nfun a() {}\n', '@Name("c")\nfun a() {}\n'),
    ("kotlin", "class A(b: B) : B by b {\n}", "class A(b: B) : B, b {\n}"),
    ("kotlin", 'fun a() = "b c"', 'fun a() = "b  c"'),
    ("kotlin", "fun a() { val x = b +\n c }", "fun a() { val x = b // Why.\n + c }"),
    ("kotlin", "fun a() { val x = g(b).h() }", "fun a() { val x = g\n (b).h() }"),
    ("kotlin", "fun a() { f({ g[b] }) }", "fun a() { f({ g\n [b] }) }"),
    ("kotlin", "fun a() { val x = g::b }", "fun a() { val x = g\n ::b }"),
    ("scala", "def a = {\n  val x = b +\n c\n}", "def a = {\n  val x = b\n  + c\n}"),
    ("kotlin", "fun a() = b?.c", "fun a() = b.c"),
    ("kotlin", "fun a(b: B?) {}", "fun a(b: B) {}"),
    ("kotlin", "fun a() { if (b) { c(); d() } }", "fun a() { if (b) c(); d() }"),
    ("kotlin", "fun a() { return@b }", "fun a() { return@c }"),
    ("swift", "func a() { b?.c() }", "func a() { b!.c() }"),
    ("swift", "func a() { try? b() }", "func a() { try! b() }"),
    ("swift", "func a() { b((c, d)) }", "func a() { b(c, d) }"),
    ("swift", "func a() { b(()) }", "func a() { b(__) }"),
    ("swift", "func a() { (b + c) * d }", "func a() { b + c * d }"),
    ("swift", 'let a = """\n  b\n  """', 'let a = """\n   b\n  """'),
    ("scala", "def a =\n  if b then\n    c\n    d\n", "def a =\n  if b then\n    c\n  d\n"),
    ("scala", "def a = b((c, d))", "def a = b(c, d)"),
    ("scala", 'def a = s"$b $c"', 'def a = s"$b  $c"'),
    ("scala", "def a = b(c)", "def a = b(c)()"),
    ("bash", "a() { b $c; }", 'a() { b "$c"; }'),
    ("bash", "a() { b '$c'; }", 'a() { b "$c"; }'),
    ("bash", "a() { b c; }", "a() { b; c; }"),
    ("bash", "a() { b & c; }", "a() { b; c; }"),
    ("bash", "a() { b 2>c; }", "a() { b 2 >c; }"),
    ("bash", 'a() { b "c""d"; }', 'a() { b "c" "d"; }'),
    ("bash", "a() { b ${c:- }; }", "a() { b ${c:-}; }"),
    ("bash", "a() { for ((;b;)); do c; done; }", "a() { for ((b;;)); do c; done; }"),
    ("bash", "a() { b; }", "a() ( b; )"),
    ("bash", "a() {\ncat <<X\n\tb\nX\n}", "a() {\ncat <<X\nb\nX\n}"),
    ("markdown", "# A\n[x][1]\n# B\n[1]: u", "# A\n[x][1]\n# B\n[1]: v"),
    ("markdown", "# A\n```\nb\n c\n```", "# A\n```\nb\nc\n```"),
    ("markdown", "# A\n## B\n", "# A\n## C\n"),
    ("markdown", "# A\nb\n", "# A\n~~b~~\n"),
    ("svelte", "<script>let a = 1</script>", "<script>let a = 2</script>"),
]

# Pairs that are compared by the definition that ends last.
EQUIVALENT_LAST_DEFINITIONS = [
    ("rust", "impl<T> A for S<T> { fn f() {} }", "// why\nimpl<T,> A for Renamed<T> { fn f() {} }"),
    ("go", "func f() (int) { if (a) { g(1,2); h(0XFF) } }", "func f() int {\n\tif a {\n\t\tg(\n1, 2,\n) // why\n\t\th(0xFF)\n\t}\n}"),
    ("go", "func f(n int) { f(n) }", "func g(n int) { g(n) }"),
    ("go", "const (\n A = iota\n B\n)", "const (\n Z = iota // first\n C\n)"),
    ("rust", "fn f() { match a { B => c(), _ => return } }", "fn f() { match a { | B => { c() } | _ => { return; }, } }"),
    ("rust", "fn f() { use a::{c, b}; g(|x| x, S { y: y }) }", "fn f() { use a::{b, c,}; g(|x| { x }, S { y },) }"),
    ("rust", "fn f() { m!(a.all(|c| c.ok()), vec![1]) }", "fn f() { m!(a.all(|c| { c.ok() }), vec![1,],) }"),
    ("java", "class A { static public int[] f() { return (new int[] {1}); } }", "class A { public static int[] f() { return new int[] {1,}; } }"),
    ("java", "enum A { B; A() {} }", "enum C { B,; C() {} }"),
    ("csharp", "class A { int[] f() => new[] {(1)}; }", "class A {\n#region x\nint[] f() =>\n new[] { 1, };\n#endregion\n}"),
    ("c", 'int f(){return g("a b", f());}', 'int\nh()\n{\n  /* why */\n  return g("a "\n "b", h());\n}'),
    ("c", "#define F(x) a+x", "#  define F(x) \\\n  a + x // sum"),
    ("cpp", "void f(A<B<C> > *a) {}", "void f(A<B<C>>* a) {}"),
]  # fmt: skip
DIFFERENT_LAST_DEFINITIONS = [
    ("rust", "impl A for S { fn f() {} }", "impl B for S { fn f() {} }"),
    ("rust", "impl<T: A> S<T> { fn f() {} }", "impl<T> S<T> { fn f() {} }"),
    ("rust", "impl S<u8> { fn f() {} }", "impl S<u16> { fn f() {} }"),
    ("rust", "#[cfg(unix)]\nimpl S { fn f() {} }", "impl S { fn f() {} }"),
    ("go", "func f() { for ; a; {} }", "func f() { for a; ; {} }"),
    ("go", "func f() { g((a + b) * c) }", "func f() { g(a + b*c) }"),
    ("go", "func (q *Q) f() {}", "func (q Q) f() {}"),
    ("go", "func f(a, b int) {}", "func f(a b, int) {}"),
    ("go", "const (\n A = iota\n B\n)", "const (\n A = iota\n X\n B\n)"),
    ("go", "const (\n A = iota\n B\n)", "const (\n A = 1 << iota\n B\n)"),
    ("go", "//go:embed a\nvar f string", "//go:embed b\nvar f string"),
    ("rust", "#[inline]\nfn f() {}", "fn f() {}"),
    ("rust", "fn f() { g((a,)) }", "fn f() { g((a)) }"),
    ("rust", "fn f((a,): T) {}", "fn f((a): T) {}"),
    ("rust", "fn f(a: (T,)) {}", "fn f(a: (T)) {}"),
    ("rust", "fn f() { m!((a,)) }", "fn f() { m!((a)) }"),
    ("rust", "fn f() { m!(a, -b) }", "fn f() { m!(a -b) }"),
    ("rust", "fn f() { g(|| { a }) }", "fn f() { g(|| { a; }) }"),
    ("rust", "fn f() { match a { _ => { b } } }", "fn f() { match a { _ => { b; } } }"),
    ("rust", "fn f() { match a { (b | c, d) => 1 } }", "fn f() { match a { (b, c | d) => 1 } }"),
    ("java", "class A { @B void f() {} }", "class A { void f() {} }"),
    ("java", 'class A { void f() { g("a b"); } }', 'class A { void f() { g("a  b"); } }'),
    ("csharp", "class A { void f() {\n#if X\na();\n#else\nb();\n#endif\n} }", "class A { void f() {\n#if X\na();\n#else\nc();\n#endif\n} }"),
    ("csharp", "class A { void f() {\n#if X\na();\n#endif\n} }", "class A { void f() {\n#if Y\na();\n#endif\n} }"),
    ("csharp", 'class A { string f() => $"{a} {b}"; }', 'class A { string f() => $"{a}  {b}"; }'),
    ("c", "PUBLIC int f() {}", "HIDDEN int f() {}"),
    ("c", "void f() {\n#if A\ng();\n#endif\n}", "void f() {\n#if B\ng();\n#endif\n}"),
    ("c", "#define F(x) x", "#define F (x) x"),
    ("c", "int f() { return a - -b; }", "int f() { return a-- b; }"),
    ("c", r'char *f() { return "\x1" "2"; }', r'char *f() { return "\x12"; }'),
    ("cpp", "void f() LOCKS(a) {}", "void f() LOCKS(b) {}"),
    ("cpp", 'void f() { g(R"(a // b)"); }', 'void f() { g(R"(a // c)"); }'),
]  # fmt: skip


def tokenize_first_definition(language, source):
    result = parse_source(language, source)
    assert not result.broken
    return tokenize_definitions(language, source, result.definitions[0])


def tokenize_last_definition(language, source):
    source += "\n"
    definitions = parse_source(language, source).definitions
    return tokenize_definitions(language, source, max(definitions, key=attrgetter("end")))


@pytest.mark.parametrize(("language", "before", "after"), EQUIVALENT_FIRST_DEFINITIONS)
def test_first_definition_tokens_ignore_formatting(language, before, after):
    expected = tokenize_first_definition(language, before)
    assert tokenize_first_definition(language, after) == expected
    assert tokenize_first_definition(language, "\ufeff" + after.replace("\n", "\r\n")) == expected


@pytest.mark.parametrize(("language", "before", "after"), DIFFERENT_FIRST_DEFINITIONS)
def test_first_definition_tokens_reflect_semantic_change(language, before, after):
    assert tokenize_first_definition(language, before) != tokenize_first_definition(language, after)


@pytest.mark.parametrize(("language", "before", "after"), EQUIVALENT_LAST_DEFINITIONS)
def test_last_definition_tokens_ignore_formatting(language, before, after):
    assert tokenize_last_definition(language, before) == tokenize_last_definition(language, after)


@pytest.mark.parametrize(("language", "before", "after"), DIFFERENT_LAST_DEFINITIONS)
def test_last_definition_tokens_reflect_semantic_change(language, before, after):
    assert tokenize_last_definition(language, before) != tokenize_last_definition(language, after)


def tokenize_symbol(language, source, name):
    """Return the tokens of each definition of `name` in `source`."""
    definitions = parse_source(language, source).definitions
    matches = [definition for definition in definitions if definition.name == name]
    assert matches, f"no definition is named {name!r}"
    return tokenize_definitions(language, source, *matches)


@pytest.mark.parametrize(
    ("language", "qualifier", "template"),
    [
        ("python", "", "def NAME(n): return n and NAME(n - 1) + db.old(old=1)"),
        ("python", "", "def NAME(n):\n  old = n\n  return old"),
        ("python", "A.", "class A:\n  def NAME(self): return self.NAME() or old(self.db.old)"),
        ("python", "", "class NAME:\n  def f(self): return super(NAME, self).f()"),
        ("javascript", "", "export const NAME = (n) => n && NAME(n - 1) + db.old"),
        ("python", "A.", "class A:\n  def NAME(a): pass\n  @NAME.setter\n  def NAME(a, b): pass"),
        ("tsx", "", "function NAME() { return <NAME><NAME /></NAME> }"),
        ("javascript", "", "exports.NAME = function NAME() {}"),
        ("javascript", "", "function NAME(old) { return old }"),
        ("typescript", "", "function NAME(old: A) { return old }"),
        ("typescript", "A.", "class A { @b() NAME() { return this.NAME() + old() } }"),
        ("typescript", "", "interface NAME { next: NAME }"),
    ],
)
def test_tokens_ignore_rename_of_self_references(language, qualifier, template):
    before = tokenize_symbol(language, template.replace("NAME", "old"), qualifier + "old")
    after = tokenize_symbol(language, template.replace("NAME", "new1"), qualifier + "new1")
    assert before == after


def test_tokens_keep_same_name_on_other_receiver():
    source = "class A:\n  def add(self): self.db.add()\n  def drop(self): self.db.drop()"
    assert tokenize_symbol("python", source, "A.add") != tokenize_symbol("python", source, "A.drop")


def test_tokens_exclude_sibling_definitions():
    expected = tokenize_symbol("typescript", "class A { @b c() {} }", "A.c")
    assert tokenize_symbol("typescript", "class A { a = 1; @b c() {}; d() {} }", "A.c") == expected


def test_tokens_include_decorators():
    before = tokenize_symbol("typescript", "class A { @b c() {} }", "A.c")
    assert tokenize_symbol("typescript", "class A { @e c() {} }", "A.c") != before
