"""A file's links to other code. A language records them unresolved; the graph resolves them.

An *expression* is a chain of names joined by `.`, with `()` after one that is called, in every
language: `self.cart.total`, `Cart().add`. It may start with `!`, a value of a built-in type, or
`?`, a value that this notation cannot express. `at` is a byte offset, which assigns an item to
the innermost enclosing definition or scope.
"""

from collections.abc import Sequence
from typing import NamedTuple

RETURN_BINDING = "()"
"""The name of the binding for a function's return value."""
DEFAULT_EXPORT = "default"
"""The name of a module's default export."""
LOCAL_ROUTER_PREFIX = ":"
"""Starts the name of a router that is not a symbol, and is visible only in its file."""
REFERENCE_KINDS = ("call", "base", "use")
FACT_KINDS = (
    *("script", "main", "handler", "route", "prefix", "mount", "remount"),
    *("env-read", "env-set", "env-offer", "env-from", "link"),
)


class Reference(NamedTuple):
    """A use of the expression `target`. `kind` is `call`, `base` (a supertype) or `use`."""

    kind: str
    target: str
    at: int
    line: int


class Import(NamedTuple):
    """An import of `name` from `module`, bound to `alias`.

    `name` is empty for the module itself and `*` for all its exports. An empty `alias` means
    `name`; with neither, nothing is bound.
    """

    module: str
    name: str
    alias: str
    at: int
    line: int
    deferred: bool = False
    """Whether loading the file does not load the module, as for a type-only import."""


class Binding(NamedTuple):
    """A variable or parameter that is bound to the expression `value` from the offset `at`.

    `value` is `T()` for a type `T`, and `|` separates alternatives. A `name` that starts with `.`
    is a field of the enclosing type, and `()` is the return value of the enclosing function. `=x`
    assigns to the nearest `x` that has another binding, and `^x` declares that this scope's `x` is
    that of an outer scope.
    """

    name: str
    value: str
    at: int


class Scope(NamedTuple):
    """A byte range that has local variables but is not a definition, such as a callback."""

    start: int
    end: int
    detached: bool = False
    """Whether the names for the current object are rebound inside it."""


class Fact(NamedTuple):
    """A connection between code and its runtime environment.

    `kind` is `route`, `script`, `main` or `handler` for an entry point, `env-read` or `env-set`
    for an environment variable, and `link` for another resource or file that this one names.
    `target` is an expression or a selector; empty means the definition at `at`.
    docs/runtime.md lists further kinds. A `target` may also be `module#name`, where the
    language's `resolve_import` finds the module.
    """

    kind: str
    name: str
    target: str
    at: int
    line: int
    owner: str = ""
    """The router that a route or a mount belongs to, in the notation of `target`."""


class Links(NamedTuple):
    """The references, imports, bindings, facts and scopes of one file."""

    references: Sequence[Reference] = ()
    imports: Sequence[Import] = ()
    bindings: Sequence[Binding] = ()
    facts: Sequence[Fact] = ()
    scopes: Sequence[Scope] = ()
    exports: Sequence[str] = ()
    """The names that an import of `*` binds, if the file lists them."""
    modules: Sequence[str] = ()
    """The modules that the file declares itself a part of, for `Files.declaring`."""
    attribute_uses: Sequence[Reference] = ()
    """The reads and writes of attributes that `bindings` assign to, such as `self.total`.

    Only searches for callers read them, so they add nothing to a claim's dependencies.
    """


class Scoping(NamedTuple):
    """The name resolution rules of a language."""

    family: str = ""
    """Languages of one family may call each other; empty means the language's own name."""
    instance: Sequence[str] = ()
    """Names for the current object."""
    own_type: Sequence[str] = ()
    """Names for the current type."""
    type_of: Sequence[str] = ()
    """Members that evaluate to an object's type."""
    parent: Sequence[str] = ()
    """Names for the current object as its supertypes see it; add `()` if it is called."""
    constructors: Sequence[str] = ()
    """Methods that run when their type is called, besides one that has the type's own name."""
    builtins: Sequence[str] = ()
    """Built-in types, whose members never resolve to the project's code."""
    implicit: bool = False
    """Whether a method can access its type's members without a receiver."""
    class_body: bool = False
    """Whether a class's members are in scope in its body, but not in its methods."""
    package: bool = False
    """Whether the top-level names of the other files in the same directory are in scope."""
    project_wide: bool = False
    """Whether a top-level name of any file is in scope, if only one file defines it."""
    open_types: bool = False
    """Whether a type may have members in other files."""
    isolated: bool = False
    """Whether a name from another file must be imported, in a file that imports or exports."""
    separator: str = ""
    """The separator between a module's name and a submodule's, if those are accessed as members."""
