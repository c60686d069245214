import os

from support.gate import CONTRACT_PATH, build_contract


def test_approve_starts_no_program_from_project(gate_project, monkeypatch, tmp_path):
    marker = tmp_path / "ran"
    for name in ("sh", "rm", "git.bat"):
        gate_project.write(name, f'#!/bin/sh\necho > "{marker}"\n')
        (gate_project.root / name).chmod(0o755)
    gate_project.commit()
    gate_project.write(CONTRACT_PATH, build_contract(contract_keys='setup = "git --version"'))
    monkeypatch.chdir(gate_project.root)
    monkeypatch.setenv("PATH", os.curdir + os.pathsep + os.environ["PATH"])
    gate_project("task", "approve", "once", "--yes")
    assert not marker.exists()
