"""Matching of a user's pattern against the lines of a text, within a time limit."""

import re
import time
from contextlib import suppress
from typing import NamedTuple

import regex

from orven_core.api.errors import OrvenError

MAX_PATTERN_LENGTH = 10_000
MAX_UNROLLED_TOKENS = 100_000
"""The compiler unrolls counted repetitions, and has no time limit."""
BASE_TIMEOUT_SECONDS = 3.0
TIMEOUT_SECONDS_PER_CHARACTER = 0.5e-6
"""The limit is on CPU time, and grows with the text that was searched."""
TOKEN_PATTERN = re.compile(
    r"\\(?:[pPN]\{[^}]*\}|[pP]\w|x\w\w|u\w{4}|U\w{8}|g<\w+>|\d+|.)"
    r"|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\{[\d,]*\}|."
)
"""An escape, a character class, a counted repetition or one character of a regular expression."""
LITERAL_TOKEN_PATTERN = re.compile(r"\\[^\w]|[^\\\[().^$+|]")
FLAGS_PATTERN = re.compile(r"\(\?[^:=!<>P]|\(\*")
TEXT_ANCHORS = {r"\A": "^", r"\Z": "$", r"\z": "$"}


class LineMatch(NamedTuple):
    line: int
    column: int
    """Of the first match in the line. Both count from 1."""


class LinePattern:
    """A regular expression, or with `is_literal` a string, that is matched line by line."""

    def __init__(
        self,
        pattern: str,
        *,
        is_literal: bool = False,
        ignore_case: bool = False,
        whole_word: bool = False,
    ) -> None:
        self._description = f"pattern {pattern[:200]!r}"
        if "\n" in pattern or len(pattern) > MAX_PATTERN_LENGTH:
            problem = f"must be one line of at most {MAX_PATTERN_LENGTH:,} characters"
            raise self._make_error(problem, "Search for a part of one line.")
        expression = regex.escape(pattern, literal_spaces=True) if is_literal else pattern
        if _count_unrolled_tokens(expression) > MAX_UNROLLED_TOKENS:
            raise self._make_error("has repetition counts that are too large", "Use + or *.")
        # The user's own text is compiled first, since an error's position must refer to it.
        if self._compile(expression).flags & (regex.LOCALE | regex.REVERSE):
            raise self._make_error("has the unsupported flag (?L) or (?r)", "Remove the flag.")
        self._ignore_case = ignore_case or expression.startswith("(?i)")
        expression = expression.removeprefix("(?i)")
        self._required_strings = [
            (text.lower() if self._ignore_case else text).encode()
            for text in _find_required_strings(expression)
        ]
        expression = "".join(map(_confine_to_line, TOKEN_PATTERN.findall(expression)))
        template = r"(?<!\w)(?:{})(?!\w)" if whole_word else "(?:{})"
        flags = regex.MULTILINE | (regex.IGNORECASE if self._ignore_case else 0)
        # A match consumes the remainder of its line, so that each line is found once.
        self._pattern = self._compile(template.format(expression) + r"[^\n]*\n", flags)
        self._remaining_seconds = BASE_TIMEOUT_SECONDS

    def may_match(self, data: bytes) -> bool:
        """Return False if no line of `data` can match. This is much faster than a search."""
        data = data.lower() if self._ignore_case else data
        return any(map(data.__contains__, self._required_strings))

    def count_lines(self, text: str) -> int:
        return len(self._find_offsets(text))

    def find_lines(self, text: str) -> list[LineMatch]:
        """Return the matching lines of `text`, which has LF line endings."""
        matches, line, previous_offset = [], 1, 0
        for offset in self._find_offsets(text):
            line += text.count("\n", previous_offset, offset)
            matches.append(LineMatch(line, offset - text.rfind("\n", 0, offset)))
            previous_offset = offset
        return matches

    def _find_offsets(self, text: str) -> list[int]:
        text = text if text.endswith("\n") or not text else f"{text}\n"
        self._remaining_seconds += TIMEOUT_SECONDS_PER_CHARACTER * len(text)
        start_time = time.thread_time()
        try:
            matches = self._pattern.finditer(text, timeout=max(self._remaining_seconds, 0))
            return [match.start() for match in matches]
        except (TimeoutError, MemoryError) as error:
            hint = "Simplify its repetitions, such as (a|aa)+, or narrow the scope."
            raise self._make_error("timed out", hint) from error
        finally:
            self._remaining_seconds -= time.thread_time() - start_time

    def _compile(self, expression: str, flags: int = 0) -> regex.Pattern[str]:
        try:
            return regex.compile(expression, flags)
        except (regex.error, ValueError, RecursionError, OverflowError) as error:
            problem = f"is not a valid regular expression: {error}"
            raise self._make_error(problem, "Escape special characters with \\.") from error

    def _make_error(self, problem: str, hint: str) -> OrvenError:
        return OrvenError("bad-pattern", f"{self._description} {problem}", hint)


def _confine_to_line(token: str) -> str:
    """Return `token` so that it treats a line break as the end of the text."""
    if len(token) > 1:
        with suppress(regex.error):  # A backreference or a repetition is not valid alone.
            if regex.fullmatch(token, "\n"):
                return rf"(?:{token}(?<!\n))"
    return r"[^\n]" if token == "." else TEXT_ANCHORS.get(token, token)


def _count_unrolled_tokens(expression: str) -> int:
    """Return the size of `expression` with each repetition written out its minimum count."""
    group_sizes, item_size = [0], 0
    for token in TOKEN_PATTERN.findall(expression):
        if token == "(":
            group_sizes.append(0)
        elif count := re.match(r"\{(\d{1,12})", token):
            group_sizes[-1] += item_size * int(count[1])
        else:
            item_size = group_sizes.pop() if token == ")" and len(group_sizes) > 1 else 1
            group_sizes[-1] += item_size
    return sum(group_sizes)


def _find_required_strings(expression: str) -> list[str]:
    """Return for each alternative of `expression` an ASCII string that all its matches contain."""
    if FLAGS_PATTERN.search(expression):
        return [""]
    alternatives: list[list[str]] = [[]]
    depth = 0
    for token in TOKEN_PATTERN.findall(expression):
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            alternatives.append([])
        elif token[0] in "*?{":
            alternatives[-1][-1:] = "\n"
        else:
            is_required = not depth and token.isascii() and LITERAL_TOKEN_PATTERN.fullmatch(token)
            alternatives[-1].append(token[-1] if is_required else "\n")
    return [max("".join(characters).split("\n"), key=len) for characters in alternatives]
