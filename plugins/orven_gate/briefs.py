"""`orven task brief`: the instructions and context for a worker."""

from bisect import insort
from collections.abc import Callable, Iterable
from functools import cache, partial

from orven_core import Claim, Selector, Symbol, Workspace, covers_path, is_group
from orven_gate import contracts, local_records, tasks
from orven_gate.records import Answer, Question, Verdict, hash_values
from orven_gate.results import TaskBrief

MAX_SYMBOLS = 100
MAX_CLAIMS = 40


def build_brief(workspace: Workspace, name: str) -> TaskBrief:
    """Return the brief of the task `name`. Like the gate, it prefers the approved contract."""
    contracts.get_contract_path(name)  # Validates `name`.
    approval = tasks.find_approval(workspace, name)
    contract = approval.value.contract if approval else tasks.read_contract(workspace, name)
    with local_records.open_local_records(workspace) as records:
        answers = list(dict.fromkeys(reversed(records.load(Answer, name, workspace))))
        questions = tasks.filter_unanswered(records.load(Question, name, workspace), answers)
        verdicts = records.load(Verdict, name) if approval else []
    approval_id = approval and approval.record.id
    latest = next((verdict for verdict in verdicts if verdict.approval == approval_id), None)
    subjects = approval.value.resolve_references(contract.subjects) if approval else None
    is_in_scope = contracts.compile_patterns(contract.scope)
    paths = list(filter(is_in_scope, workspace.paths()))

    @cache
    def overlaps_scope(path: str) -> bool:
        return is_in_scope(path) or (is_group(path) and any(map(partial(covers_path, path), paths)))

    claims, omitted_claims = _select_claims(workspace, overlaps_scope)
    symbols, omitted_files = _select_symbols(workspace, paths, set(subjects or contract.subjects))
    omitted_symbols = len(symbols[MAX_SYMBOLS:])
    return TaskBrief(
        task=name,
        id=compute_brief_id(approval.record.id, answers) if approval else None,
        goal=contract.goal,
        scope=contract.scope,
        protect=contract.protect,
        revises=contract.revises,
        setup=contract.setup,
        criteria=contract.criteria,
        answers=answers,
        questions=questions,
        claims=claims,
        symbols=symbols[:MAX_SYMBOLS],
        omitted={"claims": omitted_claims, "symbols": omitted_symbols, "files": omitted_files},
        rejection=latest if latest and latest.findings else None,
    )


def compute_brief_id(approval_id: str, answers: Iterable[Answer]) -> str:
    return hash_values(approval_id, sorted({(answer.id, answer.text) for answer in answers}))


def _select_claims(
    workspace: Workspace, in_scope: Callable[[str], bool]
) -> tuple[list[Claim], int]:
    """Return up to `MAX_CLAIMS` claims in scope, invariants first, and the number omitted."""
    claims: list[Claim] = []
    match_count = 0
    for claim in workspace.each_claim():
        paths = (Selector.parse(subject.name).path for subject in claim.subjects)
        if claim.status in ("active", "stale") and any(map(in_scope, paths)):
            insort(claims, claim, key=_rank_claim)
            del claims[MAX_CLAIMS:]
            match_count += 1
    return claims, match_count - len(claims)


def _rank_claim(claim: Claim) -> tuple[bool, str, str]:
    return claim.kind != "invariant", claim.status, claim.statement


def _select_symbols(
    workspace: Workspace, paths: Iterable[str], subjects: set[str]
) -> tuple[list[Symbol], int]:
    """Return symbols from `paths`, and the number of files left unread.

    The files of `subjects` are always read, and `subjects` come first.
    """
    subject_paths = {Selector.parse(subject).path for subject in subjects}
    queue = sorted(paths, key=lambda path: (path not in subject_paths, path))
    symbols: list[Symbol] = []
    while queue and (len(symbols) < MAX_SYMBOLS or queue[0] in subject_paths):
        symbols += workspace.symbols(queue.pop(0))
    return sorted(symbols, key=lambda symbol: symbol.selector not in subjects), len(queue)
