"""Checkers that require a passing test or an affirmation by a human."""

from collections.abc import Mapping
from datetime import UTC, datetime

from orven_core import Checker, ClaimView, Finding, TestStanding, Trigger, seconds_in

FINDING_TEMPLATES: dict[TestStanding, Finding] = {
    "passed": Finding("holds", "", Trigger.TEST_PASSED),
    "failed": Finding("fails", "{test} failed", Trigger.TEST_FAILED),
    "unreached": Finding("fails", "{test} passed without running {code}", Trigger.TEST_UNRELATED),
    "untested": Finding(
        "unknown", "{test} has not run on its current dependencies", Trigger.UNTESTED
    ),
    "flaky": Finding("unknown", "{test} is flaky: it flipped twice on this code", Trigger.FLAKY),
    "test-changed": Finding(
        "unknown", "{test} was changed or removed since it passed", Trigger.TEST_CHANGED
    ),
    "code-changed": Finding("unknown", "{code} changed since {test} passed", Trigger.CODE_CHANGED),
    "never-run": Finding("unknown", "no pass of {test} is recorded", Trigger.NO_EVIDENCE),
}
DETAILED_REASONS: dict[TestStanding, str] = {
    "failed": "{test} failed on {details}",
    "unreached": "{test} passed without running {details}",
    "untested": "{details} changed since {test} passed",
}
MAX_DETAILS = 3


class TestChecker(Checker):
    """The test that the argument names has passed on the code that it now depends on."""

    name = "test"
    pure = True

    def baseline(self, claim: ClaimView, argument: str) -> Mapping[str, str]:
        if not argument.strip():
            raise ValueError("the argument must be the name of a test")
        return {}

    def check(self, claim: ClaimView, argument: str) -> Finding:
        standing, details = claim.test(argument), claim.list_test_details(argument)
        finding = FINDING_TEMPLATES[standing]
        template = DETAILED_REASONS[standing] if details else finding.reason
        subject = claim.subjects[0].selector if len(claim.subjects) == 1 else "a subject"
        suffix = f" and {len(details) - MAX_DETAILS:,} more" if details[MAX_DETAILS:] else ""
        listing = ", ".join(details[:MAX_DETAILS]) + suffix
        reason = template.format(test=f"test {argument}", code=subject, details=listing)
        return finding._replace(reason=reason)


class AttestedChecker(Checker):
    """A human has affirmed the claim for the current code. The argument is a default duration."""

    name = "attested"
    pure = True
    uses_fingerprints = False  # A rule for a directory is attested for a time, not for its files.

    def baseline(self, claim: ClaimView, argument: str) -> Mapping[str, str]:
        seconds_in(argument)  # Raises for an invalid duration.
        return {}

    def check(self, claim: ClaimView, argument: str) -> Finding:
        if not (affirmations := claim.affirmations()):
            return Finding("unknown", "no person has affirmed it", Trigger.NOT_ATTESTED)
        current = [affirmation for affirmation in affirmations if not affirmation.changed]
        if not current:
            reason = "a subject changed since a person affirmed it"
            return Finding("fails", reason, Trigger.CODE_CHANGED)
        expiry = min(entry.at + (entry.lasts or seconds_in(argument)) for entry in current)
        if expiry <= claim.now:
            reason = f"its attestation expired on {datetime.fromtimestamp(expiry, UTC):%Y-%m-%d}"
            return Finding("fails", reason, Trigger.ATTESTATION_EXPIRED)
        return Finding("holds", trigger=Trigger.ATTESTED, until=expiry)
