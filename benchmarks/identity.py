"""Measure the precision and recall of subject tracking on real commits.

    python -m benchmarks.identity CASES.json DIRECTORY

CASES.json lists `{repo, commit, moved: {old: [new, ...]}, deleted: [old, ...]}`. DIRECTORY contains
a clone of each repository, named after the last component of `repo`. Subjects are described at the
commit's parent, round-tripped through JSON like stored subjects, and located at the commit.
"""

import argparse
import json
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

from orven_core.code.identity.locator import describe_subjects, locate_subjects
from orven_core.code.identity.subjects import Subject
from orven_core.code.symbol_lookup import resolve_selector
from orven_core.project.project import Project, open_project


def evaluate_case(project: Project, case: dict[str, Any]) -> Counter[str]:
    """Locate the subjects of `case`, print each disagreement, and return the outcome counts."""
    labels = case["moved"] | {selector: [] for selector in case["deleted"]}
    before, after = (
        project.open_codebase(case["commit"] + "^"),
        project.open_codebase(case["commit"]),
    )
    subjects = describe_subjects(
        before, [resolve_selector(before, selector) for selector in labels]
    )
    serialized = [json.dumps(subject.to_json()) for subject in subjects]
    locations = locate_subjects(after, [Subject.from_json(json.loads(text)) for text in serialized])
    counts: Counter[str] = Counter()
    for (selector, expected), location in zip(labels.items(), locations, strict=True):
        actual = location.symbol and location.symbol.selector
        if actual:
            outcome = "correct" if actual in expected else "wrong"
        else:
            outcome = "missed" if expected else "correctly missing"
        counts.update([outcome, "moves" if expected else "deletions"])
        if outcome in ("wrong", "missed"):
            print(f"{outcome}: {case['commit'][:8]} {selector} -> {actual}, expected {expected}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("directory", type=Path)
    options = parser.parse_args()
    get_project = cache(lambda repo: open_project(options.directory / Path(repo).name))
    totals: Counter[str] = Counter()
    for case in json.loads(options.cases.read_text("utf-8-sig")):
        project: Project = get_project(case["repo"])
        totals += evaluate_case(project, case)
        project.open_codebase().disk_cache.flush()
    print(dict(totals))
    print(f"precision {totals['correct'] / max(totals['correct'] + totals['wrong'], 1):.3f}")
    print(f"recall {totals['correct'] / max(totals['moves'], 1):.3f}")


if __name__ == "__main__":
    main()
