"""The example plugins and newly scaffolded plugins install and pass their own tests."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from support.paths import CHECKOUT_ROOT

EXAMPLES = sorted((CHECKOUT_ROOT / "examples").glob("orven-plugin-*"))
KINDS = ("language", "framework", "ingester", "checker", "eviction", "command")


def assert_packages_pass_tests(packages, site_directory):
    """Install `packages` in `site_directory`, and run the tests of each."""

    def run_module(*arguments, cwd=None):
        environment = os.environ | {
            "PYTHONPATH": str(site_directory),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        command = [sys.executable, "-P", "-m", *arguments]
        result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr

    pip_options = ("--no-index", "--no-compile", "--no-build-isolation", "--target", site_directory)
    run_module("pip", "install", *pip_options, *packages)
    for package in packages:
        run_module("pytest", "-q", "-pno:cacheprovider", "-c", "pyproject.toml", cwd=package)


def follow_checker_tutorial(project):
    """Create the package of the tutorial in the working directory, and return its path."""
    page = (CHECKOUT_ROOT / "docs/tutorial-checker.md").read_text("utf-8")
    arguments = shlex.split(re.search(r"(?m)^orven (plugins new .*)", page)[1])
    package = Path(project(*arguments)["path"]).resolve()
    replacements = re.findall(r"(?s)Replace `(.*?)`.*?```python\n(.*?)```", page)
    assert len(replacements) == page.count("```python")
    for path, source in replacements:
        assert (package / path).exists()
        (package / path).write_text(source, "utf-8")
    return package


def test_example_plugins_pass_their_tests(tmp_path):
    assert EXAMPLES
    assert_packages_pass_tests(EXAMPLES, tmp_path)


def test_scaffolded_plugins_pass_their_tests(project_without_git, tmp_path, monkeypatch):
    project, site_directory = project_without_git, tmp_path / "site"
    monkeypatch.chdir(project.root)
    packages = [
        Path(project("plugins", "new", f"my-{kind}", "--kind", kind)["path"]).resolve()
        for kind in KINDS
    ]
    assert_packages_pass_tests([*packages, follow_checker_tutorial(project)], site_directory)
    output = project.process("plugins", env={"PYTHONPATH": str(site_directory)}).out
    for kind in KINDS:
        assert re.search(
            rf"my-{kind} \(orven-plugin-my-{kind} 0.1.0\): (theory )?my-{kind}", output
        )


@pytest.mark.parametrize(
    ("name", "error_code"),
    [("../up", "invalid-argument"), ("Two Words", "invalid-argument"), ("taken", "exists")],
)
def test_scaffolding_rejects_unusable_name(project_without_git, monkeypatch, name, error_code):
    project = project_without_git
    monkeypatch.chdir(project.root)
    project.write("orven-plugin-taken/mine.txt", "mine")
    error = project.error("plugins", "new", name, "--kind", "checker")
    assert error["code"] == error_code
    assert name in error["message"]
    assert [file.name for file in project.root.parent.rglob("*.*")] == ["mine.txt"]
