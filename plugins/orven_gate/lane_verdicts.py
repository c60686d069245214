"""Committing an accepting verdict on the branch of a lane."""

from contextlib import closing
from pathlib import Path

from orven_core import Workspace
from orven_gate import gate
from orven_gate.checkouts import apply_overlay, open_checkout
from orven_gate.records import FileContent, Lane, Verdict
from orven_gate.repository import TaskRepository
from orven_gate.scope_check import THEORY_FILE_PATTERN
from orven_gate.worktrees import restore_lane


def commit_verdict(workspace: Workspace, lane: Lane, evaluation: gate.GateEvaluation) -> Verdict:
    """Record `evaluation`, and commit exactly the files that this writes in `lane`.

    It is recorded in a clean checkout, since the gate has not checked the lane's uncommitted files.
    """
    repository = TaskRepository(workspace)
    with open_checkout(workspace, evaluation.verdict.commit, ()) as checkout:
        with closing(workspace.open(checkout.root)) as clean_workspace:
            verdict = gate.record_verdict(clean_workspace, evaluation)
        untracked_paths = repository.list_untracked_paths(checkout.root)
        files = {
            path: FileContent.from_bytes((checkout.root / path).read_bytes())
            for path in filter(THEORY_FILE_PATTERN.fullmatch, untracked_paths)
        }
    restore_lane(repository, lane)
    # Reversed, so that each record is written before the log file that refers to it.
    apply_overlay(Path(lane.path), dict(sorted(files.items(), reverse=True)))
    repository.commit_paths(Path(lane.path), list(files), f"Accept {lane.task}")
    return verdict
