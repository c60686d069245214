"""Checks that the work stays in its scope and changes no protected file."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from orven_gate import contracts
from orven_gate.checkouts import Overlay
from orven_gate.records import FileContent, GateFinding
from orven_gate.repository import SYMLINK_MODE, DiffEntry
from orven_gate.runner_config import MANIFEST_PARSERS, changes_runner_config
from orven_gate.submission import Submission

THEORY_FILE_PATTERN = re.compile(r"\.orven/theory/((records|log)/\w\w/\w+\.json|\.gitignore)")


class ScopeCheck:
    """A submission's changes, classified by the contract's path patterns."""

    def __init__(self, submission: Submission) -> None:
        contract = submission.approval.contract
        self._submission = submission
        self._approved_files = submission.approval.files
        self._contract_path = contracts.get_contract_path(submission.approval.task)
        self._is_in_scope = contracts.compile_patterns(contract.scope)
        self._is_protected = contracts.compile_patterns(contract.protect)
        self._is_unprotected = contracts.compile_patterns(contract.unprotect)
        self.changes = [change for change in submission.changes if not self._is_exempt(change)]
        """The changes that the worker is responsible for."""
        self._tampered_paths = {change.path for change in filter(self._is_tampering, self.changes)}

    def iter_findings(self, root: Path) -> Iterator[GateFinding]:
        """Yield the violations. Symlinks are resolved in `root`, a checkout of the work."""
        for change in self.changes:
            path = change.path
            if path in self._tampered_paths:
                verb = {"A": "added", "D": "deleted"}.get(change.status, "changed")
                detail = f"{path} is protected, and was {verb}"
                yield GateFinding("protected-changed", detail, "escalate")
            if path == self._contract_path:
                detail = "the work's contract is not the one that was approved"
                yield GateFinding("unapproved", detail, "replan")
            elif not self._is_in_scope(path) and path not in self._tampered_paths:
                yield GateFinding("out-of-scope", f"{path} is not in the scope", "retry")
            elif change.mode == SYMLINK_MODE:
                yield from self._check_symlink(root, change)

    def build_overlay(self) -> Overlay:
        """Return the protected files as approved, or else as they are at the base."""
        overlay: dict[str, FileContent | None] = {}
        for path in (change.path for change in self.changes if not change.path.startswith("../")):
            if path in self._tampered_paths:
                content = self._submission.before.read(path)
                overlay[path] = None if content is None else FileContent.from_bytes(content)
            elif _is_bytecode(path):
                overlay[path] = None  # Python could run it instead of the source under review.
        return {**overlay, **self._approved_files}

    def _is_exempt(self, change: DiffEntry) -> bool:
        """Return whether `change` adds to the theory, or gives a file its approved content."""
        path, submission = change.path, self._submission
        if path == self._contract_path:
            content = submission.after.read(path)
            return contracts.is_same_contract(content, submission.approval.contract)
        if path in self._approved_files:
            return self._approved_files[path].matches(submission.after.read(path))
        return is_theory_addition(change)

    def _is_tampering(self, change: DiffEntry) -> bool:
        """Return whether `change` affects a protected file, runner configuration or `.orven/`."""
        path = change.path
        if path.startswith(".orven/"):
            is_contract = posixpath.dirname(path) == contracts.TASKS_DIRECTORY
            return path == self._contract_path or not (is_contract and change.status == "A")
        if path in self._approved_files or (self._is_protected(path) and not _is_bytecode(path)):
            return True
        if self._is_unprotected(path):
            return False
        if change.mode == SYMLINK_MODE and posixpath.basename(path) in MANIFEST_PARSERS:
            return True
        return changes_runner_config(path, self._submission.before, self._submission.after)

    def _check_symlink(self, root: Path, change: DiffEntry) -> Iterator[GateFinding]:
        link_text = self._submission.repository.read_blob(change.blob)
        target = Path(os.path.realpath((root / change.path).parent / link_text))
        path = target.relative_to(root).as_posix() if target.is_relative_to(root) else "../"
        is_in_scope = self._is_in_scope(f"{path}/*" if target.is_dir() else path)
        if not is_in_scope or path.split("/")[0] in (".", ".git", ".orven"):
            detail = f"{change.path} is a link to {link_text}, which is not in the scope"
            yield GateFinding("out-of-scope", detail, "retry")


def is_theory_addition(change: DiffEntry) -> bool:
    is_new_regular_file = change.status == "A" and change.mode.startswith("100")
    return is_new_regular_file and bool(THEORY_FILE_PATTERN.fullmatch(change.path))


def _is_bytecode(path: str) -> bool:
    return "__pycache__" in path.split("/") and path.endswith(".pyc")
