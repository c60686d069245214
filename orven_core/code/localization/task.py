"""The parts of a task's text that point to code."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from orven_core.code.index import tokenizer
from orven_core.code.search.query import STOP_WORDS, WORD_PATTERN, is_code_identifier

MAX_TEXT_LENGTH = 30_000
MAX_TITLE_LENGTH = 300
MAX_TERMS = 150
MIN_QUOTED_LINE_LENGTH = 20
PHRASE_WORD_COUNT = 4
STOP_TERMS = frozenset(map(tokenizer.stem_word, STOP_WORDS))
PATH_PATTERN = re.compile(r"\b[\w-]{1,100}(?:(?:[./\\]|::)[\w-]{1,100}){1,30}")
FRAME_PATTERN = re.compile(
    r'\.[a-z]{1,6}(?:", line \d+|:\d+:? in | in (?=\w+\()|:\d+(?::\d+)?\)?$)'
)
CALLED_NAME_PATTERN = re.compile(r"[.`](\w+)|\b(\w+)[(`]")


class StackFrame(NamedTuple):
    path: str
    words: frozenset[str]
    """The other words on its line, among them the name of the function."""


class TaskText:
    """A task, such as an issue's title and body. The first line is taken as its title."""

    def __init__(self, text: str) -> None:
        self.text = text = text.strip()[:MAX_TEXT_LENGTH].encode(errors="replace").decode()
        lines = [line.strip() for line in text.splitlines()]
        title = lines[0][:MAX_TITLE_LENGTH]
        self.title_terms = dict.fromkeys(count_keywords(title.encode()), 1.0)
        counts = Counter(count_keywords(text.encode()))
        terms = {*self.title_terms, *(term for term, _ in counts.most_common(MAX_TERMS))}
        self.terms = {term: 1 + math.log(max(counts[term], 1)) for term in sorted(terms)}
        self.frames = _parse_frames(lines)
        """The frames of its stack traces, the innermost first."""
        prose = "\n".join(line for line in lines if not FRAME_PATTERN.search(line))
        self.paths: set[str] = set(PATH_PATTERN.findall(prose))
        """The words that may be paths or qualified names."""
        self.identifiers = _find_identifiers(prose)
        self.title_identifiers = _find_identifiers(title)
        code_lines = (remove_spaces(line.lstrip("+->")) for line in lines)
        self.lines = {line for line in code_lines if len(line) >= MIN_QUOTED_LINE_LENGTH}
        """The lines that may be quoted code, without their spaces."""
        self.phrases = set(iter_phrases(text))


def count_keywords(text: bytes) -> dict[str, int]:
    """Return the counts of the terms in `text`, without stop words, numbers and single letters."""
    counts = tokenizer.count_terms(text).items()
    return {
        term: count
        for term, count in counts
        if len(term.encode()) > 1 and term not in STOP_TERMS and not term.isdigit()
    }


def iter_phrases(text: str) -> Iterator[str]:
    """Yield each sequence of `PHRASE_WORD_COUNT` words in `text`."""
    words = WORD_PATTERN.findall(text.lower())
    for start in range(len(words) - PHRASE_WORD_COUNT + 1):
        yield " ".join(words[start : start + PHRASE_WORD_COUNT])


def remove_spaces(line: str) -> str:
    return "".join(line.split())


def _find_identifiers(text: str) -> set[str]:
    """Return the words that are written like code: compound, capitalized, called or quoted."""
    compounds = set(filter(is_code_identifier, set(WORD_PATTERN.findall(text))))
    return compounds.union(map("".join, CALLED_NAME_PATTERN.findall(text)))


def _parse_frames(lines: list[str]) -> list[StackFrame]:
    frames, is_innermost_last = [], False
    for line in lines:
        if marker := FRAME_PATTERN.search(line):
            paths = (match for match in PATH_PATTERN.finditer(line) if match.end() > marker.start())
            if path := next(paths, None):
                words = WORD_PATTERN.findall(f"{line[: path.start()]} {line[path.end() :]}")
                frames.append(StackFrame(path[0], frozenset(words)))
                # The formats that write "in" before the function's name list the outermost first.
                is_innermost_last |= "in" in words
    return frames[::-1] if is_innermost_last else frames
