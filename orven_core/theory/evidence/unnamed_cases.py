"""Attribution of the cases that a report identifies only by their class and an annotation."""

from collections import Counter
from collections.abc import Iterator, Mapping

from orven_core.api.reports import Outcome, TestResult
from orven_core.theory.evidence.reports import select_worst_outcome
from orven_core.theory.evidence.suffix_trie import NameParts
from orven_core.theory.evidence.test_locator import TestLocator


def iter_annotated_results(
    locator: TestLocator, results: Mapping[str, TestResult]
) -> Iterator[tuple[str, TestResult]]:
    """Yield an id and a result for each method that may own unnamed cases of `results`.

    Any of a class's methods with the annotation may own a case, so each gets the worst outcome.
    None passes if there are fewer first cases than methods, since one of them did not run.
    """
    outcomes: dict[NameParts, Outcome] = {}
    first_case_counts: Counter[NameParts] = Counter()
    for _, test in results.items():
        for alias in test.aliases:
            if len(alias) > 1 and alias[-1].startswith("@"):
                key = (*alias[:-1], alias[-1].partition("[")[0])
                outcomes[key] = select_worst_outcome((test.outcome, outcomes.get(key, "pass")))
                first_case_counts[key] += alias[-1].endswith("[1]")
    methods = {key: _find_annotated_methods(locator, key[:-1], key[-1]) for key in outcomes}
    unreported = set().union(*methods.values())
    for _, test in results.items() if unreported else ():
        unreported.difference_update(test.aliases)
    for key, outcome in outcomes.items():
        aliases = sorted(methods[key] & unreported)
        is_partial_pass = outcome == "pass" and first_case_counts[key] < len(aliases)
        for alias in aliases:
            test_id = ".".join(alias)
            yield test_id, TestResult(test_id, "skip" if is_partial_pass else outcome, [alias])


def _find_annotated_methods(
    locator: TestLocator, class_alias: NameParts, annotation: str
) -> set[NameParts]:
    """Return the alias of each method of the class `class_alias` that has `annotation`."""
    aliases = set()
    for owner in locator.locate_test("", [TestResult("", "skip", [class_alias])]):
        file, source = locator.codebase.read_source(owner.path)
        aliases |= {
            (*class_alias, part.name.rpartition(".")[2])
            for part in file.definitions
            if part.kind == "method" and part.name.rpartition(".")[0] == owner.name
            if annotation.encode() in source[part.start : part.body or part.end]
        }
    return aliases
