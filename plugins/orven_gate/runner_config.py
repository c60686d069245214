"""The files and options that configure test runners."""

import configparser
import json
import posixpath
import re
import tomllib
from collections.abc import Callable
from itertools import product

from orven_core import Workspace
from orven_gate.contracts import compile_patterns

CONFIG_FILE_PATTERNS = """
    conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini tox.toml noxfile.py
    runtests.py sitecustomize.py usercustomize.py sitecustomize/ entry_points.txt
    jest.config.* jest.setup.* vitest.config.* vitest.workspace.* vitest.setup.* .mocharc.*
    karma.conf.* ava.config.* playwright.config.* cypress.config.* .taprc .npmrc bunfig.toml
    .rspec spec_helper.rb rails_helper.rb test_helper.rb phpunit.xml phpunit.xml.dist
    .cargo/config .cargo/config.toml nextest.toml junit-platform.properties testng.xml
    .mvn/*.config *.runsettings xunit.runner.json .gitattributes
""".split()  # noqa: SIM905
# A project module with one of these names would be imported instead of the test runner.
RUNNER_MODULES = ("pytest", "_pytest", "pluggy", "unittest")
PACKAGE_JSON_KEYS = ("scripts", "jest", "mocha", "ava", "tap", "vitest")

is_runner_config = compile_patterns(
    [f"**/{pattern}" for pattern in CONFIG_FILE_PATTERNS]
    + ["".join(parts) for parts in product(("", "src/"), RUNNER_MODULES, (".py", "/"))]
)


def _parse_pyproject(text: str) -> object:
    tools = tomllib.loads(text).get("tool", {})
    return {name: tools[name] for name in ("pytest", "tox") if name in tools}


def _parse_setup_cfg(text: str) -> object:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    return {name: dict(parser[name]) for name in ("tool:pytest", "tox:tox") if name in parser}


def _parse_package_json(text: str) -> object:
    return {key: value for key, value in json.loads(text).items() if key in PACKAGE_JSON_KEYS}


MANIFEST_PARSERS: dict[str, Callable[[str], object]] = {
    "pyproject.toml": _parse_pyproject,
    "setup.cfg": _parse_setup_cfg,
    "package.json": _parse_package_json,
}
"""Each parser returns only the test runner's settings, so the work may still add a dependency."""


def changes_runner_config(path: str, before: Workspace, after: Workspace) -> bool:
    """Return whether the change to `path` from `before` to `after` affects how tests are run."""
    parse_settings = MANIFEST_PARSERS.get(posixpath.basename(path))
    if parse_settings is None:
        return is_runner_config(path)
    versions = before.read(path), after.read(path)
    try:
        old, new = (parse_settings(text.decode("utf-8-sig")) if text else {} for text in versions)
    except (ValueError, TypeError, AttributeError, RecursionError, configparser.Error):
        return True
    return old != new


def find_junit_path(command: str) -> str:
    """Return the `--junitxml` path in `command` if it is clearly inside the project, or ""."""
    match = re.search(r"--junit-?xml[= ](\w[\w./-]*)(\s|$)", command)
    return match[1] if match and ".." not in match[1] and "cd " not in command else ""
