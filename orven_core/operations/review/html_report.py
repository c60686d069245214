"""Writing the HTML report of the code and its claims. It is shared, so it omits local records."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from orven_core.api.claims import Claim
from orven_core.api.errors import InvalidArgumentError
from orven_core.api.selector import Selector
from orven_core.code.codebase import Codebase
from orven_core.code.file_groups import is_group
from orven_core.common.batches import iter_batches
from orven_core.common.filesystem import write_atomically
from orven_core.operations.review.document import RenderedFile
from orven_core.project.project import Project
from orven_core.theory.erasure.rendered_files import format_footer, is_generated, register_file
from orven_core.theory.history_entries import HistoryEntry, describe_history
from orven_core.theory.model.records import EventType
from orven_core.theory.storage.transaction import acquire_write_lock
from orven_core.theory.theory import Theory

MAX_HISTORY_ENTRIES = 40
MAX_EVIDENCE_RECORDS = 40
HEADER_LENGTH = 1000


@attrs.frozen
class ClaimDetails:
    claim: Claim
    selectors: Sequence[Selector]
    """Of its subjects, as last seen."""
    history: Sequence[HistoryEntry]
    omitted_entry_count: int
    evidence_ids: Sequence[str]


@attrs.frozen
class ReportFile:
    path: str
    role: str
    line_count: int
    symbol_line_counts: Mapping[str, int]
    """By symbol name. Empty unless the file is source code or has a claim."""


@attrs.frozen
class HtmlReport:
    """The report's data. `files` and `claims` are lazy: a large theory does not fit in memory."""

    project_name: str
    commit: str | None
    timestamp: float
    claim_count: int
    files: Iterator[ReportFile]
    claims: Iterator[ClaimDetails]
    evidence: Mapping[str, Mapping[str, Any]]
    """All shared evidence by id, cited or not."""


def write_html_report(
    project: Project, file: Path, render: Callable[[HtmlReport], str]
) -> RenderedFile:
    """Write the report to `file`, and register it so that a later forget can withdraw it."""
    file = file.resolve()
    if file.exists() and not (file.is_file() and _is_replaceable(file)):
        message = f"--html {file} exists and is not a page that Orven rendered"
        raise InvalidArgumentError(message, "Name another file, or delete this one first.")
    project.paths.ensure_local_directory()
    # Lock before the first read, so that the file shows nothing that is forgotten meanwhile.
    with acquire_write_lock(project.root):
        report = _build_report(project)
        path = register_file(project.paths, file)
        footer = format_footer(project.theory.open_store().list_forgotten_ids())
        write_atomically(file, (render(report) + footer).encode())
    return RenderedFile(path, report.claim_count)


def _is_replaceable(file: Path) -> bool:
    with file.open(encoding="utf-8", errors="replace") as stream:
        header = stream.read(HEADER_LENGTH)
    return not header or is_generated(header)


def _build_report(project: Project) -> HtmlReport:
    theory = project.theory.open_theory()
    summaries, evidence = theory.list_summaries(), dict(theory.store.iter_records("evidence"))
    local_ids = theory.store.filter_local([*evidence, *(summary.id for summary in summaries)])
    evidence = {key: record for key, record in evidence.items() if key not in local_ids}
    subjects = {
        summary.id: list(map(theory.codebase.parse_selector, summary.subjects))
        for summary in summaries
        if summary.id not in local_ids
    }
    subject_paths = {selector.path for selectors in subjects.values() for selector in selectors}
    files = _iter_files(theory.codebase, subject_paths)
    claims = _iter_claim_details(theory, subjects, evidence)
    commit = project.repository.resolve_commit() if project.repository else None
    return HtmlReport(project.root.name, commit, theory.now, len(subjects), files, claims, evidence)


def _iter_claim_details(
    theory: Theory, subjects: Mapping[str, Sequence[Selector]], shared_evidence: Container[str]
) -> Iterator[ClaimDetails]:
    for claim_ids in iter_batches(sorted(subjects)):
        claims = {claim.id: claim for claim in theory.load_claims(claim_ids)}
        for history in theory.store.load_histories(claims):
            # An admission is followed by a transition, which says the same.
            entries = [item for item in describe_history(history) if item.event != EventType.ADMIT]
            steps = history.filter_steps(EventType.CITE, EventType.OUTCOME)
            record_ids = [*history.record["evidence"], *history.record["derived_from"]]
            record_ids += (step.event["record"] for step in steps)
            evidence_ids = [key for key in dict.fromkeys(record_ids) if key in shared_evidence]
            yield ClaimDetails(
                claims[history.id],
                subjects[history.id],
                entries[-MAX_HISTORY_ENTRIES:],
                len(entries[:-MAX_HISTORY_ENTRIES]),
                evidence_ids[-MAX_EVIDENCE_RECORDS:],
            )


def _iter_files(codebase: Codebase, subject_paths: set[str]) -> Iterator[ReportFile]:
    for path in sorted({*codebase.list_source_paths(), *subject_paths}):
        file, has_claim = codebase.get_file(path), path in subject_paths
        if not file:
            yield ReportFile(path, "group" if is_group(path) else "missing", 1, {})
        elif file.symbols or has_claim:
            symbols = file.symbols.values() if file.role == "source" or has_claim else ()
            line_counts = {symbol.name: symbol.end_line - symbol.line + 1 for symbol in symbols}
            yield ReportFile(path, file.role, file.file_symbol.end_line, line_counts)
