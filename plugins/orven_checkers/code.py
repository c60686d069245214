"""Checkers that require some part of the code to be unchanged."""

from collections.abc import Mapping
from itertools import count

from orven_core import Checker, ClaimView, Finding, SubjectView, Trigger

MAX_LISTED_SELECTORS = 3
HAS_DECLARATIONS = "declarations"
"""A key in the baselines of `dependencies`. A stored baseline without it lists only callees."""
HAS_NAMES = "names"
"""A key in the baselines of `signature`. A stored baseline without it permits a rename."""


class ExistsChecker(Checker):
    """Every subject exists."""

    name = "exists"
    pure = True
    uses_fingerprints = False

    def baseline(self, claim: ClaimView, argument: str) -> Mapping[str, str]:
        if argument:
            raise ValueError(f"{self.name} takes no argument, got {argument!r}")
        return {}

    def check(self, claim: ClaimView, argument: str) -> Finding:
        return Finding("holds")  # The core calls no checker if a subject is missing.


class UnchangedChecker(ExistsChecker):
    """Every subject has the fingerprint with which the claim was proposed or last affirmed."""

    name = "unchanged"
    uses_fingerprints = True

    def check(self, claim: ClaimView, argument: str) -> Finding:
        changed = [subject for subject in claim.subjects if subject.changed]
        return _report_changed_subjects(changed, "{} changed", Trigger.CODE_CHANGED)


class SignatureChecker(UnchangedChecker):
    """Every subject has the same name, and is unchanged apart from its body."""

    name = "signature"

    def baseline(self, claim: ClaimView, argument: str) -> Mapping[str, str]:
        super().baseline(claim, argument)
        subjects = _index_subjects(claim).items()
        return {key: claim.interface(subject) for key, subject in subjects} | {HAS_NAMES: ""}

    def check(self, claim: ClaimView, argument: str) -> Finding:
        subjects, baseline = _index_subjects(claim), dict(claim.baseline)
        with_names = baseline.pop(HAS_NAMES, None) is not None
        template, trigger = "the signature of {} changed", Trigger.SIGNATURE_CHANGED
        if added_or_deleted_paths := sorted(subjects.keys() ^ baseline.keys()):
            return _report_changes(added_or_deleted_paths, "{} was added or deleted", trigger)
        changed = [
            subject._replace(group="")
            for key, subject in subjects.items()
            if (with_names and subject.renamed)
            or (subject.changed and not claim.same(claim.interface(subject), baseline[key]))
        ]
        return _report_changed_subjects(changed, template, trigger)


class DependenciesChecker(UnchangedChecker):
    """The subjects and what they use are unchanged. The argument is a depth, 1 by default."""

    name = "dependencies"

    def baseline(self, claim: ClaimView, argument: str) -> Mapping[str, str]:
        if argument and not (argument.isdecimal() and int(argument) > 0):
            raise ValueError(f"the depth must be a positive integer, got {argument!r}")
        return {HAS_DECLARATIONS: ""} | _fingerprint_uses(claim, argument, with_declarations=True)

    def check(self, claim: ClaimView, argument: str) -> Finding:
        finding = super().check(claim, "")
        if any(subject.changed and not subject.annotations_only for subject in claim.subjects):
            return finding
        baseline = dict(claim.baseline)
        with_declarations = baseline.pop(HAS_DECLARATIONS, None) is not None
        current = _fingerprint_uses(claim, argument, with_declarations=with_declarations)
        if changed := _find_changed_keys(claim, baseline, current):
            return _report_changes(changed, "what it calls changed: {}", Trigger.DEPENDENCY_CHANGED)
        return finding


def _index_subjects(claim: ClaimView) -> dict[str, SubjectView]:
    """Return the subjects by a key that a move keeps: an index, or the path of a group's file."""
    indexes = map(str, count())
    return {f"./{item.path}" if item.group else next(indexes): item for item in claim.subjects}


def _fingerprint_uses(claim: ClaimView, depth: str, *, with_declarations: bool) -> dict[str, str]:
    fingerprints: dict[str, str] = {}
    for subject in claim.subjects:
        fingerprints |= claim.callees(subject, int(depth or 1))
        if with_declarations:
            fingerprints |= claim.fingerprint_declarations(subject, int(depth or 1))
    return fingerprints


def _find_changed_keys(
    claim: ClaimView, baseline: Mapping[str, str], current: Mapping[str, str]
) -> list[str]:
    """Return the keys that were edited, added or removed since `baseline`, but not moved."""
    changed = []
    removed = [key for key in baseline if key not in current]
    for key, fingerprint in current.items():
        candidates = [key] if key in baseline else removed
        origin = next((old for old in candidates if claim.same(baseline[old], fingerprint)), None)
        if origin is None:
            changed.append(key)
        elif origin != key:
            removed.remove(origin)
    return sorted(changed + removed)


def _report_changed_subjects(
    subjects: list[SubjectView], reason_template: str, trigger: Trigger
) -> Finding:
    if all(subject.annotations_only for subject in subjects):
        reason_template = "only type annotations changed in {}"
    selectors = dict.fromkeys(subject.group or subject.selector for subject in subjects)
    return _report_changes(list(selectors), reason_template, trigger)


def _report_changes(selectors: list[str], reason_template: str, trigger: Trigger) -> Finding:
    """Return a finding that fails and lists the changed `selectors`, or holds if there are none."""
    if not selectors:
        return Finding("holds")
    listing = ", ".join(selectors[:MAX_LISTED_SELECTORS])
    if len(selectors) > MAX_LISTED_SELECTORS:
        listing += f" and {len(selectors) - MAX_LISTED_SELECTORS} more"
    return Finding("fails", reason_template.format(listing), trigger)
