"""Filling the store's cache in a child process, so that a server stays small and responsive."""

import gc
from pathlib import Path

from orven_core.common.child_process import read_parent_request, run_child
from orven_core.project.project import open_project


def warm_theory_cache(root: Path) -> None:
    run_child(__name__, root)


if __name__ == "__main__":
    gc.set_threshold(100_000)
    project = open_project(read_parent_request()[0])
    if project.paths.is_writable():
        project.run(lambda project: project.theory.open_theory().list_summaries())
