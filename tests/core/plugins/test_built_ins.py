"""The built-in plugins pass the public conformance checks, and the core names none of them."""

import re
from codecs import BOM_UTF8
from pathlib import Path

import pytest

import orven_core
from orven_core import CoverageIngester
from orven_eviction import orven_eviction
from orven_languages import orven_languages
from orven_reports import orven_ingesters
from orven_testing import check_checker, check_eviction, check_ingester, check_language
from support.paths import CHECKOUT_ROOT

REPORTS_DIRECTORY = CHECKOUT_ROOT / "tests/data/reports"
SCRIPT = "function total(n) {\n  return n * 2;\n}\n"
METHOD = "class Cart {\n  int total(int n) {\n    return n * 2;\n  }\n}"
SAMPLES = {
    "bash": ("a.sh", "total() {\n  echo $(($1 * 2))\n}\n", "total"),
    "c": ("a.c", "int total(int n) {\n  return n * 2;\n}\n", "total"),
    "cpp": ("a.cpp", METHOD + ";\n", "Cart.total"),
    "csharp": ("a.cs", METHOD + "\n", "Cart.total"),
    "go": ("a.go", "package a\n\nfunc Total(n int) int {\n\treturn n * 2\n}\n", "Total"),
    "java": ("Cart.java", METHOD + "\n", "Cart.total"),
    "javascript": ("a.js", SCRIPT, "total"),
    "kotlin": ("a.kt", "fun total(n: Int): Int {\n    return n * 2\n}\n", "total"),
    "markdown": ("a.md", "# Total\n\nIt is n * 2.\n", "Total"),
    "php": ("a.php", "<?php\nfunction total($n) {\n  return $n * 2;\n}\n", "total"),
    "python": ("a.py", "def total(n):\n    return n * 2\n", "total"),
    "ruby": ("a.rb", "def total(n)\n  n * 2\nend\n", "total"),
    "rust": ("a.rs", "fn total(n: u8) -> u8 {\n    n * 2\n}\n", "total"),
    "scala": ("a.scala", "def total(n: Int): Int = {\n  n * 2\n}\n", "total"),
    "svelte": ("a.svelte", f"<script>\n{SCRIPT}</script>\n", "total"),
    "swift": ("a.swift", "func total(n: Int) -> Int {\n    return n * 2\n}\n", "total"),
    "tsx": ("a.tsx", SCRIPT, "total"),
    "typescript": ("a.ts", SCRIPT, "total"),
    "vue": ("a.vue", f"<script>\n{SCRIPT}</script>\n", "total"),
}
MANIFESTS = [
    ("Dockerfile", "FROM alpine AS total\nRUN expr 1 * 2\n"),
    ("main.tf", 'resource "a" "total" {\n  count = 1 * 2\n}\n'),
    ("compose.yaml", "services:\n  total:\n    image: a\n    command: expr 1 * 2\n"),
]
CART = "from tax import rate\n\ndef total(n):\n    return n * rate()\n"
# For each condition, an edit that violates it: the path, the old text and the new text.
VIOLATING_EDITS = {
    "unchanged": ("cart.py", "n *", "n +"),
    "test:test_total": ("cart.py", "n *", "n +"),
    "attested:90d": ("cart.py", "n *", "n +"),
    "signature": ("cart.py", "(n)", "(n, m)"),
    "exists": ("cart.py", CART, ""),
    "dependencies": ("tax.py", "2", "3"),
    "contains:rate": ("cart.py", "* rate()", "* 2"),
    "lacks:eval": ("cart.py", "n *", "eval(n) *"),
    "no-import:web": ("cart.py", "from tax", "import web\nfrom tax"),
    "only-called-from:api/": ("tax.py", "def rate", "import cart\ncart.total(1)\ndef rate"),
}
# For each ingester, a sample report and its numbers of tests by outcome.
SAMPLE_REPORTS = {
    "ctrf": ("jest.ctrf.json", {"pass": 3, "fail": 2, "skip": 1}),
    "go-json": ("go.jsonl", {"pass": 3, "fail": 2, "skip": 1}),
    "jest-json": ("jest.json", {"pass": 3, "fail": 2, "skip": 1}),
    "junit": ("jest.xml", {"pass": 4, "fail": 1, "skip": 1}),
    "libtest": ("cargo.txt", {"pass": 2, "fail": 1, "skip": 1}),
    "mocha-json": ("mocha.json", {"pass": 1, "fail": 2, "skip": 1}),
    "nunit": ("nunit.xml", {"pass": 2, "fail": 1, "skip": 1}),
    "pytest-json": ("pytest.json", {"pass": 2, "fail": 3, "skip": 2}),
    "pytest-reportlog": ("pytest.jsonl", {"pass": 2, "fail": 4, "skip": 1}),
    "pytest-trace": ("../pytest-trace.json", {"pass": 2, "fail": 1, "skip": 1}),
    "rspec-json": ("rspec.json", {"pass": 1, "fail": 1, "skip": 1}),
    "tap": ("node.tap", {"pass": 2, "fail": 2, "skip": 1}),
    "trx": ("dotnet.trx", {"pass": 2, "fail": 1, "skip": 1}),
}


@pytest.mark.parametrize("name", [language.name for language in orven_languages()])
def test_language_conforms(orven, name):
    path, source, symbol = SAMPLES[name]
    check_language(orven, path, source, symbol=symbol, edit=("* 2", "* 3"))


@pytest.mark.parametrize(("path", "source"), MANIFESTS)
def test_infrastructure_language_conforms(orven, path, source):
    orven.write(path, source)
    symbol = orven("show", "total")["symbols"][0]["name"]
    check_language(orven, path, source, symbol=symbol, edit=("* 2", "* 3"))


@pytest.mark.parametrize("condition", VIOLATING_EDITS)
def test_checker_conforms(orven, condition):
    def add_warrants(claim_id):
        options = ("--kind", "ci-run", "--source", "CI", "--summary", "Green")
        orven("theory", "evidence", *options, "--test", "test_total=pass")
        orven("theory", "attest", claim_id)

    orven.write("cart.py", CART)
    orven.write("tax.py", "def rate():\n    return 2\n")
    edit = VIOLATING_EDITS[condition]
    check_checker(orven, condition, ["total"], edit=edit, warrant=add_warrants)


def test_every_checker_has_conformance_case(orven):
    tested_names = {condition.partition(":")[0] for condition in VIOLATING_EDITS}
    assert orven.project().plugins.list_descriptors("checker").keys() == tested_names


@pytest.mark.parametrize(
    "ingester",
    [ingester for ingester in orven_ingesters() if not isinstance(ingester, CoverageIngester)],
    ids=lambda ingester: ingester.name,
)
def test_ingester_conforms(orven, ingester):
    file_name, expected_counts = SAMPLE_REPORTS[ingester.name]
    report = REPORTS_DIRECTORY / file_name
    check_ingester(ingester, report.read_bytes().removeprefix(BOM_UTF8), expected_counts)
    assert orven("theory", "evidence", "--report", report)["tests"] == expected_counts


def test_eviction_policy_conforms():
    check_eviction(*orven_eviction())


def test_core_source_names_no_language_format_or_client(orven):
    plugins = orven.project().plugins
    names = {
        name
        for kind in ("language", "ingester", "client")
        for name in plugins.list_descriptors(kind)
    }
    # Markdown is one of Orven's output formats. The others are common words or directory names.
    names -= {"markdown", "c", "go", "cursor", "tap", "terraform"}
    names |= {"pytest", "django", "jest"}
    name_pattern = re.compile(rf"\b({'|'.join(names)})\b", re.IGNORECASE)
    mentions = {
        f"{file.name}: {name}"
        for file in Path(orven_core.__file__).parent.rglob("*.py")
        for name in name_pattern.findall(file.read_text("utf-8"))
    }
    assert mentions == set()
