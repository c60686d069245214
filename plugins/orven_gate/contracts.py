"""Task contracts: their format, parsing and path patterns."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

import attrs
import cattrs
from pathspec import GitIgnoreSpec

from orven_core import OrvenError
from orven_gate.schema_validation import describe_schema_errors

TASKS_DIRECTORY = ".orven/tasks"
TASK_NAME_PATTERN = re.compile(r"[A-Za-z0-9][\w-]*(\.[\w-]+)*", re.ASCII)


@attrs.frozen
class Criterion:
    """A statement about `subjects`, and the shell command that checks it."""

    statement: str
    subjects: tuple[str, ...]
    run: str
    guard: bool = False
    report: str = ""
    timeout: float | None = None


@attrs.frozen
class Contract:
    """The content of a contract file. schemas/contract.json describes each field."""

    goal: str
    scope: tuple[str, ...]
    criteria: tuple[Criterion, ...]
    protect: tuple[str, ...] = ()
    unprotect: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    revises: tuple[str, ...] = ()
    setup: str = ""
    env: Mapping[str, str] = attrs.Factory(dict)
    timeout: float = 600

    @property
    def subjects(self) -> tuple[str, ...]:
        """The distinct subjects of all criteria, in order."""
        return tuple({text: None for criterion in self.criteria for text in criterion.subjects})


def get_contract_path(name: str) -> str:
    """Return the project-relative path of the task's contract. Raise if `name` is invalid."""
    if not TASK_NAME_PATTERN.fullmatch(name) or len(name) > 80 or name.endswith(".lock"):
        hint = "Use up to 80 letters, digits, - and _."
        raise OrvenError("invalid-argument", f"invalid task name {name[:100]!r}", hint)
    return f"{TASKS_DIRECTORY}/{name}.toml"


def parse_contract(name: str, content: bytes) -> Contract:
    """Parse and validate `content`, the contract file of the task `name`."""
    try:
        document = tomllib.loads(content.decode(json.detect_encoding(content)))
        if schema_errors := describe_schema_errors("contract", document):
            raise ValueError(schema_errors)
        contract = cattrs.structure(document, Contract)
        _validate_contract(contract)
    except (ValueError, RecursionError) as error:
        hint = "Fix the contract. docs/tasks.md describes each key."
        raise OrvenError("bad-contract", f"{get_contract_path(name)}: {error}", hint) from None
    return contract


def _validate_contract(contract: Contract) -> None:
    """Raise `ValueError` if `contract` breaks a rule that the schema cannot express."""
    reports = [criterion.report for criterion in contract.criteria if criterion.report]
    for pattern in (*contract.scope, *contract.protect, *contract.unprotect, *reports):
        if pattern.startswith("/") or ".." in pattern.split("/"):
            raise ValueError(f"pattern {pattern!r} must be a relative path inside the project")
        compile_patterns([pattern])
    for pattern in reports:
        parts = PurePosixPath(pattern).parts
        if not parts or any("**" in part and part != "**" for part in parts):
            raise ValueError(f"report must be a file pattern like out/**/*.xml, got {pattern!r}")
    commands = [contract.setup, *(criterion.run for criterion in contract.criteria)]
    if "\0" in "".join([*commands, *contract.env.values()]):
        raise ValueError("setup, run and env must not contain a null character")


def is_same_contract(content: bytes | None, contract: Contract) -> bool:
    """Return whether `content` parses to `contract`, so that comments and layout are ignored."""
    with suppress(OrvenError):
        return content is not None and parse_contract("task", content) == contract
    return False


def compile_patterns(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Return a predicate for the paths that match `patterns`.

    The syntax is that of .gitignore, with each pattern anchored at the project root. A pattern
    also matches the identical path, even if that contains glob characters.
    """
    patterns = [pattern.removeprefix("./") for pattern in patterns if pattern]
    spec = GitIgnoreSpec.from_lines(re.sub("^!?", r"\g<0>/", pattern) for pattern in patterns)
    matches_all = "." in patterns
    return lambda path: (
        not path.startswith("../") and (matches_all or path in patterns or spec.match_file(path))
    )
