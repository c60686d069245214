"""Running a table of edits, each to the file of one claim, in one project."""

import json
from collections.abc import Sequence
from typing import Any

from orven_core import Selector
from orven_testing import Scratch


def apply_edits(project: Scratch, cases: Sequence[tuple[str, ...]]) -> dict[str, Any]:
    """Return by subject each claim, which was active, after the edit to its file.

    A case is a subject, the text of its file, a substring, its replacement and a condition.
    """
    for subject, text, *_ in cases:
        project.write(Selector.parse(subject).path, text)
    proposals = (
        {"kind": "decision", "statement": subject, "subjects": [subject], "checks": [condition]}
        for subject, *_, condition in cases
    )
    path = project.write("claims.jsonl", "\n".join(map(json.dumps, proposals)))
    claims = project("theory", "propose", "--from", path, "--verify")["claims"]
    assert [claim["status"] for claim in claims] == ["active"] * len(cases)
    for subject, text, old, new, _ in cases:
        assert old in text
        project.write(Selector.parse(subject).path, text.replace(old, new))
    claims = project("theory", "recall", "--budget", "0")["claims"]
    return {claim["statement"]: claim for claim in claims}
