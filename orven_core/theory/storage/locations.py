"""The paths by which a store names its files: relative to the project's root, or else absolute."""

from pathlib import Path

from orven_core.common.paths import LOCAL_DIRECTORY

PUBLISHED_DIRECTORY = "orven-evidence:/results"
"""Stands for the result files on all copies of the evidence branch. It is not on disk."""
TRANSITIONS_DIRECTORY = f"{LOCAL_DIRECTORY}/transitions"
RESULT_DIRECTORY_SUFFIXES = ("/results", "/transitions")
"""The directories that have only result files, and no subdirectories."""


def to_store_path(root: Path, path: Path) -> str:
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
