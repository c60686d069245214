"""The contract for a language: how a file becomes symbols and tokens."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from orven_core.api.dependencies import DependencyRules
from orven_core.api.links import Links, Scoping
from orven_core.api.semantics import ContextSpan

TITLE_SEPARATOR = " > "
"""Joins the titles of a test's groups and its own, in the `signature` of a titled test."""


class Definition(NamedTuple):
    """One definition. Definitions with the same `name` in a file are the parts of one symbol."""

    name: str
    """Qualified within the file, with `.` between names."""
    kind: str
    """`function`, `method`, `class`, `type`, `constant`, `variable`, or a word of your own."""
    start: int
    """Byte offset, decorators included."""
    end: int
    line: int
    """Counted from 1, like `end_line`, which is included."""
    end_line: int
    signature: str = ""
    """One line that tells a reader how to use it."""
    doc: str = ""
    body: int = 0
    """Byte offset at which the interface ends and the body begins; 0 if it has no body."""
    broken: bool = False
    """Whether it contains a syntax error."""
    secret: bool = False
    """Whether search indexes only its signature, doc and `keywords`, and not its text."""
    keywords: str = ""
    """The words of a secret definition that search may index."""
    doc_size: int = 0
    """The number of bytes from the start of its doc comment to `start`; 0 if none precedes it."""
    doc_line_count: int = 0
    """The number of line breaks in those bytes."""


class Parse(NamedTuple):
    """What a language found in one file."""

    definitions: Sequence[Definition] = ()
    links: Links = Links()
    broken: bool = False
    """Whether the file contains a syntax error anywhere."""
    secret: bool = False
    """Whether search indexes nothing outside the definitions, as in a sparse language."""
    keywords: str = ""
    """The words outside the definitions of a secret file that search may index."""
    minor_definitions: Sequence[Definition] = ()
    """Fields and titled tests. They are read and searched, but are never a claim's subject."""


class Files(Protocol):
    """The project's files, by paths from its root with `/` between directories.

    An instance represents one state of the files, so a language may cache results per instance.
    """

    def paths(self) -> Collection[str]:
        """Return every path. Membership tests are fast, and a changed list is a new object."""

    def read(self, path: str) -> bytes | None:
        """Return the bytes of the file `path`, or None if there is no such file."""

    def declaring(self, module: str) -> Sequence[str]:
        """Return the files, of any language, that have `module` in their `Links.modules`."""


class StubTemplate(NamedTuple):
    """Source text that makes a function do nothing. The task gate uses it to test a check."""

    early_exit: str = ""
    """A statement to insert after the `opening` of a body. The file must still compile."""
    opening: str = "{"
    empty_body: str = ""
    """A replacement for a whole body that does not start with `opening`."""


class Naming(NamedTuple):
    """The names that have behaviour, as regular expressions. Renaming one makes its claims stale.

    A *header* is the text of a definition before its body: decorators, modifiers and signature.
    """

    special_names: str = ""
    """Matches all of a name by which the language, a tool or a framework finds a definition."""
    special_methods: str = ""
    """The same, for methods only."""
    special_headers: str = ""
    """Is found in the header of an override, or of a definition that is registered by its name."""
    final_headers: str = ""
    """Is found in the header of a method that cannot override another without saying so."""
    plain_bases: str = ""
    """Matches all of the name of an external supertype that calls only `special_methods`."""
    lookups: str = ""
    """Matches code that finds a function of its own file by name, up to that name's expression."""


class Language(ABC):
    """Parses one kind of file. Results are cached, so they must depend on the arguments alone."""

    name: str
    files: Sequence[str]
    """Patterns for a file's name, such as `*.ext`. An exact name beats a pattern."""
    sparse: bool = False
    """Whether most of its files are data that defines nothing; those are not counted or listed."""
    scoping: Scoping = Scoping()
    """The rules by which the graph resolves its names."""
    naming: Naming = Naming()
    stub_template: StubTemplate = StubTemplate()
    """Without one, a function is stubbed by deleting it."""

    @property
    def dependency_rules(self) -> DependencyRules | None:
        """Without them, a file that defines a function depends on all files of the language."""
        return None

    @property
    def version(self) -> str:
        """Change it whenever `parse` or a fingerprint hook would return a different result.

        The language's files are then indexed again, as they are when its distribution is upgraded.
        """
        return "1"

    @abstractmethod
    def parse(self, path: str, source: bytes) -> Parse:
        """Return the definitions and links in `source`. Raise `TimeoutError` to skip the file."""

    def tokens(
        self, path: str, source: bytes, definitions: Sequence[Definition]
    ) -> list[list[str]]:
        """Return, for each of `definitions`, the tokens that its fingerprint hashes.

        Leave out what carries no meaning (comments, layout, the definition's own name) and
        nothing else. One with an empty name stands for the whole file. The default is safe for
        any format: it keeps every line as it is.
        """
        texts = (source[part.start : part.end] for part in definitions)
        return [text.decode("utf-8-sig", "backslashreplace").splitlines() for text in texts]

    def find_context_spans(self, path: str, source: bytes) -> Sequence[ContextSpan]:
        """Return the code in `source` that fingerprints cover although it is outside their tokens.

        The constants and imports in the result of `parse` are covered without being listed here.
        """
        return ()

    def resolve_import(self, module: str, importer: str, files: Files) -> Sequence[str]:
        """Return the project's files that `module` names in `importer`; none if it is external."""
        return ()
