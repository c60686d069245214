"""Erasing records, and the receipt that reports the result."""

from collections.abc import Sequence
from functools import partial

import attrs

from orven_core.api.claims import Transition
from orven_core.api.errors import OrvenError
from orven_core.common.paths import LOCAL_DIRECTORY
from orven_core.context.swap_files import SwapEntry
from orven_core.git.evidence_branch import BRANCH_NAME, EvidenceBranch
from orven_core.operations.review.document import DocumentRenderer, replace_document
from orven_core.operations.theory.store_warnings import get_write_warnings
from orven_core.operations.theory.verify import get_affected_statuses
from orven_core.project.project import Project
from orven_core.theory.credentials import RULES_DIRECTORY
from orven_core.theory.erasure import rendered_files
from orven_core.theory.erasure.git_scan import scan_git
from orven_core.theory.erasure.recovery import ErasurePlan
from orven_core.theory.erasure.remnants import (
    STAGED_ACTION,
    Remnant,
    discard_other_caches,
    find_git_remnants,
    find_remnants,
)
from orven_core.theory.erasure.selection import ErasureSelection, select_records
from orven_core.theory.erasure.text_matcher import TextMatcher, extract_prose
from orven_core.theory.model.authorization import is_human
from orven_core.theory.publication import erase_published_results
from orven_core.theory.storage.erasure_queries import purge_erased_text
from orven_core.theory.storage.store import Store
from orven_core.theory.verification import verify_claims

EXCLUDED_DIRECTORIES = (f"{LOCAL_DIRECTORY}/swap", RULES_DIRECTORY)
"""Left out of the search of files. Swap is searched by entry."""
SCOPE_TEMPLATE = (
    "Only this checkout was searched: .orven/, the local claims and results{}. Other clones, your"
    " own worktrees, forges, backups, exports and agents' conversations were not."
)
SHALLOW_WARNING = (
    "This clone is shallow, so earlier commits may contain the text. Run `git fetch --unshallow`."
)
GIT_SCOPE = (
    ", the pages that it rendered, their history, git's index and stashes, and Orven's worktrees"
)
STAGED_WARNING = "The text is staged, so the next commit would contain it."
PUBLISHED_WARNING = (
    f"The records were removed from the branch {BRANCH_NAME}. Run `git push origin {BRANCH_NAME}`."
)
REWRITE_INSTRUCTIONS = (
    "Commit the forget. Then, in a fresh clone, run `git filter-repo --invert-paths` with `--path`"
    " for each of these files, force-push every branch and tag, and have everyone clone anew."
    " If the text is a credential, revoke it first."
)


@attrs.frozen
class ErasedRecord:
    id: str
    type: str
    author: str | None
    derived: bool
    text: str
    """Empty except in a dry run."""


@attrs.frozen
class Receipt:
    """What a forget erased, or would erase, and where the text remains."""

    forgotten: Sequence[str]
    records: Sequence[ErasedRecord]
    dry_run: bool
    verified: bool = False
    """Whether a search afterwards found the text in none of Orven's files."""
    files_searched: int = 0
    remains: Sequence[Remnant] = ()
    quoted_in: Sequence[str] = ()
    """The notes and swap entries that contain the text and are not erased."""
    swap_erased: Sequence[str] = ()
    pages: Sequence[str] = ()
    """The rendered files that showed the records."""
    affected: Sequence[str] = ()
    """The claims that remain, but lose evidence or a note."""
    transitions: Sequence[Transition] = ()
    in_history: Sequence[str] = ()
    history_paths: Sequence[str] = ()
    rewrite: str | None = None
    scope: str = SCOPE_TEMPLATE.format(" and the pages that it rendered, with no history")
    warnings: Sequence[str] = ()


def forget_records(
    render_document: DocumentRenderer,
    project: Project,
    id_prefixes: Sequence[str] = (),
    *,
    matching: str | None = None,
    author: str | None = None,
    dry_run: bool = False,
    confirmed: Receipt | None = None,
) -> Receipt:
    """Erase the selected records and all that derive from them, and return the receipt.

    `render_document` rewrites THEORY.md if it showed any of them. With `confirmed`, the receipt
    of a dry run, raise instead of erasing anything that it does not list.
    """

    def select_in(store: Store) -> ErasureSelection:
        principal = project.request.principal
        return select_records(store, project.repository, principal, id_prefixes, matching, author)

    if dry_run:
        selection = select_in(store := project.theory.open_store())
        receipt, _ = _plan_erasure(project, store, selection, dry_run=True)
    else:
        with project.theory.lock_store() as store:
            selection = project.request.effects.run_once(partial(select_in, store))
            if confirmed:
                _require_same_selection(project, selection, confirmed)
            receipt = erase_selection(project, store, selection)
            if rendered_files.DOCUMENT_PATH in receipt.pages:
                replace_document(project, render_document)
            receipt = verify_erasure(project, store, selection, receipt)
    try:
        return _add_git_results(project, selection, receipt)
    except OrvenError as error:
        warning = f"Commits may contain the text, and were not searched: {error.message}"
        return attrs.evolve(receipt, warnings=[*receipt.warnings, warning])


def erase_selection(project: Project, store: Store, selection: ErasureSelection) -> Receipt:
    """Erase `selection` under the write lock. It counts as interrupted until `verify_erasure`."""
    run_once, principal = project.request.effects.run_once, project.request.principal
    theory = project.theory.build_theory(store, project.open_codebase())
    receipt, plan = run_once(lambda: _plan_erasure(project, store, selection, dry_run=False))
    old_statuses = run_once(lambda: get_affected_statuses(theory, receipt.affected))
    has_local_record = run_once(lambda: bool(store.filter_local(selection.records)))
    pages = run_once(lambda: project.theory.create_erasure_runner(store).begin_erasure(plan))
    transitions = run_once(lambda: verify_claims(theory, principal, receipt.affected, old_statuses))
    if has_local_record:
        discard_other_caches(project.paths)
    warnings = run_once(lambda: _erase_published_results(project, store))
    purge_erased_text(store)
    warnings = [*warnings, *get_write_warnings(project, store)]
    return attrs.evolve(receipt, pages=pages, transitions=transitions, warnings=warnings)


def verify_erasure(
    project: Project, store: Store, selection: ErasureSelection, receipt: Receipt
) -> Receipt:
    """End the erasure, and return `receipt` with the result of a search of Orven's files."""
    runner, services = project.theory.create_erasure_runner(store), project.services
    matcher, unreadable_ids = selection.matcher, selection.unreadable_ids
    remnants, file_count = find_remnants(runner, services.databases, matcher, EXCLUDED_DIRECTORIES)
    quoting_entries = services.swap.find_matching_entries(matcher.matches_prose)
    runner.end_erasure()
    warnings = list(receipt.warnings)
    if unreadable_ids:
        warnings.append(f"The text of {unreadable_ids[0]} is not known: use --matching.")
    return attrs.evolve(
        receipt,
        verified=not (remnants or quoting_entries or unreadable_ids),
        files_searched=file_count + len(services.swap.list_entries()),
        remains=remnants,
        quoted_in=sorted(entry.id for entry in quoting_entries.values()),
        warnings=warnings,
    )


def _erase_published_results(project: Project, store: Store) -> list[str]:
    """Remove the forgotten records from the local evidence branch, and return the warnings."""
    branch = EvidenceBranch.find_branch(project.root)
    try:
        is_changed = branch and erase_published_results(store, branch, project.request.principal)
    except OrvenError as error:
        return [f"{BRANCH_NAME} may have the records: {error.message}. Run `orven theory publish`."]
    return [PUBLISHED_WARNING] if is_changed else []


def _plan_erasure(
    project: Project, store: Store, selection: ErasureSelection, *, dry_run: bool
) -> tuple[Receipt, ErasurePlan]:
    """Return the receipt's description of `selection`, and the plan that erases it."""
    derived_ids = selection.records.keys() - selection.requested_ids
    record_ids, records = [*sorted(selection.requested_ids), *sorted(derived_ids)], []
    for record_id in record_ids:
        record, is_derived = selection.records[record_id], record_id in derived_ids
        record_type, author = record.get("type", "record"), record.get("author")
        text = " ".join(extract_prose(record)) if dry_run else ""
        records.append(ErasedRecord(record_id, record_type, author, is_derived, text))
    matcher, find_entries = selection.matcher, project.services.swap.find_matching_entries
    erased_entries = _select_swap_entries(project, selection)
    quoting = find_entries(matcher.matches_prose) if dry_run else {}
    citing_ids = store.find_citing_claims(record_ids)
    affected_ids = sorted(citing_ids.difference(record_ids, store.list_forgotten_ids()))
    contains_id = rendered_files.compile_id_filter([*record_ids, *affected_ids])
    files = rendered_files.read_rendered_files(project.paths).items()
    pages = [path for path, text in files if contains_id(text) or matcher.matches_text(text)]
    receipt = Receipt(
        record_ids,
        records,
        dry_run,
        quoted_in=sorted(quoting[key].id for key in quoting.keys() - erased_entries),
        swap_erased=sorted(entry.id for entry in erased_entries.values()),
        pages=pages,
        affected=affected_ids,
    )
    return receipt, ErasurePlan(record_ids, list(erased_entries), pages)


def _select_swap_entries(project: Project, selection: ErasureSelection) -> dict[str, SwapEntry]:
    """Return by file hash the swap entries to erase. An agent erases none of a human's."""
    if not selection.phrases:
        return {}
    matcher = TextMatcher(selection.texts, phrases=selection.phrases)
    entries = project.services.swap.find_matching_entries(matcher.matches_text)
    if is_human(project.request.principal):
        return entries
    return {key: entry for key, entry in entries.items() if _is_written_by_agent(entry)}


def _is_written_by_agent(entry: SwapEntry) -> bool:
    """Return False if a human wrote `entry`, or may have. Only a server writes notes."""
    return not entry.is_written_by_person() and (entry.kind == "note" or bool(entry.session))


def _require_same_selection(
    project: Project, selection: ErasureSelection, confirmed: Receipt
) -> None:
    selected_ids = {entry.id for entry in _select_swap_entries(project, selection).values()}
    selected_ids.update(selection.records)
    if new_ids := selected_ids.difference(confirmed.forgotten, confirmed.swap_erased):
        message = f"the selection changed, and now includes {', '.join(sorted(new_ids))}"
        raise OrvenError("confirmation-required", message, "Nothing was erased. Run it again.")


def _add_git_results(project: Project, selection: ErasureSelection, receipt: Receipt) -> Receipt:
    """Return `receipt` with the commits, staged files, stashes and worktrees with the text."""
    if not (repository := project.open_repository()):
        return receipt
    scan, prefix = scan_git(repository, project.paths, selection), repository.get_prefix()
    warnings = [SHALLOW_WARNING] if repository.is_shallow() else []
    remnants, user_roots = find_git_remnants(repository, selection, [RULES_DIRECTORY])
    warnings += [STAGED_WARNING] if any(file.action == STAGED_ACTION for file in remnants) else []
    warnings += (f"The worktree {root} still has the records." for root in user_roots)
    return attrs.evolve(
        receipt,
        verified=receipt.verified and not remnants,
        remains=[*receipt.remains, *remnants],
        in_history=scan.commits,
        history_paths=[prefix + path for path in scan.paths],
        rewrite=REWRITE_INSTRUCTIONS if scan.commits else None,
        scope=SCOPE_TEMPLATE.format(GIT_SCOPE),
        warnings=[*receipt.warnings, *warnings],
    )
