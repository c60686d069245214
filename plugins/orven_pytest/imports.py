"""Detects project files that the tests did not run, because a copy was imported instead."""

import filecmp
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath


def make_copy_finder(root: Path, modules: Iterable[tuple[str, str]]) -> Callable[[str], str]:
    """Return a function from a path under `root` to the copy imported instead of it, or to "".

    `modules` has the name and file of each module that the tests imported.
    """
    files_by_module = defaultdict(set)
    for name, file in modules:
        files_by_module[name].add(Path(file))
    loaded_files = {file.resolve() for files in files_by_module.values() for file in files}

    def find_copy(path: str) -> str:
        # pytest loads a conftest by its path, under a name that other conftests share.
        if PurePosixPath(path).name == "conftest.py" or not (root / path).is_file():
            return ""
        for name, relative_path in _iter_import_names(root, path):
            for file in sorted(files_by_module.get(name, ())):
                copy = file.parent / relative_path
                # If the original was loaded too, a file at another path only shares its name.
                has_same_path = copy.as_posix().endswith(f"/{path}")
                is_unrelated = root / path in loaded_files and not has_same_path
                if not is_unrelated and not _is_equivalent(copy, root / path):
                    return str(copy)
        return ""

    return find_copy


def _iter_import_names(root: Path, path: str) -> Iterator[tuple[str, str]]:
    """Yield each module name under which `path` or its top-level package may be imported.

    With each name, yield `path` relative to the directory of that module's file.
    """
    file = PurePosixPath(path)
    parts = file.parts
    for start in range(len(parts)):
        if start and root.joinpath(*parts[:start], "__init__.py").exists():
            return
        if file.suffix == ".py":
            yield ".".join((*parts[start:-1], file.stem)).removesuffix(".__init__"), file.name
        if root.joinpath(*parts[: start + 1], "__init__.py").exists():
            yield parts[start], "/".join(parts[start + 1 :])


def _is_equivalent(copy: Path, original: Path) -> bool:
    """Return whether `copy` is `original`, or an identical installed copy such as tox makes."""
    if copy.resolve() == original.resolve():
        return True
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(copy.parts)
    return is_installed and copy.is_file() and filecmp.cmp(copy, original, shallow=False)
