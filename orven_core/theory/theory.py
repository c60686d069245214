"""The claims of a store, evaluated against one state of the code at one time.

The evaluator is imported late: a command whose statuses are all cached saves about 5 ms.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from orven_core.api.checkers import Checker
from orven_core.api.claims import Claim
from orven_core.api.errors import ClaimsNotReadyError, NotFoundError
from orven_core.code.codebase import Codebase
from orven_core.common.batches import BATCH_SIZE, FILES_PER_BATCH, group_by_file, iter_batches
from orven_core.plugins.manager import PluginManager
from orven_core.theory.model.claim import ClaimSummary, StatusResult
from orven_core.theory.status import status_propagation
from orven_core.theory.status.run_context import RunContext
from orven_core.theory.status.status_cache import StatusCache
from orven_core.theory.storage.store import Store

if TYPE_CHECKING:
    from orven_core.theory.status.checker_runner import CheckerRunner
    from orven_core.theory.status.claim_context import ClaimContext
    from orven_core.theory.status.evaluation_context import EvaluationContext
    from orven_core.theory.status.evaluator import Evaluation


class Theory:
    """One operation's view of the claims. A `claim_ids` of None means all claims.

    Without `whole_tree`, the operation is about a few files, and avoids checking all the others.
    `admitted_ids` are proposed claims that count as active for their descendants.
    """

    def __init__(
        self,
        store: Store,
        codebase: Codebase,
        plugins: PluginManager,
        get_checker_runner: Callable[[], CheckerRunner],
        *,
        whole_tree: bool = True,
    ) -> None:
        self.store = store
        self.codebase = codebase
        self.now = time.time()
        self._plugins = plugins
        self._get_checker_runner = get_checker_runner
        self.run_context = RunContext(codebase, store)
        self._cache = StatusCache(store, codebase, plugins, self.run_context, whole_tree=whole_tree)

    @cached_property
    def evaluation_context(self) -> EvaluationContext:
        from orven_core.theory.status.evaluation_context import EvaluationContext  # noqa: PLC0415

        return EvaluationContext(
            self.codebase,
            self._plugins,
            self.run_context,
            self.now,
            self._get_checker_runner(),
            self._cache.get_queries,
        )

    def get_checker(self, name: str) -> Checker:
        checker: Checker | None = self._plugins.load_descriptor("checker", name)
        if checker is None:
            installed_names = ", ".join(sorted(self._plugins.list_descriptors("checker")))
            hint = f"Install the plugin that provides it, or use one of: {installed_names}."
            raise NotFoundError(self._plugins.describe_missing("checker", name), hint)
        return checker

    def list_summaries(self, claim_ids: Collection[str] | None = None) -> list[ClaimSummary]:
        """Return the summaries of `claim_ids` and their ancestors."""
        summaries = self.load_direct_summaries(claim_ids)
        for claim_id, ancestor_id in status_propagation.find_root_causes(summaries).items():
            claim, ancestor = summaries[claim_id], summaries[ancestor_id]
            summaries[claim_id] = status_propagation.block_claim(claim, ancestor)
        return list(summaries.values())

    def load_claims(self, claim_ids: Sequence[str]) -> list[Claim]:
        return list(self.iter_claims(claim_ids))

    def iter_claims(self, claim_ids: Sequence[str]) -> Iterator[Claim]:
        """Check the store's files of `claim_ids` for edits, and yield those claims in order."""
        self.store.refresh_claim_files(claim_ids)
        return (result.claim for result in self.iter_results(claim_ids))

    def iter_open_claims(self) -> Iterator[Claim]:
        summaries = self.list_summaries()
        return self.iter_claims([summary.id for summary in summaries if not summary.closed])

    def iter_results(
        self, claim_ids: Sequence[str], admitted_ids: Container[str] = ()
    ) -> Iterator[StatusResult]:
        """Yield the results of `claim_ids` in order, with one batch in memory at a time."""
        if len(claim_ids) > BATCH_SIZE:  # Evaluating them together parses each file only once.
            self.load_direct_summaries(self.store.list_unevaluated_claims().intersection(claim_ids))
        for batch in iter_batches(claim_ids):
            results = self.load_results(batch, admitted_ids)
            yield from (results[claim_id] for claim_id in batch if claim_id in results)

    def load_results(
        self, claim_ids: Collection[str], admitted_ids: Container[str] = ()
    ) -> dict[str, StatusResult]:
        """Return the result of each of `claim_ids` that exists."""
        summaries, results = self._load_direct_statuses(claim_ids, with_results=True)
        requested = {claim_id: results[claim_id] for claim_id in claim_ids if claim_id in results}
        causes = status_propagation.find_root_causes(summaries, admitted_ids)
        for claim_id in causes.keys() & requested.keys():
            ancestor = results[causes[claim_id]].claim
            requested[claim_id] = status_propagation.apply_root_cause(results[claim_id], ancestor)
        return requested

    def load_direct_summaries(self, claim_ids: Collection[str] | None) -> dict[str, ClaimSummary]:
        """Return the summaries of `claim_ids` and their ancestors, without status propagation."""
        summaries, _ = self._load_direct_statuses(claim_ids, with_results=False)
        return summaries

    def iter_claim_contexts(self, claim_ids: Collection[str]) -> Iterator[list[list[ClaimContext]]]:
        """Yield batches of claims, each claim as a list with one context per baseline."""
        from orven_core.theory.status.claim_matching import match_claims  # noqa: PLC0415

        selectors, context = self.store.get_last_selectors(claim_ids), self.evaluation_context
        if len(selectors) > FILES_PER_BATCH:
            unique_selectors = {line for lines in selectors.values() for line in lines.split("\n")}
            is_unlimited = self.store.deadline.is_unlimited
            context.prefetch_symbols(unique_selectors, with_fingerprints=is_unlimited)
        for batch in group_by_file(selectors, selectors.__getitem__):
            yield match_claims(context, self.store.load_histories(batch))

    def evaluate_claims(self, claim_ids: Collection[str]) -> Iterator[list[Evaluation]]:
        """Evaluate `claim_ids` without the status cache, and yield the evaluations in batches."""
        from orven_core.theory.status.evaluator import evaluate_claim  # noqa: PLC0415

        for batch in self.iter_claim_contexts(claim_ids):
            yield [evaluate_claim(contexts, self.get_checker) for contexts in batch]

    def _load_direct_statuses(
        self, claim_ids: Collection[str] | None, *, with_results: bool
    ) -> tuple[dict[str, ClaimSummary], dict[str, StatusResult]]:
        """Return the cached statuses of `claim_ids` and their ancestors, after updating them."""
        claim_ids = None if claim_ids is None else self.store.find_ancestors(claim_ids)
        cached = self._cache.load_statuses(claim_ids, self.now, with_results=with_results)
        summaries, results, outdated = cached
        pending_count, deadline = len(outdated), self.store.deadline
        deadline.start_step()
        for batch in self.evaluate_claims(outdated) if outdated else ():
            has_progressed = self._cache.save_statuses(batch, outdated)
            for evaluation in batch:
                summaries[evaluation.summary.id] = evaluation.summary
                if with_results:
                    results[evaluation.summary.id] = evaluation.result
            pending_count -= len(batch)
            if pending_count and has_progressed and deadline.is_expired():
                self._cache.save_query_results()
                reason = f"{pending_count:,} claims are still to be checked against the code"
                raise ClaimsNotReadyError(reason)
        self._cache.save_query_results()
        return summaries, results
