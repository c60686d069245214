"""What a test runner's recorder observed. Paths are relative to the project's root, with `/`."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

SourceLine = tuple[str, int]
"""A path, and a line of that file counted from 1."""
Rewrite = tuple[str, tuple[int, int], tuple[int, int]]
"""A path, and the `st_mtime_ns` and `st_ctime_ns` of that file before and after a write."""


class Execution(NamedTuple):
    """The parts of the project that one test, or the loading of one module, used."""

    functions: Collection[SourceLine] = ()
    """The first line of each function that ran."""
    modules: Collection[str] = ()
    """The source files that it loaded, or that the runner loaded for it."""
    namespaces: Collection[str] = ()
    """The source files in which any definition may have been looked up by a computed name."""
    lookups: Collection[tuple[str, str]] = ()
    """The path and the name of each definition that the runner looked for, present or not."""
    configuration: Collection[str] = ()
    """The runner's configuration and the lock files, including those that would count if added."""
    files: Collection[str] = ()
    """The files that it read, or failed to find."""
    directories: Collection[str] = ()
    """The directories that it listed."""
    programs: Collection[str] = ()
    """The files that the command lines of its child processes name."""
    unobserved_names: Collection[tuple[str, str]] = ()
    """The path of a cache or a runner's hook, and a dotted name that it called earlier."""
    cache_writers: Collection[SourceLine] = ()
    """Those of `functions` that keep a result for later calls."""
    is_complete: bool = True
    """False if code may have run unobserved: in a child process, or while tracing was disturbed."""


class TestTrace(NamedTuple):
    """The execution of one test with its fixtures. All other fields describe the whole run."""

    execution: Execution
    imports: Mapping[str, Execution | None] = {}
    """By path, the loading of each source file; None if it was loaded before tracing began."""
    file_reads: Mapping[SourceLine, Collection[str]] = {}
    """By first line of a function, the files that were read during any call of it."""


class Instrumentation(Protocol):
    """A recorder that is injected into the test runner which a command may start."""

    @property
    def environment(self) -> Mapping[str, str]:
        """The variables to add to the command's environment."""

    def list_reports(self) -> list[Path]:
        """Return the reports that the recorder wrote; none if its runner did not run."""

    def find_copy(self, path: str) -> str:
        """Return the file that the tests loaded instead of the project's `path`, or ""."""
