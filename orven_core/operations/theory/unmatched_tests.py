"""Warnings about test names in claims that match no test reported on this machine."""

from collections.abc import Iterable

from orven_core.project.project import Project
from orven_core.theory.evidence.name_matching import match_test_names
from orven_core.theory.evidence.test_locator import TestLocator
from orven_core.theory.evidence.test_registry import find_similar_ids

_MAX_NAMES = 5


def get_unmatched_test_warnings(project: Project, names: Iterable[str]) -> list[str]:
    """Return a warning for each of `names` that no run has matched; none before the first run."""
    registry = project.services.test_registry
    new_names = sorted(set(names) - registry.get_case_counts().keys())
    if not new_names or registry.is_empty():
        return []
    locator = TestLocator(project.open_codebase())
    matches = match_test_names(new_names, registry.iter_tests(), locator)
    unmatched_names = [name for name in new_names if name not in matches]
    warnings = []
    for name in unmatched_names[:_MAX_NAMES]:
        similar_ids = find_similar_ids(name, registry.iter_test_ids())
        options = " or ".join(repr(_make_relative(test_id, locator)) for test_id in similar_ids)
        suggestion = f" Did you mean {options}?" if options else ""
        warnings.append(f"No local run has reported a test named {name!r}.{suggestion}")
    if omitted_count := len(unmatched_names[_MAX_NAMES:]):
        warnings.append(f"{omitted_count:,} more test names match no local run.")
    return warnings


def _make_relative(test_id: str, locator: TestLocator) -> str:
    """Return `test_id` without the directories above the project, which vary by machine."""
    suffixes = (test_id[index + 1 :] for index, char in enumerate(test_id) if char in "/\\")
    relative_ids = (name for name in (test_id, *suffixes) if locator.split_test_name(name)[0])
    return next(relative_ids, test_id)
