"""Explaining a symbol: its claims, earlier names, documentation and commits."""

from collections.abc import Sequence

import attrs

from orven_core.api.claims import Claim
from orven_core.api.symbols import Symbol
from orven_core.code.file_groups import GROUP_KINDS
from orven_core.code.symbol_lookup import resolve_subject
from orven_core.git.history import Commit, list_symbol_commits
from orven_core.operations.theory.claims import filter_claims_about, is_about
from orven_core.operations.theory.store_warnings import get_read_warnings
from orven_core.project.project import Project
from orven_core.theory.theory import Theory

MAX_COMMITS = 5
MAX_CLAIMS = 100


@attrs.frozen
class Explanation:
    symbol: Symbol
    claims: Sequence[Claim]
    omitted: int
    earlier_names: Sequence[str]
    doc: str
    commits: Sequence[Commit]
    warnings: Sequence[str]


def explain_symbol(project: Project, selector: str) -> Explanation:
    theory = project.theory.open_theory()
    symbol = resolve_subject(theory.codebase, selector)
    claim_ids = [
        summary.id
        for summary in theory.list_summaries()
        if any(is_about(subject, symbol) for subject in summary.subjects)
    ]
    claims = filter_claims_about(symbol, theory.load_claims(claim_ids))
    return Explanation(
        symbol=symbol,
        claims=claims[:MAX_CLAIMS],
        omitted=len(claims[MAX_CLAIMS:]),
        earlier_names=_list_earlier_names(theory, claim_ids, symbol),
        doc=symbol.doc,
        commits=_list_recent_commits(project, symbol),
        warnings=get_read_warnings(theory.store),
    )


def _list_earlier_names(theory: Theory, claim_ids: Sequence[str], symbol: Symbol) -> list[str]:
    names = [
        name
        for batch in theory.evaluate_claims(claim_ids)
        for evaluation in batch
        for match in evaluation.context.matches
        if match.location.symbol == symbol
        for name in evaluation.context.history.list_subject_names(match.subject.selector)
    ]
    return [name for name in dict.fromkeys(names) if name != symbol.selector]


def _list_recent_commits(project: Project, symbol: Symbol) -> list[Commit]:
    """Return the last commits that changed the lines that `symbol` has at `HEAD`."""
    if not (repository := project.repository) or not repository.resolve_commit():
        return []
    if symbol.kind in GROUP_KINDS:
        return []
    file = project.open_codebase("HEAD").get_file(symbol.path)
    head_symbol = file and file.get_symbol(symbol.name)
    return list_symbol_commits(repository, head_symbol, MAX_COMMITS) if head_symbol else []
