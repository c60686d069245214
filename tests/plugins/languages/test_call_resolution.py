"""Resolution of calls across files."""

import pytest

from orven_core.code.graph.adjacent_symbols import find_adjacent_symbols
from orven_core.code.graph.graph import Graph
from orven_core.code.symbol_lookup import resolve_selector
from orven_core.operations.code.graph import find_callees

GO_TAX_SOURCE = "package tax\nfunc Rate() {}\n"
# For each project: the callee's selector, the caller's selector, and the files.
CROSS_FILE_PROJECTS = {
    "go import": (
        "tax/rate.go#Rate",
        "cmd/main.go#run",
        {
            "go.mod": "module example.test/shop\n",
            "tax/rate.go": GO_TAX_SOURCE,
            "old/tax/rate.go": GO_TAX_SOURCE,
            "cmd/main.go": 'package main\nimport t "example.test/shop/tax"\n'
            "func run() { t.Rate() }",
        },
    ),
    "go method in another file": (
        "b.go#Cart.Sum",
        "a.go#Cart.Pay",
        {
            "a.go": "package p\ntype Cart struct{}\nfunc (c *Cart) Pay() { c.Sum() }\n",
            "b.go": "package p\nfunc (c Cart) Sum() {}\nfunc (o Other) Sum() {}\n",
        },
    ),
    "rust nested use": (
        "src/tax/eu.rs#rate",
        "src/cart.rs#run",
        {
            "src/lib.rs": "mod cart; mod tax;\nfn rate() {}\n",
            "src/tax/mod.rs": "pub mod eu;\n",
            "src/tax/eu.rs": "pub fn rate() {}\n",
            "src/cart.rs": "use crate::{tax::{self, eu::rate as r}};\nfn run() { r() }\n",
        },
    ),
    "rust path": (
        "src/tax.rs#rate",
        "src/cart.rs#run",
        {
            "src/main.rs": "mod cart; mod tax;\n",
            "src/tax.rs": "pub fn rate() {}\n",
            "src/cart.rs": "fn run() { super::tax::rate() }\n",
        },
    ),
    "rust workspace": (
        "tax/src/lib.rs#Table.rate",
        "app/src/main.rs#run",
        {
            "tax/Cargo.toml": '[package]\nname = "shop-tax"\n',
            "tax/src/lib.rs": "pub struct Table;\nimpl Table { pub fn rate(&self) {} }\n",
            "app/src/main.rs": "use shop_tax::Table;\nfn run(t: &Table) { t.rate() }\n",
        },
    ),
    "rust macro in tests": (
        "src/lib.rs#rate",
        "src/lib.rs#tests.run",
        {"src/lib.rs": "fn rate() {}\nmod tests { use super::*; fn run() { assert!(rate()); } }\n"},
    ),
    "java": (
        "core/src/shop/Tax.java#Tax.rate",
        "app/src/app/Cart.java#Cart.run",
        {
            "core/src/shop/Tax.java": "package shop;\nclass Tax { void rate() {} }\n",
            "core/src/old/Tax.java": "package old;\nclass Tax { void rate() {} }\n",
            "app/src/app/Cart.java": "package app;\nimport shop.Tax;\n"
            "class Cart { Tax tax; void run() { tax.rate(); } }\n",
        },
    ),
    "java static import": (
        "src/shop/Tax.java#Tax.rate",
        "src/app/Cart.java#Cart.run",
        {
            "src/shop/Tax.java": "package shop;\nclass Tax { static void rate() {} }\n",
            "src/app/Cart.java": "package app;\nimport static shop.Tax.rate;\n"
            "class Cart { void run() { rate(); } }\n",
        },
    ),
    "csharp": (
        "Lib/Tax.cs#Tax.Rate",
        "App/Cart.cs#Cart.Run",
        {
            "Lib/Tax.cs": "namespace Shop.Pay;\nclass Tax { void Rate() {} }\n",
            "Old/Tax.cs": "namespace Old;\nclass Tax { void Rate() {} }\n",
            "App/Cart.cs": "using Shop.Pay;\n"
            "class Cart { void Run() { var tax = new Tax(); tax?.Rate(); } }\n",
        },
    ),
    "c": (
        "lib/tax.c#rate",
        "app/main.c#run",
        {
            "lib/include/shop/tax.h": "API int rate(void);\n",
            "lib/tax.c": '#include "shop/tax.h"\nint rate(void) { return 1; }\n',
            "app/main.c": "#include <shop/tax.h>\nvoid run(void) { rate(); }\n",
        },
    ),
    "cpp": (
        "tax.cc#Tax.rate",
        "app/main.cc#run",
        {
            "tax.h": "namespace shop { class Tax { int rate(); }; }\n",
            "tax.cc": '#include "tax.h"\nnamespace shop { int Tax::rate() { return 1; } }\n',
            "app/main.cc": '#include "../tax.h"\nvoid run(shop::Tax* tax) { tax->rate(); }\n',
        },
    ),
}

# In each project the first two files define `rate`. Only imports and types determine that `total`,
# in the third file, calls the first.
DUPLICATE_NAME_PROJECTS = {
    "ruby-field": {
        "lib/tax.rb": "module Shop\n class Tax\n  def rate; end\n end\nend",
        "lib/fee.rb": "class Fee\n def rate; end\nend",
        "app/cart.rb": "require 'tax'\nclass Cart\n def initialize\n  @tax = Shop::Tax.new\n end\n"
        " def total\n  @tax.rate\n end\nend",
    },
    "ruby-mixin": {
        "lib/tax.rb": "module Tax\n def rate; end\nend",
        "lib/fee.rb": "module Fee\n def rate; end\nend",
        "app/cart.rb": "require_relative '../lib/tax'\nclass Cart\n include Tax\n"
        " def total\n  rate * 2\n end\nend",
    },
    "php": {
        "lib/Tax.php": "<?php namespace Shop; class Tax { function rate() {} }",
        "old/Tax.php": "<?php namespace Old; class Tax { function rate() {} }",
        "app/Cart.php": "<?php use Shop\\Tax as T; class Cart {"
        " function __construct(private T $tax) {} function total() { $this->tax->rate(); } }",
    },
    "kotlin-field": {
        "lib/Tax.kt": "package shop.tax\nclass Tax { fun rate() = 1 }",
        "old/Tax.kt": "package shop.old\nclass Tax { fun rate() = 1 }",
        "app/Cart.kt": "import shop.tax.Tax\nclass Cart(val tax: Tax) { fun total() = tax.rate() }",
    },
    "kotlin-function": {
        "lib/Rates.kt": "package shop.tax\nfun rate() = 1",
        "old/Rates.kt": "package shop.old\nfun rate() = 1",
        "app/Cart.kt": "import shop.tax.rate as r\nfun total() = r()",
    },
    "swift": {
        "app/Rate.swift": "extension Tax { func rate() {} }",
        "app/Types.swift": "struct Tax {}\nstruct Fee { func rate() {} }",
        "app/Cart.swift": "func total(tax: Tax) { tax.rate() }",
    },
    "swift-result": {
        "app/Tax.swift": "struct Tax { func rate() {} }\nfunc find() -> Tax? { nil }",
        "app/Fee.swift": "struct Fee { func rate() {} }",
        "app/Cart.swift": "func total() { if let tax = find() { tax.rate() } }",
    },
    "scala": {
        "lib/Tax.scala": "package shop.tax\nobject Tax { def rate = 1 }",
        "old/Tax.scala": "package shop.old\nobject Tax { def rate = 1 }",
        "app/Cart.scala": "import shop.tax.Tax\nobject Cart { def total = Tax.rate + 1 }",
    },
    "bash": {
        "lib/tax.sh": "tax::rate() { :; }",
        "old/tax.sh": "tax::rate() { :; }",
        "bin/cart.sh": 'source "$ROOT/lib/tax.sh"\ntotal() { tax::rate 1; }',
    },
    "vue": {
        "src/tax.ts": "export function rate() {}",
        "src/fee.ts": "export function rate() {}",
        "src/Cart.vue": "<script setup lang='ts'>\nimport { rate } from './tax'\n"
        "function total() { watch({ rate() {} }); rate(); return { rate() {} } }\n</script>",
    },
}


@pytest.mark.parametrize("project_name", CROSS_FILE_PROJECTS)
def test_cross_file_call_is_resolved(project_without_git, project_name):
    callee, caller, files = CROSS_FILE_PROJECTS[project_name]
    for path, source in files.items():
        project_without_git.write(path, source)
    edges = project_without_git("graph", "callers", callee)["edges"]
    assert (caller, "resolved") in [(edge["selector"], edge["basis"]) for edge in edges]


@pytest.mark.parametrize("files", DUPLICATE_NAME_PROJECTS.values(), ids=DUPLICATE_NAME_PROJECTS)
def test_call_skips_unrelated_function_of_same_name(project_without_git, files):
    for path, source in files.items():
        project_without_git.write(path, source + "\n")
    codebase = project_without_git.project().open_codebase()
    callee_path, unrelated_path, caller_path = files

    def find_callers(path):
        edges = Graph(codebase).find_callers(resolve_selector(codebase, f"{path}#rate"))
        return [(edge.source, edge.basis) for edge in edges]

    caller = resolve_selector(codebase, f"{caller_path}#total")
    assert find_callers(callee_path) == [(caller.selector, "resolved")]
    assert find_callers(unrelated_path) == []


def test_java_call_follows_edited_package_declaration(project_without_git):
    scratch = project_without_git
    scratch.write("app/Main.java", "import shop.*;\nclass Main { void run() { Tax.rate(); } }\n")
    scratch.write("a/T.java", "package shop;\nclass Tax { static void rate() {} }")
    scratch.write("b/T.java", "package other;\nclass Tax { static void rate() {} }")
    project = scratch.project()

    def find_graph_callees():
        edges = find_callees(project, "Main.run").edges
        return {edge.selector for edge in edges if edge.basis == "resolved" and edge.kind == "call"}

    def find_adjacent_callees():
        codebase = project.open_codebase()
        selectors = find_adjacent_symbols(codebase, resolve_selector(codebase, "Main.run")).callees
        return {selector for selector in selectors if "rate" in selector}

    assert find_graph_callees() == find_adjacent_callees() == {"a/T.java#Tax.rate"}
    scratch.edit("a/T.java", "shop", "gone")
    scratch.edit("b/T.java", "other", "shop")
    assert find_graph_callees() == find_adjacent_callees() == {"b/T.java#Tax.rate"}


def test_java_package_does_not_reexport_imports(project_without_git):
    project = project_without_git
    project.write("shop/Tax.java", "package shop;\nclass Tax { static void rate() {} }\n")
    project.write("shop/Cart.java", "package shop;\nimport other.Tax;\nclass Cart {}\n")
    project.write("other/Tax.java", "package other;\nclass Tax { static void rate() {} }\n")
    project.write("Main.java", "import shop.Tax;\nclass Main { void run() { Tax.rate(); } }\n")
    selectors = [edge["selector"] for edge in project("graph", "callees", "run")["edges"]]
    methods = [selector for selector in selectors if selector.endswith("rate")]
    assert methods == ["shop/Tax.java#Tax.rate"]
