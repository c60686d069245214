"""The built-in runners: the command for a test name, and what the body of a test does."""

import os
import shlex

import pytest

from orven_core.operations.evidence.test_plans import plan_tests
from orven_core.theory.evidence.declared_tests import DeclaredTests
from orven_core.theory.evidence.test_locator import TestLocator as Locator
from orven_testing import Scratch

JS_SOURCE = """\
describe("it's (a) $ledger", () => {
  it("posts", () => { expect(post()).toBe(1); });
  it.each(rows)("adds %d", (n) => expect(add(n)).toBe(n));
  it("is emptied", () => { /* expect(post()).toBe(1); */ });
  it("logs", async () => { console.log("todo"); expect(true).toBe(true); });
  it("returns", () => { if (true) return; expect(post()).toBe(1); });
  it("may return", () => { if (isSlow) return; expect(post()).toBe(1); });
  it("only calls", () => { post(); });
});
"""
FILES = {
    "tests/test_fees.py": "class TestFees:\n    def test_rate(self):\n        assert rate()\n"
    "def test_prints():\n    'Docstring.'\n    print('todo')\n"
    "def test_returns():\n    return\n    assert rate()\n"
    "def test_helper():\n    assert_rate_is_capped()\n"
    "def test_raises():\n    with pytest.raises(ValueError):\n        rate()\n",
    "jest/package.json": '{"devDependencies": {"mocha": "1"}, "scripts": {"test": "jest"}}',
    "jest/a.test.js": JS_SOURCE,
    "vitest/a.test.ts": 'import { it } from "vitest";\n' + JS_SOURCE,
    "mocha/.mocharc.yml": "",
    "mocha/test/a.js": JS_SOURCE,
    "node/a.test.js": 'const { it } = require("node:test");\n' + JS_SOURCE,
    "other/a.test.js": JS_SOURCE,
    "go/go.mod": "module example.com/bank\n",
    "go/ledger/a_test.go": "package ledger\nfunc TestFees(t *testing.T) { t.Fatal(fee()) }\n"
    'func TestReturns(t *testing.T) {\n\tt.Log("x")\n\treturn\n\tt.Fatal(fee())\n}\n',
    "maven/pom.xml": "",
    "maven/core/pom.xml": "",
    "maven/core/src/test/java/bank/LedgerTest.java": "package bank;\nclass LedgerTest {\n"
    "  @Test void posts() { assertEquals(1, post()); }\n"
    "  @Test void idles() { System.out.println(1); assertTrue(true); }\n}\n",
    "gradle/settings.gradle": "",
    "gradle/app/build.gradle.kts": "",
    "gradle/app/src/test/kotlin/AuditTest.kt": "package bank\nclass AuditTest {\n"
    "  @Test fun audits() { assertEquals(1, audit()) }\n"
    '  @Test fun sleeps() { println("x") }\n}\n',
    "rust/Cargo.toml": "",
    "rust/src/lib.rs": "#[cfg(test)]\nmod tests {\n    #[test]\n"
    "    fn rounds() { assert_eq!(round(), 1); }\n"
    "    #[test]\n    fn rests() { assert!(true); }\n}\n",
    "net/FeeTests.cs": "namespace Bank.Tests;\nclass FeeTests {\n"
    "  [Fact] public void Charges() { Assert.Equal(1, Fee()); }\n"
    "  [Fact] public void Waits() { Assert.True(true); }\n}\n",
    "php/CartTest.php": "<?php\nnamespace Shop;\nclass CartTest {\n"
    "  public function testAdds() { $this->assertSame(1, add()); }\n"
    "  public function testStops() { $this->assertTrue(true); }\n}\n",
    "spec/cart_spec.rb": 'RSpec.describe Cart do\n  it "adds" do\n    expect(add).to eq(1)\n  end\n'
    '  it "halts" do\n    puts "todo"\n  end\nend\n',
}
GROUP_PATTERN = r"^ ?(it's \(a\) \$ledger "
# A test name, the working directory of its command, and arguments that the command must have.
COMMANDS = [
    ("TestFees::test_rate[1]", "", ["pytest", "tests/test_fees.py::TestFees::test_rate"]),
    ("tests/test_fees.py", "", ["pytest", "tests/test_fees.py"]),
    ("jest/a.test.js > posts", "jest", ["jest", f"--testNamePattern={GROUP_PATTERN}posts$)"]),
    ("jest/a.test.js > adds 2", "jest", [f"--testNamePattern={GROUP_PATTERN}adds .*$)"]),
    ("vitest/a.test.ts > posts", "", ["vitest", "vitest/a.test.ts"]),
    ("mocha/test/a.js > it's (a) $ledger", "mocha", [f"--grep={GROUP_PATTERN})", "test/a.js"]),
    ("node/a.test.js > posts", "", ["node", "--test-name-pattern=^(posts)$"]),
    ("ledger.TestFees/flat_rate", "go", ["go", "-run=^(TestFees)$", "./ledger"]),
    ("LedgerTest#posts", "maven", ["mvn", "-Dtest=bank.LedgerTest#posts", "-pl", "core"]),
    ("bank.LedgerTest", "maven", ["-Dtest=bank.LedgerTest"]),
    ("AuditTest.audits", "gradle", ["gradle", ":app:test", "--tests=bank.AuditTest.audits"]),
    ("tests::rounds", "rust", ["cargo", "tests::rounds"]),
    ("FeeTests.Charges", "", ["dotnet", "FullyQualifiedName~Bank.Tests.FeeTests.Charges"]),
    (r"Shop\CartTest::testAdds", "", ["vendor/bin/phpunit", r"/\b(CartTest::testAdds)\b/"]),
    ("Cart adds", "", ["rspec", "^(Cart ?adds)", "spec/cart_spec.rb"]),
]
EMPTY_TESTS = "test_prints, test_returns, is emptied, logs, returns, TestReturns, idles, sleeps"
EMPTY_TESTS += ", rests, Waits, testStops, Cart halts"
ASSERTING_TESTS = "test_rate, test_helper, test_raises, posts, adds 2, may return, audits, rounds"
ASSERTING_TESTS += ", ledger.TestFees, Charges, testAdds, Cart adds"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    scratch = Scratch(tmp_path_factory.mktemp("runners"))
    for path, source in FILES.items():
        scratch.write(path, source)
    return scratch.project()


@pytest.mark.skipif(os.name == "nt", reason="checks POSIX quoting")
@pytest.mark.parametrize(("name", "directory", "expected_arguments"), COMMANDS)
def test_command_runs_named_test(project, name, directory, expected_arguments):
    plan = plan_tests(project, project.open_codebase(), [name])
    (line,) = plan.test_commands
    *_, option, command = shlex.split(line)
    arguments = shlex.split(command.removeprefix("(").removesuffix(")") if directory else command)
    assert option == "--run"
    assert (arguments[:2] == ["cd", f"./{directory}"]) == bool(directory)
    assert set(expected_arguments) <= set(arguments), arguments


def test_name_without_known_runner_has_warning(project):
    plan = plan_tests(project, project.open_codebase(), ["other/a.test.js > posts", "absent"])
    assert (plan.test_commands, len(plan.warnings)) == ([], 2)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (EMPTY_TESTS, (True, False)),
        (ASSERTING_TESTS, (False, True)),
        ("only calls", (False, False)),
    ],
)
def test_body_is_classified(project, names, expected):
    declared_tests = DeclaredTests(Locator(project.open_codebase()))
    kinds = {
        name: {body[:2] for body in declared_tests.inspect_bodies(name).values()}
        for name in names.split(", ")
    }
    assert kinds == dict.fromkeys(kinds, {expected})  # noqa: RUF024
