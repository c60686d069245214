"""The workflow of docs/pull-requests.md and `action.yml`, run against a bare repository."""

import os
import re
import shutil
import subprocess
import sysconfig

import pytest
import yaml

from orven_testing import Scratch
from support.paths import CHECKOUT_ROOT
from support.theory import TheoryProject

DOCUMENTATION = (CHECKOUT_ROOT / "docs/pull-requests.md").read_text("utf-8")
WORKFLOW = re.search("```yaml\n(.*?)```", DOCUMENTATION, re.DOTALL)[1]
ACTION = yaml.safe_load((CHECKOUT_ROOT / "action.yml").read_bytes())
# A fake Python that cannot start without LD_LIBRARY_PATH. `-m venv` copies it as both programs.
FAKE_PYTHON_SCRIPT = """#!/bin/sh
echo "${LD_LIBRARY_PATH:?}"; echo "$1"
if [ "$3" = venv ]; then mkdir -p "$4/bin"; cp "$0" "$4/bin/python"; cp "$0" "$4/bin/orven"; fi
"""
PROTECT_MAIN_HOOK = """#!/bin/sh
[ "$1" != refs/heads/main ]
"""

pytestmark = pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="needs bash")


class FakeGitHub:
    """A bare copy of `project` with a protected `main`, and a runner for the workflow's jobs."""

    def __init__(self, project, directory):
        self.directory = directory
        self.origin = Scratch(directory / "origin.git")
        project.git("clone", "-q", "--bare", ".", str(self.origin.root))
        self.origin.write("hooks/update", PROTECT_MAIN_HOOK).chmod(0o755)
        self.run_count = 0

    @property
    def summary_file(self):
        """The step summary of the latest job."""
        return self.directory / f"summary{self.run_count}"

    def list_refs(self):
        return self.origin.git("show-ref")

    def update_main(self, project):
        self.origin.git("fetch", "-q", str(project.root), "main:main")

    def run_job(self, job_name, fork=None, is_merge_group=False, is_shallow=False, on_clone=None):
        """Run a job on `main`, merged with `fork` if given. Return its exit status and output."""
        self.run_count += 1
        checkout = Scratch(self.directory / f"run{self.run_count}")
        checkout.git("clone", "-q", str(self.origin.root), ".")
        if on_clone:
            on_clone()
        if fork:
            checkout.git("fetch", "-q", str(fork.root), "HEAD")
            checkout.git("switch", "-q", "--detach")
            checkout.git("merge", "-q", "--no-ff", "--no-edit", "FETCH_HEAD")
        if is_shallow:
            checkout.write(".git/shallow", checkout.git("rev-parse", "HEAD").strip() + "\n")
        base_commit = self.origin.git("rev-parse", "main").strip() if is_merge_group else ""
        job = yaml.safe_load(WORKFLOW)["jobs"][job_name]
        search_path = [sysconfig.get_path("scripts"), os.environ["PATH"]]
        environment = os.environ | {
            "CI": "true",
            "PATH": os.pathsep.join(search_path),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "RUNNER_TEMP": str(self.directory),
            "GITHUB_BASE_REF": "main" if fork and not is_merge_group else "",
            "GITHUB_OUTPUT": str(self.directory / "output"),
            "GITHUB_STEP_SUMMARY": str(self.summary_file),
        }
        exit_status, output = 0, ""
        for step in iter_script_steps(job["steps"], base_commit):
            if exit_status == 0 or step.get("if") == "${{ !cancelled() }}":
                process = subprocess.run(
                    ["bash", "-eo", "pipefail", "-c", step["run"]],
                    cwd=checkout.root,
                    env=environment | step.get("env", {}),
                    capture_output=True,
                    encoding="utf-8",
                )
                exit_status |= 0 if step.get("continue-on-error") else process.returncode
                output += process.stdout + process.stderr
        return exit_status, output


def iter_script_steps(steps, merge_group_base):
    """Yield the `steps` that run a script, expanding Orven's action without its installation."""
    for step in steps:
        if "run" in step:
            yield step
        elif "/orven@" in step["uses"]:
            defaults = {name: spec["default"] for name, spec in ACTION["inputs"].items()}
            inputs = defaults | step["with"]
            substitutions = {f"${{{{ inputs.{name} }}}}": value for name, value in inputs.items()}
            substitutions["${{ github.event.merge_group.base_sha }}"] = merge_group_base
            for action_step in ACTION["runs"]["steps"]:
                if action_step["id"] not in ("python", "install"):
                    env = {name: substitutions[value] for name, value in action_step["env"].items()}
                    yield {"run": action_step["run"], "env": env, "if": step.get("if")}


@pytest.fixture
def github(review_project, tmp_path):
    review_project.propose_claim("--test", "test_never_negative", statement="Never negative.")
    review_project.record_outcome("pass")
    review_project.commit()
    return FakeGitHub(review_project, tmp_path)


def test_check_job_runs_tests_of_fork_without_pushing(review_project, github):
    refs = github.list_refs()
    review_project.edit("pay.py", "max(remaining, 0)", "max(0, remaining)")
    review_project.commit()
    exit_status, output = github.run_job("check", fork=review_project)
    assert exit_status == 0, output

    # The suite still passes, because the test that would fail is removed.
    review_project.edit("pay.py", "max(0, remaining)", "remaining")
    review_project.write("test_pay.py", "def test_other():\n    assert True\n")
    review_project.commit()
    exit_status, output = github.run_job("check", fork=review_project)
    assert exit_status == 1
    assert "::error file=pay.py,line=1,endLine=3," in output
    assert "Never negative." in github.summary_file.read_text("utf-8")
    assert github.list_refs() == refs


def test_check_job_compares_merge_group_with_its_base(review_project, github):
    review_project.edit("pay.py", "max(remaining, 0)", "remaining")
    review_project.write("test_pay.py", "def test_other():\n    assert True\n")
    review_project.commit()
    exit_status, output = github.run_job("check", fork=review_project, is_merge_group=True)
    assert exit_status == 1
    assert "::error file=pay.py," in output


def test_check_job_names_fetch_depth_in_shallow_checkout(review_project, github):
    review_project.write("README", "Payments\n")
    review_project.commit()
    exit_status, output = github.run_job("check", fork=review_project, is_shallow=True)
    assert exit_status == 2
    assert "fetch-depth: 0" in output


def test_install_step_sets_library_path_only_for_orven(tmp_path):
    runner = Scratch(tmp_path / "runner temp")
    python = runner.write("python/bin/python", FAKE_PYTHON_SCRIPT)
    python.chmod(0o755)
    (step,) = (step for step in ACTION["runs"]["steps"] if step["id"] == "install")
    environment = {
        "PATH": os.environ["PATH"],
        "PYTHON": str(python),
        "RUNNER_TEMP": str(runner.root),
        "GITHUB_PATH": str(runner.root / "paths"),
    }
    subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], env=environment, check=True)
    command = [runner.read("paths").strip() + "/orven", "a b"]
    output = subprocess.check_output(command, env={"LD_LIBRARY_PATH": "/job"}, text=True)
    assert output.splitlines() == [f"/job:{runner.root}/python/lib", "a b"]


def test_concurrent_publish_jobs_both_share_their_results(review_project, github, tmp_path):
    commits = []

    def merge_edit(old, new):
        review_project.edit("pay.py", old, new)
        commits.append(review_project.commit())
        github.update_main(review_project)

    def publish_next_commit():
        merge_edit("remaining", "left")
        assert github.run_job("publish")[0] == 0

    merge_edit("max(remaining, 0)", "max(0, remaining)")
    exit_status, output = github.run_job("publish", on_clone=publish_next_commit)
    assert exit_status == 0, output
    assert "rejected" in output
    assert github.origin.git("rev-parse", "main").strip() == commits[-1]
    teammate = TheoryProject(tmp_path / "teammate")
    teammate.git("clone", "-q", str(github.origin.root), ".")
    for commit in commits:
        teammate.git("switch", "-q", "--detach", commit)
        assert [claim["status"] for claim in teammate.get_claims().values()] == ["active"]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_workflow_with_action(orven):
    orven.write("action.yml", (CHECKOUT_ROOT / "action.yml").read_bytes())
    orven.write(".github/workflows/claims.yml", WORKFLOW.replace("OWNER/orven@COMMIT", "./"))
    process = subprocess.run(["actionlint"], cwd=orven.root, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
