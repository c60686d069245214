"""The input for a new claim, and its JSON Lines file format."""

import io
import json
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from orven_core.api.errors import InvalidArgumentError, OrvenError
from orven_core.common.validation import find_field_errors
from orven_core.theory.model.records import MAX_SUBJECTS, MAX_TEXT_LENGTH

MAX_LINE_LENGTH = 1_000_000


class Proposal(NamedTuple):
    """A claim to record. All fields but `origin` are the keys of a `--from` file."""

    kind: str
    statement: str
    subjects: Sequence[str]
    tests: Sequence[str] = ()
    checks: Sequence[str] = ()
    attested_for: str | None = None
    evidence: Sequence[str] = ()
    supersedes: str | None = None
    derived_from: Sequence[str] = ()
    local: bool = False
    expires: str | None = None
    verify: bool = False
    origin: str = ""
    """The file and line that it was read from, for error messages."""


def read_proposals(stream: io.BufferedReader, file_name: str) -> list[Proposal]:
    """Return the proposals in the JSON Lines `stream`. Errors name `file_name` and the line."""
    # Decoding reads ahead, so invalid bytes are escaped, and reported when their line is reached.
    text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)), "surrogateescape")
    proposals = []
    for line_number in count(1):
        origin = f"{file_name}, line {line_number}"
        try:
            if not (line := text.readline(MAX_LINE_LENGTH + 1)):
                break
            _validate_length(line, origin)
            if line := line.encode(errors="surrogateescape").decode("utf-8-sig").strip():
                proposals.append(_parse_proposal(line, origin))
        except (ValueError, RecursionError) as error:
            hint = "Write one JSON object per line, in UTF-8, with kind, statement and subjects."
            raise InvalidArgumentError(f"{origin}: {error}", hint) from None
    if not proposals:
        raise InvalidArgumentError(f"{file_name} contains no claims", "Write one claim per line.")
    return proposals


def _validate_length(line: str, origin: str) -> None:
    if len(line) > MAX_LINE_LENGTH:
        limits = f"{MAX_TEXT_LENGTH:,} characters and {MAX_SUBJECTS} subjects"
        message = f"{origin}: over {MAX_LINE_LENGTH:,} characters, but a claim has at most {limits}"
        raise OrvenError("too-large", message, "Write one JSON object per line.")


def _parse_proposal(line: str, origin: str) -> Proposal:
    if not line.startswith("{"):
        raise ValueError(f"expected a JSON object, got {line[:20]!r}")
    try:
        data = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"invalid JSON at column {error.colno} ({error.msg})") from None
    fields = {key: value for key, value in data.items() if value is not None}
    field_types = {key: hint for key, hint in Proposal.__annotations__.items() if key != "origin"}
    if errors := find_field_errors(fields, field_types, ("kind", "statement", "subjects")):
        raise ValueError("; ".join(errors))
    return Proposal(**fields, origin=origin)
