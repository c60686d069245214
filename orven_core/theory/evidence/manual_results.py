"""Test results that a user enters as `ID=OUTCOME`, without a report."""

import re
from collections.abc import Iterable, Mapping

from orven_core.api.errors import InvalidArgumentError
from orven_core.api.reports import TestResult
from orven_core.code.codebase import Codebase
from orven_core.theory.evidence.name_matching import TestMatch
from orven_core.theory.evidence.outcome_recorder import ObservedOutcome
from orven_core.theory.evidence.reports import OUTCOMES, select_worst_outcome
from orven_core.theory.evidence.test_locator import TestLocator

_SEPARATOR_PATTERN = re.compile(r"::|#| > |/")
_CASE_SUFFIX_PATTERN = re.compile(r"(?<=\w)\[.*\]$", re.DOTALL)


def parse_manual_results(entries: Iterable[str]) -> dict[str, TestResult]:
    """Return the worst result of each test in `entries`, by test id."""
    results: dict[str, TestResult] = {}
    for entry in entries:
        test_id, _, outcome = map(str.strip, entry.rpartition("="))
        if not test_id or outcome.lower() not in OUTCOMES:
            message = f"a test outcome must have the form ID=OUTCOME, got {entry!r}"
            raise InvalidArgumentError(message, "Write it as ID=pass, ID=fail or ID=skip.")
        outcomes = [OUTCOMES[OUTCOMES.index(outcome.lower())]]
        if test_id in results:
            outcomes.append(results[test_id].outcome)
        base_id = _CASE_SUFFIX_PATTERN.sub("", test_id)
        *qualifiers, name = _SEPARATOR_PATTERN.split(base_id)
        aliases = [(*qualifiers, name + test_id.removeprefix(base_id)), (*qualifiers, name)]
        results[test_id] = TestResult(test_id, select_worst_outcome(outcomes), aliases)
    return results


def build_manual_outcomes(
    codebase: Codebase,
    results: Mapping[str, TestResult],
    matches: Mapping[str, TestMatch],
    environment: str,
) -> dict[str, ObservedOutcome]:
    """Return the outcomes of `results` by test id, and those of `matches` by the claims' names."""
    locator = TestLocator(codebase)
    outcomes = {test_id: ObservedOutcome(test.outcome) for test_id, test in results.items()}
    for name, match in matches.items():
        fallback = (symbol for test in match.tests for symbol in locator.locate_test(test.id))
        symbols = locator.locate_test(name) or list(fallback)
        # An entry with the claim's own name speaks for all the tests that the name means.
        is_whole = name in results and all(test.outcome == "pass" for test in match.tests)
        outcome = "pass" if is_whole and match.outcome == "skip" else match.outcome
        outcomes[name] = ObservedOutcome(outcome, symbols, environment=environment)
    return outcomes
