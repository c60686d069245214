"""The cache of statuses. An entry is used until it expires or one of its inputs changes."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from orven_core.code.codebase import Codebase
from orven_core.code.file_groups import WHOLE_PROJECT, hash_group
from orven_core.plugins.manager import PluginManager
from orven_core.theory.model.claim import ClaimSummary, StatusResult
from orven_core.theory.model.records import hash_json
from orven_core.theory.status import input_keys
from orven_core.theory.status.input_keys import ALREADY_EXPIRED
from orven_core.theory.status.run_context import RunContext
from orven_core.theory.storage.status_table import StatusTable
from orven_core.theory.storage.store import Store

if TYPE_CHECKING:
    from orven_core.code.queries.definitions import CodeQueries
    from orven_core.theory.status.evaluator import Evaluation


class StatusCache:
    """The cached statuses of `store` that are valid for `codebase`.

    Without `whole_tree`, a status that depends on every file is neither used nor saved.
    """

    def __init__(
        self,
        store: Store,
        codebase: Codebase,
        plugins: PluginManager,
        run_context: RunContext,
        *,
        whole_tree: bool,
    ) -> None:
        self._store = store
        self._codebase = codebase
        self._plugins = plugins
        self._run_context = run_context
        self._unavailable_keys = (
            set() if whole_tree else {input_keys.ALL_FILES, input_keys.SOURCE_FILES}
        )
        self._input_versions = dict.fromkeys(self._unavailable_keys, "")
        # The reason for a missing language or framework says whether its plugin is broken.
        broken = plugins.describe_broken("language"), plugins.describe_broken("framework")
        configuration = f"{codebase.configuration_key} {broken}"
        self._input_versions[input_keys.CONFIGURATION] = configuration
        self._queries: CodeQueries | None = None

    def get_queries(self) -> "CodeQueries":
        """Return the queries whose results are inputs of statuses. Few claims need them."""
        if self._queries is None:
            from orven_core.code.queries.definitions import CodeQueries  # noqa: PLC0415

            self._queries = CodeQueries(self._codebase.served_view)
        return self._queries

    def save_query_results(self) -> None:
        if self._queries:
            self._queries.save_results()

    def load_statuses(
        self, claim_ids: Collection[str] | None, now: float, *, with_results: bool
    ) -> tuple[dict[str, ClaimSummary], dict[str, StatusResult], dict[str, int]]:
        """Look up `claim_ids`, or all claims if it is None.

        Return the valid summaries, their results if `with_results`, and the row version of each
        claim that must be evaluated again.
        """
        table = self._store.open_status_table(shared=claim_ids is None)
        # Other processes may be saving statuses for other states of the code.
        with table.open_snapshot():
            table.load_summaries(claim_ids)
            outdated = self._find_outdated_claims(table, claim_ids, now)
            summaries = table.summaries.copy()
            for claim_id in outdated:
                del summaries[claim_id]
            return summaries, table.load_results(summaries) if with_results else {}, outdated

    def save_statuses(self, batch: Sequence["Evaluation"], row_versions: Mapping[str, int]) -> bool:
        """Save the evaluations in `batch`. Return whether a later request can reuse any of them."""
        rows, is_reusable = {}, False
        for result, summary, _, keys, until in batch:
            if not keys & self._unavailable_keys:
                inputs = {key: self._get_version(key) for key in {input_keys.CONFIGURATION, *keys}}
                rows[row_versions[summary.id]] = summary, result, until, inputs
                is_reusable |= until != ALREADY_EXPIRED
        if rows:
            self._store.open_status_table().replace_rows(rows)
        return is_reusable

    def _find_outdated_claims(
        self, table: StatusTable, claim_ids: Collection[str] | None, now: float
    ) -> dict[str, int]:
        """Return the row version of each outdated claim, and prune the unused `table.inputs`."""
        obsolete_inputs = self._find_changed_inputs(table.inputs)
        outdated = table.find_expired(claim_ids, now)
        changed_keys = {key for key, _ in obsolete_inputs}
        for key, version, claim_id, row_version in table.find_dependents(claim_ids, changed_keys):
            if version != self._get_version(key):
                outdated[claim_id] = row_version
                obsolete_inputs.discard((key, version))
        table.inputs -= obsolete_inputs
        return outdated

    def _find_changed_inputs(self, inputs: Collection[tuple[str, str]]) -> set[tuple[str, str]]:
        if any(key == input_keys.SOURCE_FILES for key, _ in inputs):
            self._get_version(input_keys.SOURCE_FILES)  # Checks most files below, but faster.
        prefix = input_keys.FILE_PREFIX
        paths = (key.removeprefix(prefix) for key, _ in inputs if key.startswith(prefix))
        self._codebase.prefetch_files(paths)
        return {(key, version) for key, version in inputs if self._get_version(key) != version}

    def _get_version(self, key: str) -> str:
        """Return the current version of the input `key`; empty if the input does not exist."""
        if key not in self._input_versions:
            name = key.partition(":")[2]
            if key.startswith(input_keys.FILE_PREFIX):
                version = self._codebase.snapshot.get_content_id(name)
            elif key.startswith(input_keys.CHECKER_PREFIX):
                version = self._plugins.get_version("checker", name)
                version = version or self._plugins.describe_missing("checker", name)
            elif key.startswith(input_keys.QUERY_PREFIX):
                version = self.get_queries().get_version(name)
            elif key.startswith(input_keys.GROUP_PREFIX):
                version = hash_group(self._codebase, name)
            elif key.startswith(input_keys.DEPENDENCIES_PREFIX):
                version = self._run_context.get_set_version(name)
            elif key == input_keys.BRANCH:
                version = hash_json(
                    [self._run_context.describe_origin(), self._codebase.lineage.commit]
                )
            elif key == input_keys.SOURCE_FILES:
                version = self._codebase.digest
            else:
                version = hash_group(self._codebase, WHOLE_PROJECT)
            self._input_versions[key] = version or ""
        return self._input_versions[key]
