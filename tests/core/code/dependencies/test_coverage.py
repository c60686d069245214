"""Which bodies a coverage report drops. The reports are abridged from those of the real tools."""

import pytest

from orven_core import OrvenError
from orven_core.code.dependencies.static import StaticSetBuilder
from orven_core.theory.evidence.coverage_reports import read_coverage
from orven_reports import orven_ingesters

SCRIPT = """\
export function total() {
  return tax();
}
export function tax() {
  register((x) => x, () => 0);
  register((x) => x + 1);
  return 1;
}
export function clear() {
  return 0;
}
"""
FILES = {
    "web/cart.js": SCRIPT,
    "web/cart.test.js": "import './cart.js';\nimport './mail.js';\n",
    "web/mail.js": "export function send() {\n  return 1;\n}\n",
    "web/cli.test.js": "import './cart.js';\nimport 'node:child_process';\n",
    "go/go.mod": "module shop.dev/x\n",
    "go/cart/cart_test.go": "package cart\n",
    "go/cart/cart.go": 'package cart\nimport "shop.dev/x/tax"\n'
    "func Total() int { return tax.Rate() }\nfunc Clear() int { return 0 }\n",
    "go/tax/tax_test.go": "package tax\n",
    "go/tax/tax.go": "package tax\nfunc Rate() int {\n\tf = func() int {\n\t\treturn 1\n\t}\n"
    "\treturn 2\n}\n",
    "java/shop/CartTest.java": "package shop;\nclass CartTest {}\n",
    "java/shop/Cart.java": "package shop;\nclass Cart {\n  void total() {\n    check();\n  }\n"
    "  void check() {\n    Errors.raise();\n  }\n  void clear() {\n    size = 0;\n  }\n}\n",
}
LCOV = (
    "TN:\nSF:/ci/work/web/cart.js\nFN:1,total\nFN:4,tax\nFN:5,(anonymous_2)\nFN:5,(anonymous_3)\n"
    "FN:6,(anonymous_4)\nFN:9,clear\nFNDA:1,total\nFNDA:1,tax\nFNDA:1,(anonymous_2)\n"
    "FNDA:0,(anonymous_3)\nFNDA:0,(anonymous_4)\nFNDA:0,clear\n"
    "DA:2,1\nDA:5,1\nDA:6,1\nDA:7,1\nDA:10,0\nend_of_record\n"
)
COBERTURA = (
    '<?xml version="1.0" ?><!DOCTYPE coverage SYSTEM "coverage-04.dtd"><coverage line-rate="0.5">'
    "<sources><source>C:\\ci\\web</source></sources><packages><package><classes>"
    '<class filename="cart.js"><lines><line number="2" hits="1"/><line number="7" hits="1"/>'
    '<line number="10" hits="0"/></lines></class></classes></package></packages></coverage>'
)
JACOCO = (
    '<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd"><report name="shop">'
    '<package name="shop"><sourcefile name="Cart.java"><line nr="4" mi="0" ci="2"/>'
    '<line nr="7" mi="2" ci="0"/><line nr="10" mi="2" ci="0"/></sourcefile></package></report>'
)
GO_CART = "mode: set\n" + "".join(
    f"shop.dev/x/cart/cart.go:{block}\n" for block in ("3.18,3.39 1 1", "4.18,4.30 1 0")
)
GO_TAX = "".join(
    f"shop.dev/x/tax/tax.go:{block}\n"
    for block in ("2.17,3.17 1 {0}", "3.17,5.3 1 0", "6.2,6.10 1 {0}")
)
WEB = ["web/cart.js#total", "web/cart.test.js"]
GO = ["go/cart/cart.go#Total", "go/cart/cart_test.go"]
JAVA = ["java/shop/Cart.java#Cart.total", "java/shop/CartTest.java"]
CASES = {
    "one of two closures on a line ran": (WEB, [LCOV], {"tax@2", "clear"}),
    "lines only": (WEB, [COBERTURA], {"clear"}),
    "reports are merged": (WEB, [COBERTURA, COBERTURA.replace('hits="0"', 'hits="3"')], set()),
    "the subject did not run": (WEB, [COBERTURA.replace('2" hits="1', '2" hits="0')], set()),
    "the test starts a process": ([WEB[0], "web/cli.test.js"], [LCOV], set()),
    "a callee may have thrown": (JAVA, [JACOCO], {"Cart.clear"}),
    "each package alone": (GO, [GO_CART + GO_TAX.format(0)], {"Clear"}),
    "all packages": (GO, [GO_CART + GO_TAX.format(1) + GO_TAX.format(0)], {"Clear", "Rate@0"}),
}


@pytest.fixture
def codebase(project_without_git):
    for path, source in FILES.items():
        project_without_git.write(path, source)
    return project_without_git.project().open_codebase()


def read_texts(codebase, *texts):
    paths = [codebase.root.parent / f"coverage{index}" for index in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    return read_coverage(paths, orven_ingesters(), codebase)


def test_only_unentered_bodies_are_dropped(codebase):
    for name, (selectors, texts, expected) in CASES.items():
        builder = StaticSetBuilder(codebase, read_texts(codebase, *texts))
        files = builder.collect_dependencies(list(map(codebase.get_symbol, selectors))).files
        assert {body for parts in files.values() for body in parts.names} == expected, name


def test_report_of_other_code_narrows_nothing(codebase):
    for old, new, cause in [
        ("DA:10,0", "DA:40,0", "more lines than web/cart.js"),
        ("DA:10,0", "DA:12,0", "line 12 of web/cart.js, which is blank"),
        ("FN:9,clear", "FN:7,clear", "clear on line 7"),
        ("web/cart.js", "shop/basket.js", "names no project file"),
    ]:
        coverage = read_texts(codebase, LCOV.replace(old, new))
        assert not coverage.reports
        assert cause in coverage.warnings[0]


def test_truncated_report_is_refused(codebase):
    repeated_blocks = GO_CART + GO_CART.splitlines()[1]
    for text in (LCOV[:-15], COBERTURA[:-9], JACOCO[:-9], GO_CART[:-5], repeated_blocks):
        with pytest.raises(OrvenError, match="truncated"):
            read_texts(codebase, text)


def test_claim_stays_active_until_code_that_ran_changes(orven, tmp_path):
    orven.write("web/cart.js", SCRIPT)
    orven.write("web/cart.test.js", "import {total} from './cart.js';\ntest('adds', total);\n")
    orven.commit()
    options = ["--subject", WEB[0], "--test", "web/cart.test.js > adds", "--kind", "invariant"]
    orven("theory", "propose", "--statement", "The total includes tax.", *options)
    (report := tmp_path / "junit.xml").write_text(
        '<testsuite><testcase classname="web/cart.test.js" name="adds"/></testsuite>'
    )
    (coverage := tmp_path / "lcov.info").write_text(LCOV)
    orven("theory", "evidence", "--report", report, "--coverage", coverage)
    for old, new, expected in [
        ("return 0;", "return -1;", ("active", None)),
        ("x + 1", "x + 22", ("active", None)),
        ("return 1;", "return 22;", ("stale", "untested")),
    ]:
        orven.edit("web/cart.js", old, new)
        [claim] = orven("theory", "recall", "--status", "all")["claims"]
        assert (claim["status"], claim["stale_cause"]) == expected
