"""The operations that a program, or a plugin's command, can run on a project."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self

from orven_core.api.claims import Claim, RecordedEvidence
from orven_core.api.languages import Language
from orven_core.api.queries import EdgeEnd, Entrypoint, QueryResult
from orven_core.api.reports import TestResult
from orven_core.api.repository import Repository
from orven_core.api.runners import TestPlan
from orven_core.api.symbols import Body, Symbol


class Record(NamedTuple):
    """Data that a plugin stored in the theory. Anyone who can commit may have written it."""

    id: str
    path: str
    author: str
    at: str
    data: Mapping[str, Any]
    local: bool = False
    """Whether it is kept out of git."""


class TestRun(Protocol):
    """A test run whose outcomes count only for code that is unchanged since the run began."""

    @property
    def test_names(self) -> Collection[str]:
        """The test names that open claims use."""

    def list_current_names(self, environment: str) -> Collection[str]:
        """Return those of `test_names` that have a traced pass on this code in `environment`."""

    def record(
        self,
        reports: Sequence[Path],
        *,
        source: str,
        elsewhere: Callable[[str], str] = lambda path: "",
    ) -> RecordedEvidence:
        """Record the run from its `reports`, which must list a deselected case as skipped.

        `elsewhere` returns the file that the tests loaded instead of a project's path, if any.
        """


class Workspace(ABC):
    """One checkout, or one commit of it. Its methods raise `OrvenError`."""

    root: Path
    tell: Callable[[str], None]
    """Shows a text to the user of the command line. Elsewhere it does nothing."""
    confirm: Callable[[str], bool]
    """Asks the user of the command line a yes-or-no question. Elsewhere it returns False."""

    @classmethod
    def find(cls, folder: str | PathLike[str] = ".") -> "Workspace":
        """Open the project that `ORVEN_ROOT` names, or else the one that contains `folder`.

        Use the result in a `with` statement, or call `close`.
        """
        # By name, since the implementation is in a higher layer.
        implementation = import_module("orven_core.operations.workspace")
        workspace: Workspace = implementation.find_workspace(Path(folder))
        return workspace

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.close()

    @property
    @abstractmethod
    def principal(self) -> str:
        """Who is acting: `human:NAME`, `agent:NAME` or `ci:NAME`."""

    @property
    @abstractmethod
    def repository(self) -> Repository:
        """The project's git repository. Without one, the error has the code `no-git`."""

    @abstractmethod
    def open(self, root: Path) -> "Workspace":
        """Open the checkout at `root` for the same principal. Close it after use."""

    @abstractmethod
    def at(self, revision: str) -> "Workspace":
        """Return a workspace that reads the code and the theory of the commit `revision`.

        What it records is about that code, and is added to the working tree's theory.
        """

    @abstractmethod
    def require_human(self, action: str) -> None:
        """Raise `forbidden` unless the principal is a person. `action` completes "may ..."."""

    @abstractmethod
    def local_folder(self, name: str) -> Path:
        """Return a directory for a plugin's own files, which git ignores."""

    @abstractmethod
    def git(self, *arguments: str, ok: tuple[int, ...] = (0,)) -> str:
        """Run git in the root and return its output. `ok` holds the allowed exit statuses."""

    @abstractmethod
    def paths(self) -> Collection[str]:
        """Return every file that git does not ignore, except those in `.orven/`."""

    @abstractmethod
    def read(self, path: str) -> bytes | None:
        """Return the bytes of the file `path`, or None if there is no such file."""

    @abstractmethod
    def get_file_role(self, path: str) -> str:
        """Return `source`, `test`, `example`, `document`, `generated` or `vendored`."""

    @abstractmethod
    def get_language(self, path: str) -> Language | None:
        """Return the language that parses the file `path`, if one is installed."""

    @abstractmethod
    def symbols(self, path: str) -> list[Symbol]:
        """Return the symbols of the file `path`, in source order."""

    @abstractmethod
    def show(self, selector: str) -> Body:
        """Return the text and the claims of a symbol, as `orven show` does."""

    @abstractmethod
    def served(self, selector: str) -> list[str]:
        """Return the versions of a symbol that this checkout's servers recently sent to agents."""

    @abstractmethod
    def search(self, query: str) -> list[str]:
        """Return the selectors that match a name or a question, the best first."""

    @abstractmethod
    def search_symbols(
        self, query: str, *, scope: str | None = None, limit: int = 10
    ) -> QueryResult[Symbol]:
        """Return the best symbols for a name or a question, in the directory or glob `scope`."""

    @abstractmethod
    def find_callers(self, symbol: Symbol | str) -> QueryResult[EdgeEnd]:
        """Return the references to `symbol`, which may be a selector or a unique name."""

    @abstractmethod
    def find_callees(self, symbol: Symbol | str) -> QueryResult[EdgeEnd]:
        """Return the references from `symbol` and from its members to the project's symbols."""

    @abstractmethod
    def find_entrypoints(self, scope: str | None = None) -> QueryResult[Entrypoint]:
        """Return the routes and other entry points in the directory or glob `scope`."""

    def claims(self) -> list[Claim]:
        """Return the claims that are not closed."""
        return list(self.each_claim())

    @abstractmethod
    def each_claim(self) -> Iterator[Claim]:
        """Yield the claims that are not closed, with few in memory at a time."""

    @abstractmethod
    def resolve_claim_id(self, prefix: str) -> str:
        """Return the id of the only claim that is not closed and whose id starts with `prefix`."""

    @abstractmethod
    def claims_after(
        self, work: "Workspace", tests: Sequence[TestResult], vouched: Callable[[str], bool]
    ) -> list[Claim]:
        """Evaluate this commit's claims against the code of `work` and its results `tests`.

        A pass counts only if its test is the same in both, or `vouched` accepts the test's path.
        """

    @abstractmethod
    def propose(
        self, kind: str, statement: str, subjects: Sequence[str], conditions: Sequence[str] = ()
    ) -> Claim:
        """Record a claim and verify it. A condition is a checker's name, or `name:argument`."""

    @abstractmethod
    def list_stale_tests(
        self, claim_ids: Collection[str] | None = None
    ) -> Mapping[str, Sequence[Symbol]]:
        """Return by name the definitions of the tests whose pass would restore or admit a claim.

        `claim_ids` limits the result to those claims and their premises.
        """

    @abstractmethod
    def plan_tests(self, test_names: Collection[str]) -> TestPlan:
        """Return the commands that run `test_names`. A test with no known runner has none."""

    @abstractmethod
    def match_tests(
        self, test_names: Collection[str], tests: Sequence[TestResult]
    ) -> Mapping[str, Sequence[TestResult]]:
        """Return by name those of `tests` that each of `test_names` means, if there are any."""

    @abstractmethod
    def read_reports(self, reports: Sequence[Path]) -> list[TestResult]:
        """Return the tests in `reports`, which may have any installed format."""

    @abstractmethod
    def record_evidence(
        self,
        source: str,
        summary: str,
        tests: Sequence[TestResult] = (),
        claims: Sequence[str] = (),
    ) -> str | None:
        """Record a run of exactly this code, cite it for `claims`, and return its id."""

    @abstractmethod
    def free_text(self, name: str, text: str) -> str:
        """Return `text` trimmed. Reject it if it is empty, too long or contains a credential."""

    @abstractmethod
    def records(self, type: str) -> list[Record]:
        """Return the records of a `type` such as `todo.item`, the newest first."""

    @abstractmethod
    def add_record(
        self,
        type: str,
        data: Mapping[str, Any],
        *,
        local: bool = False,
        derived_from: Sequence[str] = (),
        verbatim: bool = False,
    ) -> str:
        """Store the JSON `data` under a `type` that contains a dot, and return the record's id.

        Unless it is `local`, it is committed with the theory. It is forgotten with the records
        that it is `derived_from`; the receipt searches for its `text` and its strings of several
        words. A credential in it is rejected, with the code `secret`. For a `verbatim` copy of the
        project's files or output, one is allowed if the record is `local` or HEAD contains it.
        """

    @abstractmethod
    def begin_test_run(self) -> TestRun:
        """Start a test run. Call it before the runner loads any of the project's code."""

    @abstractmethod
    def close(self) -> None:
        """Close the project's caches."""
