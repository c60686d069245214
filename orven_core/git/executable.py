"""Finding git on PATH, without running a program that came with a project."""

import errno
import os
from contextlib import suppress
from pathlib import Path

from orven_core.common.paths import is_project_root

EXECUTABLE_NAME = "git.exe" if os.name == "nt" else "git"


def find_git_executable(root: Path) -> Path:
    """Return the absolute path of the first git on PATH that is outside the project `root`.

    A bare name is unsafe: Windows searches the current directory first, as does any system for a
    relative entry of PATH. `shutil.which` does the same.
    """
    project_directories = _list_project_directories(root)
    for directory in filter(os.path.isabs, os.get_exec_path()):
        executable = Path(directory, EXECUTABLE_NAME)
        if os.path.isfile(executable) and os.access(executable, os.X_OK):
            real_directory = Path(os.path.realpath(directory))
            if not any(map(real_directory.is_relative_to, project_directories)):
                return executable
    raise FileNotFoundError(errno.ENOENT, "PATH has no git outside the project", EXECUTABLE_NAME)


def _list_project_directories(root: Path) -> list[Path]:
    """Return `root`, and each project that contains it or the current directory."""
    start_directories = [Path(os.path.realpath(root))]
    directories = set(start_directories)
    with suppress(OSError):  # The current directory may have been deleted.
        start_directories.append(Path(os.path.realpath(os.curdir)))
    for start in start_directories:
        with suppress(OSError):
            directories.update(filter(is_project_root, (start, *start.parents)))
    # The home directory and its ancestors contain the user's own installations.
    home = Path(os.path.realpath(os.path.expanduser("~")))
    return [directory for directory in directories if not home.is_relative_to(directory)]
