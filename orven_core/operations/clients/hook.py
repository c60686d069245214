"""The notices that hooks add to an agent's context when it starts, reads or edits."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from orven_core.api.claims import Claim, ClaimStatus, StaleCause
from orven_core.api.errors import IndexNotReadyError
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.file_groups import covers_path
from orven_core.code.symbols import SourceFile
from orven_core.common.paths import is_project_root
from orven_core.context.hook_state import HookState
from orven_core.git.project_root import find_root
from orven_core.operations.clients.newly_stale import find_newly_stale
from orven_core.operations.theory.claims import count_statuses, find_claims_on
from orven_core.project.project import Project, open_project
from orven_core.theory.model.claim import CAUSE_RANKS, ClaimSummary, count_causes
from orven_core.theory.storage import file_dependencies

if TYPE_CHECKING:
    from orven_core.api.clients import HookEvent, Touch
    from orven_core.operations.context.working_set import WorkingSet
    from orven_core.theory.theory import Theory

REPORTED_KINDS = ("invariant", "decision")
REPORTED_STATUSES = (ClaimStatus.ACTIVE, ClaimStatus.STALE)
MAX_REPORTED_CLAIMS = 8
MAX_PARSED_FILES = 10


class OrientationNotice(NamedTuple):
    """An introduction to Orven's tools."""


class ClaimCountsNotice(NamedTuple):
    counts: dict[str, int] | None = None
    """The number of open claims by status; None if counting would need indexing."""
    stale_causes: Mapping[str, int] = {}


class UntestedNotice(NamedTuple):
    claim_count: int
    """How many claims an edit has left untested."""


class WorkingSetNotice(NamedTuple):
    working_set: WorkingSet


class ClaimsNotice(NamedTuple):
    """Claims on the accessed code."""

    claims: list[Claim]
    omitted_count: int
    is_newly_stale: bool
    """Whether the claims are reported because the edit made them stale."""


Notice = OrientationNotice | ClaimCountsNotice | UntestedNotice | WorkingSetNotice | ClaimsNotice


class HookResponse:
    """A response under construction. Another thread can send what it has at any time."""

    def __init__(self) -> None:
        self.notices: list[Notice] = []
        self.wrap_text: Callable[[str], object] | None = None
        """Converts the text of the notices to the JSON value that the client expects."""

    def add_notices(self, notices: Iterable[Notice]) -> None:
        for notice in notices:
            if notice not in self.notices:  # A corrupt cache makes the operation run again.
                self.notices.append(notice)


def dispatch_hook(
    event_name: str, payload: Mapping[str, Any], explicit_root: str | None, response: HookResponse
) -> None:
    """Fill `response` for the first client that recognizes `payload`.

    The project is `explicit_root`, or else the one that contains the agent's working directory.
    """
    explicit_root = explicit_root or os.environ.get("ORVEN_ROOT")
    agent_cwd = str(payload.get("cwd"))
    cwd = Path(agent_cwd if os.path.isdir(agent_cwd) else explicit_root or ".").resolve()
    root = find_root(explicit_root, start=cwd)
    if not explicit_root and not is_project_root(root):
        return
    with closing(open_project(root, timeout_seconds=0)) as project:
        for client in project.plugins.load_descriptors("client"):
            if event := client.read_hook(event_name, payload):
                response.wrap_text = partial(client.answer_hook, event_name, payload)
                project.run(lambda _: response.add_notices(_iter_notices(project, event, cwd)))
                return


def _iter_notices(project: Project, event: HookEvent, cwd: Path) -> Iterator[Notice]:
    """Yield each notice when it is ready, so that a hook that times out has the first ones."""
    state = HookState(project.services.databases, event.conversation)
    if event.moment == "start":
        yield from _iter_start_notices(project, state)
    elif project.paths.has_store() and (accesses := _resolve_paths(project.root, cwd, event)):
        yield from _iter_access_notices(project, state, accesses, is_edit=event.moment == "edit")


def _iter_start_notices(project: Project, state: HookState) -> Iterator[Notice]:
    from orven_core.operations.context.working_set import get_overview  # noqa: PLC0415

    yield OrientationNotice()
    state.reset_conversation()
    working_set = get_overview(project).previous
    if working_set.bodies or working_set.notes:
        yield WorkingSetNotice(working_set)
    if project.paths.has_store():
        try:
            yield _count_claims(project, state)
        except IndexNotReadyError:
            yield ClaimCountsNotice()


def _count_claims(project: Project, state: HookState) -> ClaimCountsNotice:
    """Return the counts of the open claims, unless many files would have to be parsed."""
    theory = project.theory.open_theory()
    paths = file_dependencies.list_unevaluated_paths(theory.store)
    existing_paths = (path for path in paths if os.path.isfile(project.root / path))
    if sum(not theory.codebase.is_indexed(path) for path in existing_paths) > MAX_PARSED_FILES:
        return ClaimCountsNotice()
    summaries = [summary for summary in theory.list_summaries() if not summary.closed]
    # Record the baseline, so that a later edit is not reported as the cause of a stale status.
    stale_summaries = [
        summary
        for summary in summaries
        if ClaimStatus.STALE in (summary.status, *summary.recorded.split())
    ]
    find_newly_stale(theory.store, state, stale_summaries)
    return ClaimCountsNotice(count_statuses(summaries), count_causes(summaries))


def _iter_access_notices(
    project: Project, state: HookState, accesses: list[Touch], *, is_edit: bool
) -> Iterator[Notice]:
    theory = project.theory.open_theory(whole_tree=False)
    codebase, store, paths = theory.codebase, theory.store, {access.path for access in accesses}
    files = {path: file for path in paths if (file := codebase.get_file(path))}
    dependent_ids: set[str] = set()
    if is_edit:
        # Only an evaluated claim is known to depend on the files that its tests run.
        unevaluated_ids = store.list_claims_with_tests() & store.list_unevaluated_claims()
        theory.load_direct_summaries(unevaluated_ids)
        dependent_ids = file_dependencies.find_claims_with_large_sets(store)
    dependent_ids |= file_dependencies.find_dependent_claims(store, paths)
    symbols: list[Symbol] = []
    for access in accesses:
        if access.path in files:
            symbols += _find_accessed_symbols(codebase, files[access.path], access)
    claim_lists = find_claims_on(project, codebase, symbols).values()
    claims = {claim.id: claim for claim_list in claim_lists for claim in claim_list}
    dependent_ids |= claims.keys()
    summaries = [
        entry for entry in theory.list_summaries(dependent_ids) if entry.id in dependent_ids
    ]
    newly_stale = find_newly_stale(store, state, summaries)
    if is_edit:
        yield from _iter_stale_notices(theory, state, newly_stale)
    selectors = paths | {symbol.selector for symbol in symbols}
    reported_ids = state.list_reported_ids()
    relevant_ids = {entry.id for entry in summaries if _is_relevant(entry, selectors, paths)}
    ranked_ids = dict.fromkeys([*claims, *sorted(relevant_ids)])
    if claim_ids := [key for key in ranked_ids if key in relevant_ids and key not in reported_ids]:
        yield _report_claims(theory, state, claim_ids, is_newly_stale=False)


def _iter_stale_notices(
    theory: Theory, state: HookState, summaries: Iterable[ClaimSummary]
) -> Iterator[Notice]:
    """Yield the notices for the newly stale `summaries`. Untested ones are only counted."""
    ranked = sorted(summaries, key=lambda summary: (CAUSE_RANKS[summary.stale_cause], summary.id))
    claim_ids = [summary.id for summary in ranked if summary.stale_cause != StaleCause.UNTESTED]
    if claim_ids:
        yield _report_claims(theory, state, claim_ids, is_newly_stale=True)
    if untested_count := len(ranked) - len(claim_ids):
        yield UntestedNotice(untested_count)


def _report_claims(
    theory: Theory, state: HookState, claim_ids: list[str], *, is_newly_stale: bool
) -> Notice:
    """Return a notice with the first of `claim_ids`, and mark those as reported."""
    claims = theory.load_claims(claim_ids[:MAX_REPORTED_CLAIMS])
    state.mark_reported(claim.id for claim in claims)
    return ClaimsNotice(claims, len(claim_ids) - len(claims), is_newly_stale)


def _is_relevant(claim: ClaimSummary, selectors: set[str], paths: set[str]) -> bool:
    if claim.closed or claim.kind not in REPORTED_KINDS or claim.status not in REPORTED_STATUSES:
        return False
    return any(
        subject in selectors or any(covers_path(subject, path) for path in paths)
        for subject in claim.subjects
    )


def _find_accessed_symbols(codebase: Codebase, file: SourceFile, access: Touch) -> list[Symbol]:
    """Return the symbols on the lines of `access`; without lines, `file` and all its symbols."""
    spans = _find_excerpt_lines(codebase, access) or ([access.lines] if access.lines else [])
    if not spans:
        return [file.file_symbol, *file.symbols.values()]
    return [
        symbol
        for symbol in file.symbols.values()
        if any(span.start <= symbol.end_line and symbol.line < span.stop for span in spans)
    ]


def _find_excerpt_lines(codebase: Codebase, access: Touch) -> list[range]:
    """Return the line range of every occurrence of the excerpts of `access` in its file."""
    if not access.excerpts:
        return []
    _, source = codebase.read_source(access.path)
    source = source.replace(b"\r\n", b"\n")
    spans = []
    for excerpt in access.excerpts:
        excerpt_bytes = excerpt.replace("\r\n", "\n").strip("\n").encode(errors="replace")
        end_line = 1
        for preceding_bytes in source.split(excerpt_bytes)[:-1] if excerpt_bytes else ():
            start_line = end_line + preceding_bytes.count(b"\n")
            end_line = start_line + excerpt_bytes.count(b"\n")
            spans.append(range(start_line, end_line + 1))
    return spans


def _resolve_paths(root: Path, cwd: Path, event: HookEvent) -> list[Touch]:
    """Return the accesses of `event` below `root`, with relative paths. A file need not exist."""
    return [
        access._replace(path=file.relative_to(root).as_posix())
        for access in event.touches
        if (file := Path(os.path.realpath(cwd / access.path))).is_relative_to(root)
        and not os.path.isdir(file)
    ]
