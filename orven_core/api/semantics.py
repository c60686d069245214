"""What a language may tell fingerprints beyond a definition's plain tokens."""

from typing import Literal, NamedTuple, Self

TokenRole = Literal["", "variable", "member", "annotation", "local-annotation", "module"]


class MarkedToken(str):
    """A token with a `role`, which `Language.tokens` may return in place of the equal string.

    A `variable` is a local variable or a parameter, a `member` is any other name that is not looked
    up in a scope, and a `module` is part of the path from which a name is imported.
    """

    role: TokenRole = ""
    declaration: int | None = None
    """The offset that declares a `variable`, if renaming it cannot change behaviour."""
    scope_start: int = 0
    """The offset at which the scope of a `variable` starts."""

    @classmethod
    def create(cls, text: str, role: TokenRole) -> Self:
        token = cls(text)
        token.role = role
        return token


class ContextSpan(NamedTuple):
    """The code from the offset `start` to `end`, which gives other code in its file a meaning.

    A `condition`, such as an enclosing `if` or attribute, applies to the definitions that start in
    `scope`. A `directive`, a comment that executes, also applies to those that contain it. A
    `constant` that is no definition, and a `change` to one, apply to the code that uses `name`.
    """

    kind: Literal["condition", "directive", "constant", "change"]
    start: int
    end: int
    scope: range = range(0)
    name: str = ""
    """`NAME`, or `Owner.NAME` for a member."""
    tokens: tuple[str, ...] = ()
    """If empty, `Language.tokens` provides them."""
