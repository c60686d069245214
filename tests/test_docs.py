"""The documentation agrees with the code: its commands, links, references and settings."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sysconfig

import pytest

from orven_core.common.config import SETTING_FIELDS
from support.paths import CHECKOUT_ROOT

SEARCH_PATH = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
LINK_PATTERN = re.compile(r"\]\(([\w./-]+)(?:#[\w-]+)?\)")


def read_checkout_file(path):
    return (CHECKOUT_ROOT / path).read_text("utf-8")


def find_code_blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", read_checkout_file(page), re.DOTALL)


def iter_console_steps(page):
    """Yield the arguments and the documented output of each console command in `page`."""
    for block in find_code_blocks(page, "console"):
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            command, _, output = step.partition("\n")
            yield shlex.split(command), output.strip()


@pytest.mark.parametrize("page", ["README.md", "examples/payments/README.md"])
def test_documented_commands_print_documented_output(page, tmp_path):
    project_root = shutil.copytree(CHECKOUT_ROOT / "examples/payments", tmp_path / "payments")
    steps = list(iter_console_steps(page))
    assert len(steps) > 0
    for (program, *arguments), expected_output in steps:
        result = subprocess.run(
            [shutil.which(program, path=SEARCH_PATH), *arguments],
            cwd=project_root,
            env=os.environ | {"PATH": SEARCH_PATH},
            capture_output=True,
            encoding="utf-8",
        )
        assert result.returncode == 0, result.stdout + result.stderr
        # An ellipsis in the documented output matches any text.
        pattern = ".*".join(map(re.escape, re.split(r"\n?…\n?", expected_output)))
        assert re.fullmatch(pattern, result.stdout.strip(), re.DOTALL), result.stdout


def test_readme_shows_ci_test_command():
    (line,) = [line for line in read_checkout_file(".ci/run").splitlines() if "&& pytest" in line]
    command = line.partition(" --junitxml")[0]
    assert command in read_checkout_file("README.md")


def test_relative_links_have_existing_targets():
    links = [
        (page, target)
        for page_pattern in ("*.md", "docs/**/*.md", "examples/*/*.md")
        for page in CHECKOUT_ROOT.glob(page_pattern)
        for target in LINK_PATTERN.findall(page.read_text("utf-8"))
    ]
    assert len(links) > 0
    assert [(page, target) for page, target in links if not (page.parent / target).exists()] == []


def test_generated_references_are_current():
    generated_pages = runpy.run_path(CHECKOUT_ROOT / "docs/generate.py")["render_pages"]()
    assert "plugin-api.md" in generated_pages
    for name, expected in generated_pages.items():
        actual = read_checkout_file(f"docs/reference/{name}")
        assert actual == expected, "Run `python docs/generate.py`."


def test_every_setting_is_documented():
    page_text = read_checkout_file("docs/settings.md")
    assert [key for key in SETTING_FIELDS if f"| `{key}` |" not in page_text] == []


def test_plugin_tutorial_matches_scaffolded_code(project_without_git, monkeypatch):
    monkeypatch.chdir(project_without_git.root)
    project_without_git("plugins", "new", "short", "--kind", "checker")
    source = project_without_git.read("orven-plugin-short/orven_plugin_short/__init__.py")
    assert find_code_blocks("docs/plugins.md", "python")[0] in source
