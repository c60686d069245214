"""The matching lines of text files, each with the symbol that contains it."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from orven_core.api.errors import FileChangedError
from orven_core.api.queries import UnreadFile
from orven_core.code.codebase import Codebase
from orven_core.code.index.ignore_state import add_ancestors
from orven_core.code.index.secret_values import decode_masked_text
from orven_core.code.index.text_cache import TextFile
from orven_core.code.search.line_pattern import LineMatch, LinePattern
from orven_core.code.search.text_scan import TextScan
from orven_core.code.symbols import SourceFile, decode_text

MASKED_REASON = "a password or a token in it is withheld"


class MatchingLine(NamedTuple):
    path: str
    line: int
    text: str
    selector: str
    """The innermost symbol that contains the line, or else the file."""
    column: int
    """Where the first match in `text` starts, counting from 1."""
    before: Sequence[str]
    after: Sequence[str]


class GrepResults(NamedTuple):
    matches: list[MatchingLine]
    omitted_count: int
    """The number of matching lines beyond the limit."""
    incomplete: Sequence[UnreadFile] = ()


def find_matching_lines(
    codebase: Codebase, pattern: LinePattern, paths: Collection[str], context: int, limit: int
) -> GrepResults:
    """Return the first `limit` matching lines of `paths`, or all for 0, with `context` lines."""
    scan = TextScan(codebase, paths)
    counts = [
        (file, count)
        for file in scan
        if pattern.may_match(file.data) and (count := pattern.count_lines(decode_text(file.data)))
    ]
    binary_paths = _find_paths_marked_binary(codebase, [file.path for file, _ in counts])
    counts = [(file, count) for file, count in counts if file.path not in binary_paths]
    total_count = sum(count for _, count in counts)
    limit = limit or total_count
    codebase.prefetch_files(_iter_leading_paths(counts, limit))
    lines: list[MatchingLine] = []
    for text_file, count in counts:
        if len(lines) >= limit:
            break
        if (file := codebase.get_file(text_file.path)) is None:
            raise FileChangedError(text_file.path)
        text = decode_masked_text(file, text_file.data)
        if len(matches := pattern.find_lines(text)) < count:
            scan.unread_files.append(UnreadFile(file.path, MASKED_REASON))
        total_count += len(matches) - count
        lines += islice(_describe_matches(file, text, matches, context), limit - len(lines))
    return GrepResults(lines, total_count - len(lines), scan.unread_files)


def _describe_matches(
    file: SourceFile, text: str, matches: list[LineMatch], context: int
) -> Iterator[MatchingLine]:
    lines = text.removesuffix("\n").split("\n")
    for line, column in matches:
        selector = (file.find_any_symbol_at_line(line) or file.file_symbol).selector
        before, after = lines[max(0, line - 1 - context) : line - 1], lines[line : line + context]
        yield MatchingLine(file.path, line, lines[line - 1], selector, column, before, after)


def _iter_leading_paths(counts: list[tuple[TextFile, int]], limit: int) -> Iterator[str]:
    """Yield the paths of the files that have the first `limit` matches."""
    for file, count in counts:
        yield file.path
        if (limit := limit - count) <= 0:
            return


def _find_paths_marked_binary(codebase: Codebase, paths: list[str]) -> set[str]:
    """Return those of `paths` that `.gitattributes` marks as `binary` or `-diff`."""
    directories = add_ancestors(path.rpartition("/")[0] for path in paths)
    candidates = (posixpath.join(directory, ".gitattributes") for directory in directories)
    rule_paths = list(filter(codebase.snapshot.list_paths().__contains__, candidates))
    rules = b"".join(file.data for file in codebase.iter_text_files(rule_paths))
    # Starting git would double the time of most searches.
    if not (b"binary" in rules or b"-diff" in rules) or not codebase.lineage.repository:
        return set()
    attributes = codebase.lineage.repository.list_attributes(paths)
    return {path for path, name, value in attributes if (name, value) == ("diff", "unset")}
