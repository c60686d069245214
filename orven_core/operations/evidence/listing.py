"""Listing the stored evidence."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs

from orven_core.project.project import Project


class EvidenceRow(NamedTuple):
    id: str
    kind: str
    source: str
    summary: str
    author: str
    at: str


@attrs.frozen
class EvidenceList:
    evidence: Sequence[EvidenceRow]


def list_evidence(project: Project) -> EvidenceList:
    """Return all evidence, the newest first."""
    records, keys = project.theory.open_store().iter_records("evidence"), EvidenceRow._fields[1:]
    return EvidenceList(
        [EvidenceRow(record_id, *(fields[key] for key in keys)) for record_id, fields in records]
    )
