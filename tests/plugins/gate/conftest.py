import shutil

import pytest

from support.gate import PYTEST, GateProject, build_contract


@pytest.fixture
def gate_project(orven):
    return GateProject(orven.root).commit_sample_files()


@pytest.fixture(scope="session")
def approved_template_root(tmp_path_factory):
    project = GateProject(tmp_path_factory.mktemp("approved"))
    project.git("init", "-q", "-b", "main")
    project.commit_sample_files().propose_invariant("src/pay/refund.py#fee")
    contract = build_contract(
        run=f"{PYTEST} tests/test_refund.py",
        scope='"src/pay/**", "tests/**", "pyproject.toml"',
        protect='"tests/test_refund.py"',
    )
    project.approve_task(contract)
    project.git("switch", "-qc", "work")
    return project.root


@pytest.fixture
def approved_project(approved_template_root, tmp_path):
    """On the branch `work`. `main` has an approved pytest criterion and an invariant on `fee`."""
    ignore = shutil.ignore_patterns("local")
    return GateProject(shutil.copytree(approved_template_root, tmp_path / "project", ignore=ignore))
