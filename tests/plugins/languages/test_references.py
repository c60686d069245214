"""The references and imports in a file, and the resolution of imports to files."""

import pytest

from orven_core.code.graph.graph import Graph
from support.languages import LANGUAGES, parse_source


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        (
            "ruby",
            "class A < B\n include C\n def d\n  e\n  F::G.new.h(1)\n end\nend",
            "base B, base C, call e, call F.G.new().h",
        ),
        (
            "php",
            "<?php class A extends B { use C; function d() { $this->e(); (new F)->g(); H::i(); } }",
            "base B, base C, call $this.e, call F().g, call H.i",
        ),
        (
            "kotlin",
            "class A : B(), C {\n fun d() {\n e()\n F()\n .g { }\n }\n}",
            "base B, base C, call e, call F().g",
        ),
        (
            "swift",
            "class A: B { func d() { e(); try F().g(); self.h?.i() } }",
            "base B, call e, call F().g, call self.h.i",
        ),
        (
            "scala",
            "class A extends B with C[D] { def d = { e[Int](1); new F().g(); h max 1 } }",
            "base B, base C, call e, call F().g, call h.max",
        ),
        ("bash", "a() { add-item 1 | b; c=$(d); }", "call add-item, call b, call d"),
        ("vue", "<script>class A extends B { c() { d() } }</script>", "base B, call d"),
    ],
)
def test_parse_returns_calls_and_bases(language, source, expected):
    references = parse_source(language, source).links.references
    labels = {f"{reference.kind} {reference.target}" for reference in references}
    assert set(expected.split(", ")) <= labels


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        (
            "php",
            "<?php use A\\B\\C as D; use A\\{E, F as G};",
            [("A\\B", "C", "D"), ("A", "E", ""), ("A", "F", "G")],
        ),
        (
            "kotlin",
            "import a.B\nimport a.b.c.D as E\nimport a.b.*\n",
            [("a", "B", ""), ("a.b.c", "D", "E"), ("a.b", "*", "")],
        ),
        (
            "scala",
            "import a.B\nimport a.b.c.{D => E, F}\nimport a.b._\n",
            [("a", "B", ""), ("a.b.c", "D", "E"), ("a.b.c", "F", ""), ("a.b", "*", "")],
        ),
    ],
)
def test_parse_returns_imports(language, source, expected):
    imports = parse_source(language, source).links.imports
    assert [(item.module, item.name, item.alias) for item in imports] == expected


@pytest.mark.parametrize(
    ("importer", "source", "module_path", "module_source"),
    [
        ("spec/a.rb", "require 'shop/tax'", "lib/shop/tax.rb", ""),
        ("lib/a/b.rb", "require_relative '../tax'", "lib/tax.rb", ""),
        (
            "web/a.php",
            "<?php use App\\Shop\\Tax;",
            "src/Tax.php",
            "<?php\nnamespace App\\Shop;",
        ),
        ("web/a.php", "<?php require __DIR__ . '/../tax.php';", "tax.php", ""),
        ("app/A.kt", "import shop.tax.rate\n", "lib/Rates.kt", "package shop.tax"),
        ("app/A.scala", "import shop.tax._", "lib/Rates.scala", "package shop.tax"),
        ("Tests/A.swift", "@testable import Shop", "Sources/Shop/Tax.swift", ""),
        ("bin/a.sh", 'source "$(dirname "$0")/../lib/tax.sh"', "lib/tax.sh", ""),
        ("bin/a.sh", ". ./tax.sh", "bin/tax.sh", ""),
        ("src/A.vue", "<script>import { rate } from './tax'</script>", "src/tax.ts", ""),
        (
            "src/A.svelte",
            "<script>import B from './B.svelte'</script>",
            "src/B.svelte",
            "",
        ),
    ],
)
def test_import_resolves_once_file_exists(
    project_without_git, importer, source, module_path, module_source
):
    def get_imported_paths():
        (resolved_import,) = Graph(project_without_git.project().open_codebase()).resolve_imports(
            importer
        )
        return resolved_import.paths

    project_without_git.write(importer, source)
    assert get_imported_paths() == ()
    project_without_git.write(module_path, module_source)
    assert get_imported_paths() == (module_path,)


def test_go_import_resolves_only_under_module_path(project_without_git):
    project_without_git.write("go.mod", "module example.test/shop\n")
    for filename in ("a.go", "b.go", "b_test.go"):
        project_without_git.write(f"errors/{filename}", "package errors\n")
    files = Graph(project_without_git.project().open_codebase()).scope_loader
    assert LANGUAGES["go"].resolve_import("errors", "main.go", files) == []
    paths = LANGUAGES["go"].resolve_import("example.test/shop/errors", "main.go", files)
    assert paths == ["errors/a.go", "errors/b.go"]
