"""Checkers for the text and the imports of the subjects, which may otherwise change."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from orven_core import Checker, ClaimView, Finding, ImportView, Trigger

REGEX_TIMEOUT_SECONDS = 1
ORIGIN_PATTERN = re.compile(
    r"^(?:https?://[^/]+/(?:npm/)?|(?:node|npm|jsr|global):+)(?=.)|(?<=\w)@[^/]*"
)
"""What says where a module comes from: a URL's host, a scheme such as `node:`, or a version."""


class ContainsChecker(Checker):
    """Every subject's text matches a regular expression."""

    name = "contains"
    pure = True
    uses_fingerprints = False
    expects_match = True
    failure_verb = "does not contain"
    failure_trigger = Trigger.PATTERN_MISSING

    def baseline(self, claim: ClaimView, argument: str) -> Mapping[str, str]:
        if not argument:
            raise ValueError("the argument must be a regular expression")
        _has_match(argument, "")  # Raises for an invalid pattern.
        return {}

    def check(self, claim: ClaimView, argument: str) -> Finding:
        finding = Finding("holds")
        for subject in claim.subjects:
            try:
                text = claim.text(subject)
            except ValueError as error:  # A violation in another file takes precedence.
                finding = Finding("unknown", str(error), Trigger.CONTENT_UNAVAILABLE)
                continue
            if _has_match(argument, text) != self.expects_match:
                reason = f"{subject.selector} {self.failure_verb} {argument}"
                return Finding("fails", reason, self.failure_trigger)
            if "\0" in text and not self.expects_match and not subject.group:
                reason = f"{subject.path} is binary, so its content may be compressed"
                finding = Finding("unknown", reason, Trigger.CONTENT_UNAVAILABLE)
        return finding


class LacksChecker(ContainsChecker):
    """No subject's text matches a regular expression."""

    name = "lacks"
    expects_match = False
    failure_verb = "contains"
    failure_trigger = Trigger.PATTERN_FOUND


class NoImportChecker(Checker):
    """No subject's file imports a module or one of its submodules."""

    name = "no-import"
    pure = True
    uses_fingerprints = False

    def baseline(self, claim: ClaimView, argument: str) -> Mapping[str, str]:
        if not _split_module(argument):
            raise ValueError(f"the argument must be a module or a path, got {argument!r}")
        return {}

    def check(self, claim: ClaimView, argument: str) -> Finding:
        finding, module = Finding("holds"), _split_module(ORIGIN_PATTERN.sub("", argument))
        for subject in claim.subjects:
            if (imports := claim.imports(subject)) is None:
                finding = Finding("unknown", f"the imports of {subject.path} cannot be read")
                continue
            for statement in (*imports, *claim.list_qualified_names(subject)):
                if _is_import_of(statement, module):
                    reason = f"{subject.path}:{statement.line} imports {argument}"
                    return Finding("fails", reason, Trigger.IMPORT_FOUND)
        return finding


def _has_match(pattern: str, text: str) -> bool:
    # Patterns are untrusted input from the repository, and `re` has no timeout.
    import regex  # noqa: PLC0415

    try:
        return bool(regex.search(pattern, text, regex.MULTILINE, timeout=REGEX_TIMEOUT_SECONDS))
    except regex.error as error:
        raise ValueError(f"{pattern!r} is not a valid regular expression: {error}") from None


def _split_module(module: str) -> list[str]:
    """Return the segments of a module name or a path. Code spells a package's `-` as `_`."""
    return re.findall(r"[^./:\\]+", module.replace("-", "_"))


def _is_import_of(statement: ImportView, module: list[str]) -> bool:
    """Return whether `statement` imports from `module`, by name or by a path in any source root."""
    for spelling in {statement.module, ORIGIN_PATTERN.sub("", statement.module)}:
        if _split_module(f"{spelling}.{statement.name}")[: len(module)] == module:
            return True
    for path in statement.paths:
        segments = _split_module(str(PurePosixPath(path).with_suffix("")))
        slices = (segments[start : start + len(module)] for start in range(len(segments)))
        if module == _split_module(path) or module in slices:
            return True
    return False
