"""The source text of a reference, to show beside the symbol that contains it."""

from orven_core.code.codebase import Codebase
from orven_core.code.index.secret_values import decode_masked_text

MAX_LENGTH = 160
MAX_LINE_COUNT = 8


def read_lines(codebase: Codebase, path: str) -> list[str]:
    """Return the lines of the file `path`, with its secret values masked."""
    return decode_masked_text(*codebase.read_source(path)).split("\n")


def extract_call_text(lines: list[str], line: int) -> str:
    """Return `line`, and the next lines if its arguments continue there, as one bounded line."""
    text = ""
    for next_line in lines[line - 1 : line - 1 + MAX_LINE_COUNT]:
        separator = " " if text and text[-1] != "(" and next_line.lstrip()[:1] != ")" else ""
        text += separator + " ".join(next_line[: 20 * MAX_LENGTH].split())
        if text.count("(") <= text.count(")") or text.endswith((") {", "=> {", "=>")):
            break
    return text if len(text) <= MAX_LENGTH else text[: MAX_LENGTH - 1] + "…"
