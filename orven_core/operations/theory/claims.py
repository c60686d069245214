"""The claims that accompany other results. Without a store, the theory is never imported."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from orven_core.api.claims import CLAIM_KINDS, Claim
from orven_core.api.errors import ClaimsNotReadyError, IndexNotReadyError
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.file_groups import covers_path
from orven_core.code.symbols import LINES_KIND, SourceFile, is_within
from orven_core.common.request import RequestContext
from orven_core.project.project import Project
from orven_core.theory.model.claim import STATUSES, ClaimSummary


@contextmanager
def allow_missing_claims(request: RequestContext) -> Iterator[None]:
    """Leave the block if the claims take too long and `request` accepts a partial answer."""
    try:
        yield
    except IndexNotReadyError as error:
        if not request.allow_partial:
            raise
        if isinstance(error, ClaimsNotReadyError):
            request.omitted_claims_reason = error.reason
        elif not request.omitted_claims_reason:
            request.omitted_claims_reason = "their files are still being indexed"


def find_claims_on(
    project: Project, codebase: Codebase, symbols: Sequence[Symbol]
) -> dict[str, list[Claim]]:
    """Return the open claims on each of `symbols` and its members, by selector.

    A range of lines or a minor symbol has those on its file, and on each symbol that it overlaps.
    """
    claims = []
    files = {symbol: _get_file_of_excerpt(codebase, symbol) for symbol in symbols}
    targets = [file.file_symbol if file else symbol for symbol, file in files.items()]
    if symbols and project.paths.has_store():
        with allow_missing_claims(project.request):
            claims = _load_candidate_claims(project, codebase, targets)
    return {
        symbol.selector: _filter_overlapping(symbol, file, claims)
        if file
        else filter_claims_about(symbol, claims)
        for symbol, file in files.items()
    }


def filter_claims_about(symbol: Symbol, claims: Iterable[Claim]) -> list[Claim]:
    """Return the open `claims` on `symbol`, on its members, then on the groups that cover it.

    Each of the three is sorted by kind and confidence.
    """

    def is_relevant(claim: Claim) -> bool:
        selectors = (subject.selector for subject in claim.subjects)
        return not claim.closed and any(is_about(selector, symbol) for selector in selectors)

    def get_sort_key(claim: Claim) -> tuple[bool, bool, int, float, str]:
        selectors = [subject.selector for subject in claim.subjects]
        is_on_group = not any(is_within(selector, symbol) for selector in selectors)
        is_indirect, kind_rank = symbol.selector not in selectors, CLAIM_KINDS.index(claim.kind)
        return is_on_group, is_indirect, kind_rank, -claim.confidence, claim.id

    return sorted(filter(is_relevant, claims), key=get_sort_key)


def is_about(selector: str | None, symbol: Symbol) -> bool:
    """Return whether the subject `selector` is `symbol`, a member of it, or a group that has it."""
    return is_within(selector, symbol) or covers_path(selector or "", symbol.path)


def get_available_summaries(project: Project, codebase: Codebase) -> list[ClaimSummary]:
    """Return every claim's summary, or none if a partial answer cannot wait for them."""
    if project.paths.has_store():
        with allow_missing_claims(project.request):
            return project.theory.open_theory(codebase).list_summaries()
    return []


def count_statuses(summaries: Iterable[ClaimSummary]) -> dict[str, int]:
    """Return the number of open claims by status."""
    counts = dict.fromkeys(STATUSES, 0)
    for summary in summaries:
        counts[summary.status] += not summary.closed
    return counts


def _get_file_of_excerpt(codebase: Codebase, symbol: Symbol) -> SourceFile | None:
    """Return the file of `symbol` if it cannot be a subject: a range of lines or a minor symbol."""
    file = codebase.get_file(symbol.path)
    return (
        file if file and (symbol.kind == LINES_KIND or symbol.name in file.minor_symbols) else None
    )


def _filter_overlapping(excerpt: Symbol, file: SourceFile, claims: list[Claim]) -> list[Claim]:
    selectors = {file.path} | {
        file.symbols[part.name].selector
        for part in file.definitions
        if part.line <= excerpt.end_line and excerpt.line <= part.end_line
    }
    return [
        claim
        for claim in filter_claims_about(file.file_symbol, claims)
        if any(
            item.selector in selectors or covers_path(item.selector or "", file.path)
            for item in claim.subjects
        )
    ]


def _load_candidate_claims(
    project: Project, codebase: Codebase, symbols: Sequence[Symbol]
) -> list[Claim]:
    """Return the claims ever recorded with a symbol's or member's selector, code or group."""
    # Imported late, so that `show` and `hook` start faster in a project without claims.
    from orven_core.code.identity.fingerprints import compute_local_fingerprints  # noqa: PLC0415
    from orven_core.code.identity.prefilter import compute_symbol_keys  # noqa: PLC0415
    from orven_core.theory.service import get_store_for  # noqa: PLC0415

    targets = list(symbols)
    for file in filter(None, map(codebase.get_file, {symbol.path for symbol in symbols})):
        for member in file.symbols.values():
            if any(is_within(member.selector, symbol) for symbol in symbols):
                targets.append(member)
    store = get_store_for(project.theory.open_store(), codebase)
    claim_ids = store.find_group_claims({symbol.path for symbol in symbols})
    # Fingerprints need a parse, which the prefilter avoids for most symbols.
    can_prefilter = all(symbol.name for symbol in symbols)
    if not can_prefilter or store.has_prefilter_key(compute_symbol_keys(codebase, targets)):
        keys = {target.selector for target in targets}
        for fingerprint in compute_local_fingerprints(codebase, targets).values():
            keys |= {fingerprint.digest, fingerprint.plain, fingerprint.text}
        claim_ids |= store.find_claims_by_subject(keys)
    elif not claim_ids:
        return []
    theory = project.theory.build_theory(store, codebase, whole_tree=False)
    return theory.load_claims(sorted(claim_ids))
