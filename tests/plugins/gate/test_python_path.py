"""Criteria import the commit's code, even if the working tree is installed."""

import sys
import sysconfig
import venv
from pathlib import Path

from support.gate import BUGGY_SOURCE, CONTRACT_PATH, FIXED_SOURCE, SOURCE_PATH, build_contract


def test_gate_ignores_working_tree_on_python_path(approved_project, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(approved_project.root / "src"))
    approved_project.write(SOURCE_PATH, FIXED_SOURCE)
    verdict = approved_project.assert_rejected({"criterion-failed"}, "retry")
    assert "assert 10 == 5" in verdict["findings"][0]["output"]


def test_gate_ignores_editable_install(gate_project, tmp_path):
    venv.create(tmp_path / "env", symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", {"base": tmp_path / "env", "platbase": tmp_path / "env"})
    Path(paths["purelib"], "pay.pth").write_text(str(gate_project.root / "src"))
    gate_project.write(SOURCE_PATH, FIXED_SOURCE)
    gate_project.write(CONTRACT_PATH, build_contract(f'"{paths["scripts"]}/python" tests/check.py'))
    gate_project("task", "approve", "once", "--yes")
    gate_project.git("add", ".orven")
    gate_project.git("commit", "-qm", "approve")
    gate_project.assert_rejected({"criterion-failed"}, "retry")
    gate_project.commit("fix")
    gate_project.write(SOURCE_PATH, BUGGY_SOURCE)
    gate_project.assert_accepted()
