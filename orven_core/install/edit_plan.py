"""Edits that are computed in memory first, so that one invalid file prevents all writes."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

import attrs

from orven_core.api.clients import Edit
from orven_core.api.errors import OrvenError
from orven_core.common.filesystem import write_atomically
from orven_core.edits.text import is_modified

BOM = "\ufeff"


@attrs.frozen
class FileChange:
    path: str
    action: Literal["create", "update", "delete"]


class EditPlan:
    """The old and new texts of files below `root`. None stands for a file that does not exist."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._edits: list[Edit] = []
        self._old_texts: dict[str, str | None] = {}
        self._new_texts: dict[str, str | None] = {}

    def get_text(self, path: str) -> str | None:
        """Return the text of `path` after the edits so far, without a byte-order mark."""
        text = self._new_texts[self._load_file(path)]
        return text and text.removeprefix(BOM)

    def add_edit(self, edit: Edit) -> None:
        self._transform_text(edit.path, edit.add)
        self._edits.append(edit)

    def has_edit(self, edit: Edit) -> bool:
        """Return whether the file on disk contains `edit` in its current form."""
        trial_plan = EditPlan(self.root)
        trial_plan.add_edit(edit)
        return not trial_plan.list_changes()

    def contains_orven_name(self, path: str) -> bool:
        """Return whether `path` contains "orven". Otherwise it need not even be parsable."""
        file = self.root / path
        with suppress(OSError):
            return self._is_in_project(file) and file.is_file() and b"orven" in file.read_bytes()
        return False

    def remove_edit(self, edit: Edit) -> None:
        if self.contains_orven_name(edit.path):
            self._transform_text(edit.path, lambda text: text and edit.remove(text))
            self._edits.append(edit)

    def list_modified_paths(self) -> list[str]:
        """Return the files in which an edit was skipped to preserve the user's changes."""
        edits = (edit for edit in self._edits if is_modified(edit, self.get_text(edit.path) or ""))
        return list(dict.fromkeys(edit.path for edit in edits))

    def list_changes(self) -> list[FileChange]:
        return [
            FileChange(path, "create" if old is None else "delete" if new is None else "update")
            for path, old in self._old_texts.items()
            if (new := self._new_texts[path]) != old
        ]

    def check_writable(self) -> None:
        for change in self.list_changes():
            file = self.root / change.path
            directory = next(filter(Path.exists, file.parents))
            if not all(os.access(path, os.W_OK) for path in (directory, file) if path.exists()):
                raise _create_file_error(change.path, "the file or its directory is read-only")

    def apply_changes(self) -> list[FileChange]:
        self.check_writable()
        changes = self.list_changes()
        for change in changes:
            file = self.root / change.path
            if (text := self._new_texts[change.path]) is None:
                file.unlink()
                remove_empty_parents(self.root, change.path)
            else:
                write_atomically(file, text.encode(errors="surrogateescape"), durable=True)
        return changes

    def revert_changes(self) -> None:
        """Restore the files that `apply_changes` changed."""
        self._old_texts, self._new_texts = self._new_texts, self._old_texts
        self.apply_changes()

    def _transform_text(self, path: str, transform: Callable[[str | None], str | None]) -> None:
        real_path = self._load_file(path)
        try:
            text = transform(self.get_text(path))
        except (ValueError, RecursionError) as error:
            raise _create_file_error(path, str(error)) from error
        bom = BOM if (self._old_texts[real_path] or "").startswith(BOM) else ""
        self._new_texts[real_path] = None if text is None else bom + text

    def _is_in_project(self, file: Path) -> bool:
        file = Path(os.path.realpath(file))
        return file.is_relative_to(self.root) and ".git" not in file.relative_to(self.root).parts

    def _load_file(self, path: str) -> str:
        """Read `path` once, and return it with links resolved, as two paths may be one file."""
        if not self._is_in_project(self.root / path):
            raise _create_file_error(path, "a symbolic link leads out of the project")
        file = Path(os.path.realpath(self.root / path))
        real_path = file.relative_to(self.root).as_posix()
        if real_path not in self._old_texts:
            try:
                text = file.read_bytes().decode(errors="surrogateescape")
            except FileNotFoundError:
                text = None
            except OSError as error:
                raise _create_file_error(path, str(error.strerror)) from error
            if text and "\0" in text:
                raise _create_file_error(path, "the file is not UTF-8 text")
            self._old_texts[real_path] = self._new_texts[real_path] = text
        return real_path


def remove_empty_parents(root: Path, path: str) -> None:
    """Delete the empty directories between the deleted file `path` and `root`."""
    with suppress(OSError):
        for directory in Path(path).parents[:-1]:
            (root / directory).rmdir()


def _create_file_error(path: str, cause: str) -> OrvenError:
    hint = "Nothing was changed. Correct or move the file, and run the command again."
    return OrvenError("bad-config", f"{path}: {cause}", hint)
