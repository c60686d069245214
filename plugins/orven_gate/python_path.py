"""The `PYTHONPATH` that makes Python import a checkout's code instead of an editable install."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

SOURCE_DIRECTORIES = ("src", "lib")
MANIFEST_NAMES = ("pyproject.toml", "setup.py", "setup.cfg")
SAMPLE_DIRECTORIES = {"test", "tests", "testing", "testdata", "fixtures", "examples", "templates"}


def find_import_roots(
    toplevel: Path, manifests: Iterable[str], root: Path, subject_paths: Iterable[str]
) -> list[Path]:
    """Return the import roots of the subjects and of each Python project in a checkout.

    `manifests` are relative to `toplevel`, and `subject_paths` to the project's `root`.
    """
    roots = [_find_import_root(root, root / path) for path in subject_paths if path.endswith(".py")]
    for manifest in map(Path, manifests):
        if SAMPLE_DIRECTORIES.isdisjoint(manifest.parts):
            directory = toplevel / manifest.parent
            roots.append(directory / "src" if (directory / "src").is_dir() else directory)
    return [directory for directory in dict.fromkeys(roots) if not _shadows_stdlib(directory)]


def build_python_path(toplevel: Path, worktrees: Sequence[Path], roots: Iterable[Path]) -> str:
    """Return a `PYTHONPATH` for the checkout at `toplevel`. It precedes installed packages.

    Current search path entries inside the user's `worktrees` are mapped into the checkout and come
    first, followed by `roots` and by the other entries of the current `PYTHONPATH`.
    """
    inherited = list(map(Path, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))))
    editable = (Path(entry) for entry in sys.path if not entry.endswith("-packages"))
    mapped = {path: _map_to_checkout(path, toplevel, worktrees) for path in (*inherited, *editable)}
    unmapped = [path for path in inherited if mapped[path] is None]
    entries = [*filter(None, mapped.values()), *roots, *unmapped]
    return os.pathsep.join(map(str, dict.fromkeys(entries)))


def _map_to_checkout(directory: Path, toplevel: Path, worktrees: Sequence[Path]) -> Path | None:
    """Return the checkout's copy of `directory`, if that is inside one of `worktrees`."""
    if not directory.is_absolute():
        return None
    path = directory.resolve()
    copies = (toplevel / path.relative_to(tree) for tree in worktrees if path.is_relative_to(tree))
    return next(filter(Path.is_dir, copies), None)


def _find_import_root(root: Path, file: Path) -> Path:
    """Return the directory above the outermost package of `file`, or a source directory above."""
    parents = [parent for parent in file.parents if parent.is_relative_to(root)][:-1]
    packages = [parent for parent in parents if (parent / "__init__.py").exists()]
    package_root = packages[-1].parent if packages else file.parent
    sources = (parent for parent in parents if parent.name in SOURCE_DIRECTORIES)
    return next(filter(package_root.is_relative_to, sources), package_root)


def _shadows_stdlib(directory: Path) -> bool:
    """Return whether `directory` has a module such as `types.py`, and so is no import root."""
    return any(file.stem in sys.stdlib_module_names for file in directory.glob("*.py"))
