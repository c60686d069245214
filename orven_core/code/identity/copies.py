"""Deciding whether a symbol that resembles a missing subject may be a copy, and not a move."""

import re
from contextlib import suppress

from orven_core.api.errors import OrvenError
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.identity.candidates import FAMILIES
from orven_core.code.identity.name_context import hash_word, parse_siblings, split_name
from orven_core.code.identity.subjects import Subject
from orven_core.code.roles import get_file_role

MAX_SEARCHED_COMMITS = 10
COPY_DIRECTORY_PATTERN = re.compile(r"(?:^|/)(?:\.[^/]+|build)/")
"""Editors keep copies in hidden directories, and packaging tools in `build/`."""


class CopyDetector:
    """Examines the moves of subjects in `codebase`, and shares the revisions that it opens."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._revisions: dict[str, Codebase] = {}
        self._commits_by_path: dict[str, list[str]] = {}

    def may_be_copy(self, subject: Subject, symbol: Symbol) -> bool:
        """Return whether `symbol` may have existed beside `subject`, which is now missing."""
        return (
            _get_role(symbol.path) not in ("source", _get_role(subject.path))
            or self._is_in_copied_file(subject, symbol)
            or self._was_committed_together(subject, symbol)
        )

    def _is_in_copied_file(self, subject: Subject, symbol: Symbol) -> bool:
        """Return whether the file of `symbol` repeats all remaining siblings of `subject`."""
        old_file, new_file = map(self._codebase.get_file, (subject.path, symbol.path))
        if not old_file or not new_file or subject.name != symbol.name:
            return False
        owner, sibling_hashes = split_name(subject).owner, parse_siblings(subject).hashes
        sibling_names = {
            name
            for name, sibling in old_file.symbols.items()
            if split_name(sibling).owner == owner and FAMILIES.get(sibling.kind) != "value"
            if hash_word(sibling.short_name) in sibling_hashes
        }
        return bool(sibling_names) and sibling_names <= new_file.symbols.keys()

    def _was_committed_together(self, subject: Subject, symbol: Symbol) -> bool:
        """Return whether the last commit that has `subject` also has `symbol`."""
        lineage, path = self._codebase.lineage, subject.path
        if not lineage.commit:
            return False
        with suppress(OrvenError):  # A partial clone may lack the older files.
            if not (revision := self._find_revision_with(subject, [lineage.commit])):
                if path not in self._commits_by_path:
                    commits = lineage.list_commits_before_changes(path, MAX_SEARCHED_COMMITS)
                    self._commits_by_path[path] = commits
                revision = self._find_revision_with(subject, self._commits_by_path[path])
            return bool(revision and revision.get_symbol(symbol.selector))
        return False

    def _find_revision_with(self, subject: Subject, commits: list[str]) -> Codebase | None:
        for commit in commits:
            if commit not in self._revisions:
                self._revisions[commit] = self._codebase.open_revision(commit)
            if self._revisions[commit].get_symbol(subject.selector):
                return self._revisions[commit]
        return None


def _get_role(path: str) -> str:
    return "generated" if COPY_DIRECTORY_PATTERN.search(path) else get_file_role(path)
