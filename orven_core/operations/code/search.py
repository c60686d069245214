"""Searching for symbols by a name, a part of one, or a question."""

from functools import partial

from orven_core.api.claims import ClaimStatus
from orven_core.api.errors import InvalidArgumentError
from orven_core.code.codebase import Codebase
from orven_core.code.globs import compile_scope_filter
from orven_core.code.search.query import SearchQuery
from orven_core.code.search.ranking import SearchResults
from orven_core.code.search.text_ranking import score_texts
from orven_core.code.unread_files import find_unread_files
from orven_core.operations.theory.claims import get_available_summaries
from orven_core.project.project import Project

DEFAULT_LIMIT = 10
MAX_LIMIT = 10**9
STATUS_WEIGHTS: dict[str, float] = {ClaimStatus.ACTIVE: 1.0, ClaimStatus.STALE: 0.7}


def search_symbols(
    project: Project,
    query: str,
    scope: str | None = None,
    limit: int = DEFAULT_LIMIT,
    codebase: Codebase | None = None,
) -> SearchResults:
    """Return the best `limit` symbols for `query` within `scope`: a directory, file or glob."""
    if not query.strip():
        hint = "Pass a name, a part of one, or a question."
        raise InvalidArgumentError("query must not be empty", hint)
    if limit < 1:
        raise InvalidArgumentError(f"limit must be at least 1, got {limit}", "Raise the limit.")
    codebase = codebase or project.open_codebase()
    codebase.get_rows()
    is_in_scope = compile_scope_filter(project.root, scope) if scope else bool
    hints, searcher = _score_claim_subjects(project, codebase, query), project.services.searcher
    parsed_query = SearchQuery(query)
    response = searcher.search_symbols(
        codebase, parsed_query, is_in_scope, hints, min(limit, MAX_LIMIT)
    )
    is_empty = not response.results
    is_match = partial(parsed_query.match_text, require_all=parsed_query.is_name or not is_empty)
    unread = find_unread_files(codebase, is_match, scope=scope, include_data=is_empty)
    # A document that no language reads has no symbols to miss, and its text was searched.
    rows = codebase.get_document_rows().values()
    searched_paths = {row.path for row in rows if row.role == "document" and not row.skip_reason}
    return response._replace(
        incomplete=[file for file in unread if file.path not in searched_paths]
    )


def _score_claim_subjects(project: Project, codebase: Codebase, query: str) -> dict[str, float]:
    """Return, by selector, the relevance of the subject's best claim to `query`.

    Claims are scored on each call and never indexed, since they can be forgotten.
    """
    # Evaluating the claims would wait for the files that are not indexed yet.
    if codebase.request.pending_file_count or not project.paths.has_store():
        return {}
    summaries = get_available_summaries(project, codebase)
    claims = [claim for claim in summaries if claim.status in STATUS_WEIGHTS and not claim.closed]
    scores = score_texts(query, [claim.statement for claim in claims])
    hints: dict[str, float] = {}
    for claim, score in zip(claims, scores, strict=True):
        for selector in claim.subjects if score else ():
            hints[selector] = max(hints.get(selector, 0), score * STATUS_WEIGHTS[claim.status])
    return hints
