"""A checker for where the subjects are called from."""

import posixpath
from collections.abc import Iterator, Mapping

from orven_core import Checker, ClaimView, Finding, SubjectView, Trigger, covers_path


class OnlyCalledFromChecker(Checker):
    """Every caller outside tests is in a glob, a directory or a file."""

    name = "only-called-from"
    pure = True
    uses_fingerprints = False

    def baseline(self, claim: ClaimView, argument: str) -> Mapping[str, str]:
        if not argument.strip() or "#" in argument.rpartition(".")[2]:
            raise ValueError(
                f"the argument must be a glob, a directory or a file, got {argument!r}"
            )
        return {}

    def check(self, claim: ClaimView, argument: str) -> Finding:
        findings = [
            finding
            for subject in claim.subjects
            for finding in _iter_violations(claim, subject, argument)
        ]
        failures = (finding for finding in findings if finding.answer == "fails")
        return next(failures, findings[0] if findings else Finding("holds"))


def _iter_violations(claim: ClaimView, subject: SubjectView, glob: str) -> Iterator[Finding]:
    def is_outside(path: str) -> bool:
        is_allowed = _matches_glob(glob, path) or covers_path(subject.group, path)
        return not is_allowed and claim.get_file_role(path) != "test"

    callers = claim.find_callers(subject)
    for caller in callers:
        is_recursive = f"{caller.selector}.".startswith(f"{subject.selector}.")
        if is_outside(caller.path) and not is_recursive:
            location = f"{caller.selector} ({caller.path}:{caller.line}), outside {glob}"
            if caller.basis == "resolved":
                reason = f"{subject.selector} is called from {location}"
                yield Finding("fails", reason, "caller-found")
            else:
                yield Finding("unknown", f"{subject.selector} may be called from {location}")
    for path, cause in callers.incomplete:
        if is_outside(path):
            reason = f"{path} may call {subject.selector}, and was not fully read: {cause}"
            yield Finding("unknown", reason, Trigger.CONTENT_UNAVAILABLE)


def _matches_glob(glob: str, path: str) -> bool:
    pattern = posixpath.normpath(glob.strip().replace("\\", "/"))
    return path == pattern or covers_path(pattern, path) or covers_path(f"{pattern}/", path)
