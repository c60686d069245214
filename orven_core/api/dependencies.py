"""The rules by which a language's files depend on others, besides their imports."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple


class DependencyRules(NamedTuple):
    """What a static dependency set includes for a file of one language.

    A *glob* is a relative path whose file name may have wildcards and follow `**/`. In it, `A!B`
    matches the names that match `A` but not `B`. A *pattern* is a regular expression, which is
    searched for in a file's text. An empty one matches nothing.
    """

    tests: Sequence[str] = ()
    """Globs for the names of test files. Other code reaches one only by naming it."""
    companions: Mapping[str, Sequence[str]] = MappingProxyType({})
    """By a glob for the file's name, globs from its directory. They may use `{name}`, `{stem}`."""
    implicit: Sequence[str] = ()
    """Globs, from each enclosing directory, for code and data that are loaded without an import."""
    configuration: Sequence[str] = ()
    """Likewise, for configuration that is code. The code that its strings name is loaded too."""
    manifests: Sequence[str] = ()
    """Likewise, for manifests and for configuration that is data."""
    lock_files: Sequence[str] = ()
    """Likewise, for lock files."""
    setup: str = ""
    """A pattern whose groups hold the paths or modules that a manifest loads."""
    modules: str = ""
    """A pattern whose groups are modules that are loaded by other means than an import."""
    resources: str = ""
    """A pattern whose groups hold paths that are not string literals."""
    external: str = ""
    """A pattern for the start of a module that, unless it is resolved, is not in the project."""
    declaration: str = ""
    """If modules can be aliased: a pattern for a manifest's entry for the external package `{}`."""
    global_names: bool = False
    """Whether a file can use the top-level names of another without importing it."""
    global_code: str = ""
    """A pattern for a file that affects all others."""
    dynamic: str = ""
    """A pattern for code that can load any file of the language."""
    process: str = ""
    """A pattern for test code that starts a process, which coverage does not measure."""
    unmeasured: str = ""
    """A pattern for the signature of a function that can run without being measured."""
