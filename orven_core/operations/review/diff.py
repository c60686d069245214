"""Comparing two states of the theory: anchors, git revisions or the working tree."""

from collections.abc import Iterator, Mapping, Sequence

import attrs

from orven_core.api.claims import Transition
from orven_core.api.errors import NotFoundError
from orven_core.code.snapshots import STAGED
from orven_core.git.repository import GitRepository
from orven_core.project.project import Project
from orven_core.theory import diff, weakening
from orven_core.theory.base_statuses import correct_base_statuses
from orven_core.theory.change_problems import ChangeProblem, FailureLevel, find_problems
from orven_core.theory.model.ids import abbreviate_id
from orven_core.theory.service import get_store_for
from orven_core.theory.storage.store import Store

STAGED_NAME = "the staged files"


@attrs.frozen
class Diff:
    """The changes of status from the state named `since` to the one named `until`."""

    transitions: Sequence[Transition]
    since: str
    until: str


@attrs.frozen
class ChangeReport(Diff):
    """A diff for the reviewers of a change."""

    problems: Sequence[ChangeProblem]
    weakenings: Sequence[weakening.Weakening]
    places: Mapping[str, Sequence[diff.SubjectRange]]
    """By claim id, the subjects that changed, or else all its subjects."""


def diff_theory(project: Project, since: str | None = None, until: str | None = None) -> Diff:
    """Return the changes of status between two anchors or revisions, local claims aside.

    `since` defaults to the last anchor, and `until` to the working tree.
    """
    store = project.theory.open_store()
    since = since or diff.find_last_anchor(store, project.open_repository)
    old, new = _load_state(project, store, since), _load_state(project, store, until)
    return Diff(diff.compare_states(store, old, new), old.name, new.name)


def evaluate_change(
    project: Project, since: str | None, until: str | None, level: FailureLevel
) -> ChangeReport:
    """Return the diff to `until` from its merge base with `since`, and the problems in it.

    Commits on `since` after the merge base are not part of the change.
    """
    store, repository = project.theory.open_store(), project.repository
    since = since or diff.find_last_anchor(store, project.open_repository)
    new = _load_state(project, store, until, is_change=True)
    tip = until if until and until != STAGED else "HEAD"
    if merge_base := _find_merge_base(repository, since, tip):
        # This store includes the tombstones that `since` gained after the merge base.
        store = get_store_for(store, project.open_codebase(since))
    old = _load_state(project, store, merge_base or since)
    name = f"{abbreviate_id(merge_base)} (the merge base with {since})" if merge_base else old.name
    if isinstance(old, diff.DerivedState) and isinstance(new, diff.DerivedState):
        correct_base_statuses(old, new)
    transitions = diff.compare_states(store, old, new)
    problems, ranges = list(find_problems(old, new, transitions, level)), {}
    weakenings = list(_find_weakenings(project, store, old, new, transitions))
    if isinstance(new, diff.DerivedState):
        claim_ids = {item.claim for item in transitions if item.to}
        claim_ids |= {item.claim for item in weakenings}
        prefix = repository.get_prefix() if repository else ""
        ranges = new.locate_subjects(sorted(claim_ids), prefix)
    return ChangeReport(transitions, name, new.name, problems, weakenings, ranges)


def _find_weakenings(
    project: Project,
    store: Store,
    old: diff.TheoryState,
    new: diff.TheoryState,
    transitions: Sequence[Transition],
) -> Iterator[weakening.Weakening]:
    """Yield what the change weakens. An anchor has no log, so only its transitions are known."""
    yield from weakening.find_withdrawn_claims(old, transitions)
    if isinstance(old, diff.DerivedState) and isinstance(new, diff.DerivedState):
        if target_ids := weakening.list_new_tombstone_targets(old, new):
            # `old.store` lacks these claims, since the working tree's tombstones apply to it.
            base_store = project.theory.open_committed_store(old.theory.codebase)
            yield from weakening.find_forgotten_claims(base_store, target_ids)
        yield from weakening.find_altered_claims(old, new, store.list_forgotten_ids())


def _load_state(
    project: Project, store: Store, name: str | None, *, is_change: bool = False
) -> diff.TheoryState:
    """Return the state of the revision or anchor `name`, or without one of the working tree.

    With `is_change`, this branch's failures on other code apply to HEAD, as they do to its files.
    """
    repository = project.repository
    if not name or name == STAGED or (repository and repository.resolve_commit(name)):
        codebase = project.open_codebase(name or None)
        if is_change and repository and codebase.lineage.commit == repository.resolve_commit():
            codebase.is_branch_state = True
        theory = project.theory.build_theory(get_store_for(store, codebase), codebase)
        label = STAGED_NAME if name == STAGED else name or "the working tree"
        return diff.DerivedState(label, theory)
    if repository and name == "HEAD":
        return diff.AnchoredState("before the first commit", store, {})
    try:
        anchor_id = store.resolve_id(name, "anchor")
    except NotFoundError:
        expected = "an anchor or a git revision" if project.open_repository() else "an anchor"
        hint = "Give an anchor's id, a branch, a tag or a commit; a clone may have to fetch it."
        raise NotFoundError(f"{name!r} is not {expected} of this project", hint) from None
    entries = store.load_records([anchor_id])[anchor_id]["statuses"]
    return diff.AnchoredState(f"anchor {abbreviate_id(anchor_id)}", store, entries)


def _find_merge_base(repository: GitRepository | None, since: str, until: str) -> str | None:
    """Return the merge base, unless it is `since` itself or the two share no git history."""
    start = repository.resolve_commit(since) if repository else None
    if not repository or not start or not (end := repository.resolve_commit(until)):
        return None
    merge_base = repository.find_merge_base(start, end)
    return merge_base if merge_base != start else None
