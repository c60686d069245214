"""What a static set contains. In each sample, exactly the files named `unused` are unreachable."""

import pytest

from orven_core.code.dependencies.comparison import DependencyComparer
from orven_core.code.dependencies.static import StaticSetBuilder

# The first file of each sample is the test.
SAMPLES = {
    "python": {
        "tests/test_cart.py": "import json, helper, missing\nfrom shop.cart import total\n"
        "patch('shop.tax.rate')\nopen(HERE / 'rates.csv')\nopen(f'cases/{name}.txt')\n",
        "tests/rates.csv": "1\n",
        "tests/cases/empty.txt": "\n",
        "tests/cases/input.py": "",
        "tests/test_unused.py": "",
        "conftest.py": "pytest_plugins = ['fixtures']\n",
        "fixtures.py": "",
        "tools/helper.py": "",
        "pyproject.toml": "[project.scripts]\nshop = 'shop.unused:main'\n",
        "uv.lock": "",
        "src/shop/__init__.py": "",
        "src/shop/cart.py": "def total():\n    from . import money, gone\n",
        "src/shop/money.py": "",
        "src/shop/tax.py": "",
        "src/shop/unused.py": "",
        "src/shop/unused/json.py": "",
        "unused.md": "",
    },
    "javascript": {
        "app/cart.test.js": "import 'react'; import 'node:fs'; import {a} from '@shop/lib';\n"
        "import '#log'; vi.mock('./mail'); require('./rates.json');\n",
        "app/__snapshots__/cart.test.js.snap": "",
        "app/__snapshots__/unused.test.js.snap": "",
        "app/package.json": '{"main": "unused.js", "dependencies": {"react": "19"},'
        ' "imports": {"#log": "./log.js"}, "jest": {"setupFiles": ["<rootDir>/polyfill"]}}',
        "app/log.js": "",
        "app/mail.js": "",
        "app/polyfill.js": "",
        "app/rates.json": "{}",
        "app/unused.js": "",
        "lib/package.json": '{"name": "@shop/lib", "main": "dist/index.js"}',
        "lib/src/index.js": "export * from './a.js';\n",
        "lib/src/a.js": "export const a = 1;\n",
        "vitest.config.js": "export default {root: './app', setupFiles: ['./setup.js']};\n",
        "setup.js": "",
        "pnpm-lock.yaml": "",
    },
    "javascript directory": {"a.test.js": "import './lib';\n", "lib/index.js": ""},
    "javascript alias": {
        "a.test.js": "import {a} from '@library';\n",
        "src/core/a.js": "",
        "unused.test.js": "",
    },
    "javascript computed import": {
        "a.test.js": "import './load.js';\n",
        "load.js": "export const load = (name) => import(`./locales/${name}.js`);\n",
        "locales/de.js": "",
        "examples/unused.js": "",
    },
    "python process": {
        "tests/test_cli.py": "import subprocess\n",
        "tests/server.py": "",
        "shop/cli.py": "",
        "e2e/unused.py": "",
    },
    "go": {
        "cart/cart_test.go": 'package cart\nimport ("net/http"; "shop.dev/x/tax")\n',
        "cart/main_test.go": "package cart\n",
        "cart/cart.go": "package cart\n//go:embed schema.sql static\nvar files embed.FS\n",
        "cart/schema.sql": "",
        "cart/static/css/a.css": "",
        "cart/testdata/deep/a.golden": "",
        "tax/tax.go": "package tax\n",
        "tax/unused_test.go": "package tax\n",
        "net/http/unused.go": "package http\n",
        "go.mod": "module shop.dev/x\n",
        "go.sum": "",
    },
    "java": {
        "src/test/java/shop/CartTest.java": "package shop;\nclass CartTest { tax.Rate rate; }\n",
        "src/test/java/shop/UnusedTest.java": "package shop;\nclass UnusedTest {}\n",
        "src/main/java/shop/Cart.java": "package shop;\nclass Cart {}\n",
        "src/main/java/tax/Rate.java": "package tax;\npublic interface Rate {}\n",
        "src/main/java/eu/Vat.java": "package eu;\nclass Vat implements tax.Rate {}\n",
        "src/main/java/mail/Unused.java": "package mail;\nclass Unused {}\n",
        "src/main/resources/app.properties": "",
        "pom.xml": "",
    },
    "csharp": {
        "Tests/CartTests.cs": "namespace Shop.Tests;\nclass CartTests { Cart cart; }\n",
        "Shop/Cart.cs": "namespace Shop;\nclass Cart {}\n",
        "Shop/Shop.csproj": "",
        "Text/Text.cs": "static class Strings { static int Width(this string text) => 1; }\n",
        "Mail/Unused.cs": "namespace Mail;\nclass Unused {}\n",
    },
    "rust": {
        "shop/tests/cart.rs": "mod common;\nuse shop::total;\n",
        "shop/tests/common/mod.rs": "",
        "shop/tests/unused.rs": "",
        "shop/Cargo.toml": '[package]\nname = "shop"\n',
        "shop/src/lib.rs": 'const A: &str = include_str!("../a.txt");\nfn f() { tax::rate(); }\n',
        "shop/src/deep/display.rs": "const MAX: u8 = limits::MAX;\n",
        "shop/a.txt": "",
        "tax/Cargo.toml": '[package]\nname = "tax"\n',
        "tax/src/lib.rs": "",
        "limits/Cargo.toml": '[package]\nname = "limits"\n',
        "limits/src/lib.rs": "",
        "unused/src/lib.rs": "",
        "Cargo.lock": "",
    },
    "c": {
        "tests/test_cart.c": '#include "shop.h"\nint main(void) { return total(); }\n',
        "include/shop.h": "int total(void);\n",
        "src/cart.c": "int total(void) { return round_cents(); }\n",
        "src/money.c": "int round_cents(void) { return 0; }\n",
        "src/unused.c": "int main(void) { return 0; }\n",
        "Makefile": "",
    },
    "ruby": {
        "spec/cart_spec.rb": "require 'pricing'\ndescribe LineItem do\nend\n",
        "spec/spec_helper.rb": "",
        "app/models/line_item.rb": "class LineItem\nend\n",
        "vendor/lib/pricing.rb": "",
        "app/models/unused.rb": "class Unused\nend\n",
        "Gemfile.lock": "",
    },
    "unparsed": {
        "test/cart.bats": "run bin/cart",
        "test/setup.bats": "",
        "bin/cart": "",
        "unused.md": "",
    },
}


def write_sample(orven, name):
    """Write the sample `name`, and return a builder for it and the symbol of its test."""
    for path, source in SAMPLES[name].items():
        orven.write(path, source)
    codebase = orven.project().open_codebase()
    return StaticSetBuilder(codebase), codebase.get_symbol(next(iter(SAMPLES[name])))


@pytest.mark.parametrize("name", SAMPLES)
def test_set_has_exactly_the_reachable_files(project_without_git, name):
    builder, test = write_sample(project_without_git, name)
    expected = {path for path in SAMPLES[name] if "unused" not in path.lower()}
    assert set(builder.collect_dependencies([test]).files) == expected


def test_unlocated_test_may_be_in_any_file(project_without_git):
    builder, subject = write_sample(project_without_git, "python")
    files = builder.collect_dependencies([subject], is_test_located=False).files
    assert set(SAMPLES["python"]) - set(files) == {"unused.md"}


@pytest.mark.parametrize(
    ("name", "new_path", "expected"),
    [
        ("go", "tax/init.go", ["tax/"]),
        ("go", "tax/new_test.go", []),
        ("go", "cart/testdata/new/b.golden", ["cart/testdata/"]),
        ("javascript directory", "lib.js", ["./"]),
        ("javascript directory", "lib.test.js", []),
        ("python", "tests/conftest.py", ["tests/"]),
        ("python", "pytest.ini", ["./"]),
        ("python", "src/missing/__init__.py", ["./"]),
        ("python", "src/shop/gone.py", ["src/shop/"]),
        ("python", "src/shop/new.py", []),
    ],
)
def test_new_file_matters_where_it_is_loaded(project_without_git, name, new_path, expected):
    builder, test = write_sample(project_without_git, name)
    dependency_set = builder.build_set([test])
    project_without_git.write(new_path, "")
    comparer = DependencyComparer(project_without_git.project().open_codebase())
    assert comparer.find_changes(dependency_set) == expected
