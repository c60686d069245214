"""Finding a project's root, even if a sparse checkout or `git clean` removed its `.orven`."""

import os
from pathlib import Path

from orven_core.api.errors import NotFoundError
from orven_core.common.paths import ORVEN_DIRECTORY, ProjectPaths, is_project_root
from orven_core.git.sparse_checkout import find_sparse_checkout


def find_root(explicit_root: str | Path | None = None, *, start: Path | None = None) -> Path:
    """Return `explicit_root`, else `ORVEN_ROOT`, else the nearest project at or above `start`."""
    if root_name := explicit_root or os.environ.get("ORVEN_ROOT"):
        root = Path(os.path.expanduser(root_name)).resolve()
        if not root.is_dir():
            raise NotFoundError(f"{root_name} is not a directory", "Check -C/--root or ORVEN_ROOT.")
        return root
    start = (start or Path.cwd()).resolve()
    directories = [start, *start.parents]
    root = next(filter(is_project_root, directories), start)
    subdirectories = directories[: directories.index(root)]
    return next((path for path in subdirectories if _has_files_in_git(root, path)), root)


def _has_files_in_git(root: Path, directory: Path) -> bool:
    """Return whether `directory`, below `root`, has a data directory or an omitted `.orven`."""
    if os.path.isdir(ProjectPaths(directory).common_directory):
        return True
    prefix = f"{directory.relative_to(root).as_posix()}/{ORVEN_DIRECTORY}/"
    checkout = find_sparse_checkout(root)
    return bool(checkout and any(path.startswith(prefix) for path in checkout.files.blob_ids))
