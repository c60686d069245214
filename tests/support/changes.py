"""The pull request check, as its tests run it."""

import json
from typing import Any

from orven_testing import Scratch


def check_change(project: Scratch, *arguments: str, level: str = "stale") -> Any:
    """Return the report of `theory diff --fail-on level`, after checking its exit status."""
    command = ("theory", "diff", *arguments, "--fail-on", level)
    result = project.run("--json", *command)
    report = json.loads(result.out)
    assert result.status == (1 if report["problems"] else 0)
    return report


def list_problems(project: Scratch, *arguments: str, level: str = "stale") -> list[tuple[str, str]]:
    """Return the code and the id of each problem that `check_change` reports."""
    problems = check_change(project, *arguments, level=level)["problems"]
    return [(problem["code"], problem["id"]) for problem in problems]


def render_diff(project: Scratch, output_format: str, *arguments: str) -> str:
    return project.run("theory", "diff", *arguments, "--format", output_format).out


def start_work_branch(project: Scratch) -> None:
    """Commit the working tree, and switch to a new branch named `work`."""
    project.commit()
    project.git("switch", "-qc", "work")
