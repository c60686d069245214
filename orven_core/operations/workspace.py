"""The implementation of the plugin API's `Workspace`, which documents its methods.

The server and test runners load this module at start-up, so operations are imported late.
"""

# ruff: noqa: PLC0415

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from orven_core.api.claims import Claim
from orven_core.api.errors import NotFoundError, OrvenError
from orven_core.api.languages import Language
from orven_core.api.queries import EdgeEnd, Entrypoint, QueryResult, UnreadFile
from orven_core.api.reports import TestResult
from orven_core.api.runners import TestPlan
from orven_core.api.symbols import Body, Symbol
from orven_core.api.workspace import Record, TestRun, Workspace
from orven_core.code.codebase import Codebase
from orven_core.code.roles import get_file_role
from orven_core.git.project_root import find_root
from orven_core.git.repository import GitRepository
from orven_core.project.project import Project, open_project
from orven_core.theory.model.authorization import require_human
from orven_core.theory.model.ids import select_by_prefix

if TYPE_CHECKING:
    from orven_core.operations.code.graph import References
    from orven_core.theory.storage.store import Store
    from orven_core.theory.theory import Theory


def find_workspace(path: Path) -> Workspace:
    if not path.exists():
        raise NotFoundError(f"{path} does not exist", "Pass a directory or a file of the project.")
    directory = path if path.is_dir() else path.parent
    return ProjectWorkspace(open_project(find_root(start=directory)))


class ProjectWorkspace(Workspace):
    """The workspace of `project`: its working tree, or the commit `revision`."""

    def __init__(
        self,
        project: Project,
        tell: Callable[[str], None] = lambda text: None,
        confirm: Callable[[str], bool] = lambda question: False,
        revision: str | None = None,
    ) -> None:
        self._project = project
        self._revision_codebase = None if revision is None else project.open_codebase(revision)
        self.root = project.root
        self.tell = tell
        self.confirm = confirm

    @property
    def principal(self) -> str:
        return self._project.request.principal

    @property
    def repository(self) -> GitRepository:
        if repository := self._project.open_repository():
            return repository
        hint = "Run `git init` and commit the project first."
        raise OrvenError("no-git", f"{self.root} is not a git checkout", hint)

    def open(self, root: Path) -> Workspace:
        project = open_project(root, default_principal=self.principal)
        return ProjectWorkspace(project, self.tell, self.confirm)

    def at(self, revision: str) -> Workspace:
        return ProjectWorkspace(self._project, self.tell, self.confirm, revision)

    def require_human(self, action: str) -> None:
        require_human(self.principal, action)

    def local_folder(self, name: str) -> Path:
        return self._project.paths.ensure_local_directory(name)

    def git(self, *arguments: str, ok: tuple[int, ...] = (0,)) -> str:
        return self.repository.read_text(*arguments, ok=ok)

    def paths(self) -> Collection[str]:
        return self._open_codebase().snapshot.list_paths()

    def read(self, path: str) -> bytes | None:
        return self._open_codebase().snapshot.read(path)

    def get_file_role(self, path: str) -> str:
        file = self._open_codebase().get_file(path)
        return file.role if file else get_file_role(path)

    def get_language(self, path: str) -> Language | None:
        return self._open_codebase().get_language(path)

    def symbols(self, path: str) -> list[Symbol]:
        file = self._open_codebase().get_file(path)
        return list(file.symbols.values()) if file else []

    def show(self, selector: str) -> Body:
        from orven_core.operations.context.bodies import read_bodies, resolve_text_symbol

        codebase = self._open_codebase()
        return read_bodies(self._project, codebase, [resolve_text_symbol(codebase, selector)])[0]

    def served(self, selector: str) -> list[str]:
        return self._project.services.frame_store.list_cached_versions(selector)

    def search(self, query: str) -> list[str]:
        return [symbol.selector for symbol in self.search_symbols(query)]

    def search_symbols(
        self, query: str, *, scope: str | None = None, limit: int = 10
    ) -> QueryResult[Symbol]:
        from orven_core.operations.code.search import search_symbols

        codebase = self._revision_codebase
        response = self._project.run(
            lambda project: search_symbols(project, query, scope, limit, codebase)
        )
        return QueryResult(response.results, [*response.incomplete, *self._list_unindexed_files()])

    def find_callers(self, symbol: Symbol | str) -> QueryResult[EdgeEnd]:
        from orven_core.operations.code.graph import find_callers

        return self._find_edges(find_callers, symbol)

    def find_callees(self, symbol: Symbol | str) -> QueryResult[EdgeEnd]:
        from orven_core.operations.code.graph import find_callees

        return self._find_edges(find_callees, symbol)

    def find_entrypoints(self, scope: str | None = None) -> QueryResult[Entrypoint]:
        from orven_core.operations.code.entrypoints import find_entrypoints

        query = partial(find_entrypoints, scope=scope, codebase=self._revision_codebase)
        response = self._project.run(query)
        return QueryResult(response.items, response.incomplete)

    def each_claim(self) -> Iterator[Claim]:
        return self._open_theory().iter_open_claims()

    def resolve_claim_id(self, prefix: str) -> str:
        summaries = self._open_theory().list_summaries()
        claim_ids = (summary.id for summary in summaries if not summary.closed)
        return select_by_prefix(claim_ids, prefix, "open claim", "See `orven theory recall`.")

    def claims_after(
        self, work: Workspace, tests: Sequence[TestResult], vouched: Callable[[str], bool]
    ) -> list[Claim]:
        from orven_core.theory.simulation import simulate_run

        if not self._revision_codebase or not isinstance(work, ProjectWorkspace):
            raise TypeError("claims_after needs the workspace of a commit: call at() first")
        service, base_theory = self._project.theory, self._open_theory()
        theory = simulate_run(service, base_theory, work._open_codebase(), tests, vouched)
        return list(theory.iter_open_claims())

    def propose(
        self, kind: str, statement: str, subjects: Sequence[str], conditions: Sequence[str] = ()
    ) -> Claim:
        from orven_core.operations.theory.proposals import Proposal
        from orven_core.operations.theory.propose import propose_claims

        proposal = Proposal(kind, statement, subjects, checks=conditions, verify=True)
        return propose_claims(self._project, [proposal], self._revision_codebase).claims[0]

    def list_stale_tests(
        self, claim_ids: Collection[str] | None = None
    ) -> Mapping[str, Sequence[Symbol]]:
        from orven_core.theory.evidence.stale_tests import list_stale_tests
        from orven_core.theory.evidence.test_locator import TestLocator

        theory = self._open_theory()
        locator = TestLocator(theory.codebase)
        return {name: locator.locate_test(name) for name in list_stale_tests(theory, claim_ids)}

    def plan_tests(self, test_names: Collection[str]) -> TestPlan:
        from orven_core.operations.evidence.test_plans import plan_tests

        return plan_tests(self._project, self._open_codebase(), test_names)

    def match_tests(
        self, test_names: Collection[str], tests: Sequence[TestResult]
    ) -> Mapping[str, Sequence[TestResult]]:
        from orven_core.theory.evidence.name_matching import match_tests

        matches = match_tests(self._open_codebase(), test_names, {test.id: test for test in tests})
        return {name: match.tests for name, match in matches.items()}

    def read_reports(self, reports: Sequence[Path]) -> list[TestResult]:
        from orven_core.theory.evidence.reports import read_reports

        ingesters = self._project.plugins.load_descriptors("ingester")
        return list(read_reports(reports, ingesters).results.values())

    def record_evidence(
        self,
        source: str,
        summary: str,
        tests: Sequence[TestResult] = (),
        claims: Sequence[str] = (),
    ) -> str | None:
        from orven_core.operations.evidence.recording import EvidenceLabel, record_results

        label = EvidenceLabel("ci-run", source, summary, claims)
        return record_results(self._project, self._open_codebase(), label, tests)

    def free_text(self, name: str, text: str) -> str:
        from orven_core.operations.theory.arguments import validate_text

        return validate_text(self._project, name, text)

    def records(self, type: str) -> list[Record]:
        from orven_core.operations.theory.plugin_records import list_plugin_records

        return list_plugin_records(self._open_store(), type)

    def add_record(
        self,
        type: str,
        data: Mapping[str, Any],
        *,
        local: bool = False,
        derived_from: Sequence[str] = (),
        verbatim: bool = False,
    ) -> str:
        from orven_core.operations.theory.plugin_records import add_plugin_record

        return add_plugin_record(self._project, type, data, derived_from, local, verbatim)

    def begin_test_run(self) -> TestRun:
        from orven_core.operations.evidence.observed_runs import ObservedTestRun

        return ObservedTestRun(self._project)

    def close(self) -> None:
        self._project.close()

    def _find_edges(
        self, query: Callable[..., References], symbol: Symbol | str
    ) -> QueryResult[EdgeEnd]:
        selector = symbol if isinstance(symbol, str) else symbol.selector
        references = self._project.run(
            partial(query, selector=selector, codebase=self._revision_codebase)
        )
        return QueryResult(references.edges, references.incomplete)

    def _list_unindexed_files(self) -> list[UnreadFile]:
        """Return the revision's source files whose content the search index does not have."""
        if (codebase := self._revision_codebase) is None:
            return []
        rows, get_content_id = codebase.get_rows(), codebase.snapshot.get_content_id
        return [
            UnreadFile(path, "it differs from the working tree, whose index is searched")
            for path in codebase.list_source_paths()
            if path not in rows or rows[path].content_id != get_content_id(path)
        ]

    def _open_codebase(self) -> Codebase:
        self._project.reset_checker_runner()  # A workspace outlives edits that a checker may see.
        return self._revision_codebase or self._project.open_codebase()

    def _open_theory(self) -> Theory:
        return self._project.theory.build_theory(self._open_store(), self._open_codebase())

    def _open_store(self) -> Store:
        return self._revision_store or self._project.theory.open_store()

    @cached_property
    def _revision_store(self) -> Store | None:
        codebase = self._revision_codebase
        return self._project.theory.open_committed_store(codebase) if codebase else None
