"""Validation of the arguments of the theory's operations."""

from collections.abc import Collection, Sequence

from orven_core.api.checkers import seconds_in
from orven_core.api.errors import InvalidArgumentError, OrvenError
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.symbol_lookup import resolve_subject
from orven_core.project.project import Project
from orven_core.theory import credentials
from orven_core.theory.model.records import MAX_SUBJECTS, MAX_TEXT_LENGTH


def validate_choice(name: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        hint = f"Use one of: {', '.join(choices)}."
        raise InvalidArgumentError(f"{value[:80]!r} is not a valid {name}", hint)
    return value


def validate_text(project: Project, name: str, text: str) -> str:
    """Return the normalized `text` of the argument `name`. All stored free text passes here."""
    text = text.replace("\r\n", "\n").strip()
    if not text:
        raise InvalidArgumentError(f"the {name} is empty", f"Give a {name}.")
    if len(text) > MAX_TEXT_LENGTH:
        message = f"the {name} has {len(text):,} characters, and the limit is {MAX_TEXT_LENGTH:,}"
        raise OrvenError("too-large", message, "Shorten it, and link to the details.")
    reject_credentials(project, name, text)
    return text


def reject_credentials(project: Project, name: str, text: str) -> None:
    """Reject a credential in the argument `name`, even if it is to be local or HEAD contains it."""
    if kind := credentials.find_credential(
        text, lambda: credentials.get_rules_directory(project.root)
    ):
        raise credentials.build_credential_error(name, kind)


def parse_duration(text: str) -> int:
    """Return the seconds in a duration such as `90d`."""
    try:
        return seconds_in(text)
    except ValueError as error:
        raise InvalidArgumentError(str(error), "For example: 90d.") from None


def resolve_subjects(codebase: Codebase, selectors: Sequence[str]) -> list[Symbol]:
    """Return the distinct symbols that `selectors` name."""
    if not selectors:
        hint = (
            "Name the symbol, file, directory or glob that it is about, such as path#Class.method."
        )
        raise InvalidArgumentError("a claim needs a subject", hint)
    if len(selectors) > MAX_SUBJECTS:
        message = f"the claim has {len(selectors):,} subjects, and the limit is {MAX_SUBJECTS}"
        raise OrvenError(
            "too-large", message, "Name a class, a file or a directory, or split the claim."
        )
    symbols = (resolve_subject(codebase, selector) for selector in selectors)
    return list({symbol.selector: symbol for symbol in symbols}.values())
