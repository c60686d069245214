"""Resolution of a selector, as a user types it, to one symbol."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice

from orven_core.api.errors import AmbiguousError, InvalidArgumentError, NotFoundError
from orven_core.api.selector import Selector
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.file_groups import find_group, is_group, list_group_files
from orven_core.code.line_ranges import (
    LOCATION_PATTERN,
    build_line_context,
    build_line_range,
    make_skipped_error,
)
from orven_core.code.minor_symbols import (
    find_major_symbol,
    find_minor_symbols,
    search_minor_symbols,
)
from orven_core.code.roles import ROLE_WEIGHTS, get_file_role
from orven_core.code.symbols import SourceFile, filter_by_suffix, get_short_name
from orven_core.common.paths import normalize_path

MAX_CANDIDATES = 8
CONTEXT_LINE_COUNT = 10
"""The lines shown on each side of one that is outside any symbol."""
INVALID_CHARACTER_PATTERN = re.compile("[\0\ud800-\udfff]")
NOT_FOUND_HINT = "Find it with `search`, or list a directory's symbols with `map` (the page table)."


def resolve_selector(codebase: Codebase, selector: str, *, allow_lines: bool = False) -> Symbol:
    """Return the symbol for `selector`: `path#name`, `path`, `path:line` or a name alone.

    A name may omit its leading segments. With `allow_lines`, `path:first-last` and a line outside
    any symbol give a range of lines. Raise `NotFoundError` or `AmbiguousError`.
    """
    text = selector.strip()
    if not text or INVALID_CHARACTER_PATTERN.search(text):
        raise _make_not_found_error(f"{selector!r} is not a valid selector")
    for path, name in islice(Selector.iter_splits(text), MAX_CANDIDATES):
        if file := codebase.get_file(normalize_path(codebase.root, path)):
            return _resolve_in_file(codebase, file, name)
    location = LOCATION_PATTERN.fullmatch(text)
    if location and (file := codebase.get_file(normalize_path(codebase.root, location[1]))):
        line, last_line = int(location[2]), location[3]
        if allow_lines and last_line:
            return build_line_range(codebase, file, line, int(last_line))
        if allow_lines and not file.find_any_symbol_at_line(line):
            return build_line_context(codebase, file, line, CONTEXT_LINE_COUNT)
        if last_line:
            message = f"{text[:400]} is a range of lines, which can only be read"
            raise InvalidArgumentError(message, "Name a symbol or a file.")
        return _resolve_line(file, line)
    return _resolve_name(codebase, location[1] if location and "/" in location[1] else text)


def get_readable_symbol(codebase: Codebase, selector: str) -> Symbol | None:
    """Return the symbol, minor or not, or the range of lines that has exactly this `selector`."""
    for path, name in Selector.iter_splits(selector):
        if file := codebase.get_file(path):
            return file.get_symbol(name) or file.minor_symbols.get(name)
    if (location := LOCATION_PATTERN.fullmatch(selector)) and location[3]:
        with suppress(NotFoundError):
            file = codebase.get_file(location[1])
            if file and b"\0" not in codebase.read_source(file.path)[1]:
                return build_line_range(codebase, file, int(location[2]), int(location[3]))
    return None


def resolve_subject(codebase: Codebase, selector: str) -> Symbol:
    """Return the directory or glob that `selector` names, or else what `resolve_selector` does.

    A file or a symbol takes precedence over a directory whose name has no trailing slash.
    A field or a titled test has no fingerprint, so it gives the symbol or the file around it.
    """
    text = selector.strip()
    is_valid = text and not INVALID_CHARACTER_PATTERN.search(text)
    has_group_form = is_valid and is_group(text) and not codebase.get_file(text)
    if has_group_form and (group := find_group(codebase, text)):
        return group
    try:
        return find_major_symbol(codebase, resolve_selector(codebase, selector))
    except NotFoundError:
        if is_valid and (group := find_group(codebase, text)):
            return group
        if has_group_form:
            hint = "A glob has the syntax of .gitignore, and ignored files are not listed."
            raise NotFoundError(f"no file of this project matches {text[:400]!r}", hint) from None
        raise


def list_subject_symbols(codebase: Codebase, selector: str) -> list[Symbol]:
    """Return the symbol that is the subject `selector`, or the files of that directory or glob."""
    symbol = codebase.get_symbol(selector)
    return [symbol] if symbol else list_group_files(codebase, selector)


def is_in_file(selector: str, path: str) -> bool:
    return selector == path or selector.startswith(f"{path}#")


def _resolve_in_file(codebase: Codebase, file: SourceFile, name: str) -> Symbol:
    if symbol := file.symbols.get(name) or file.minor_symbols.get(name):
        return symbol
    if file.skip_reason and (name or not file.content_id):
        raise make_skipped_error(file.path, file.skip_reason)
    if not name:
        return file.file_symbol
    matches = filter_by_suffix(name, file.symbols.values()) or _find_sections(file, name)
    if matches := matches or find_minor_symbols(file, name):
        return _select_unique_symbol(name, matches)
    candidates = _find_by_suffix(codebase, name)[:3]
    symbols = file.symbols | file.minor_symbols
    candidates += (symbols[match] for match in _find_close_names(name, symbols))
    message = f"{file.path} has no symbol {name!r}" + " and has syntax errors" * file.broken
    selectors = [symbol.selector for symbol in candidates]
    raise _make_not_found_error(message, selectors, _describe_unread_files(codebase, name))


def _resolve_line(file: SourceFile, line: int) -> Symbol:
    if not 1 <= line <= file.file_symbol.end_line:
        raise _make_not_found_error(f"{file.path} has no line {line}")
    if symbol := file.find_any_symbol_at_line(line):
        return symbol
    nearest = sorted(file.symbols.values(), key=lambda symbol: abs(symbol.line - line))[:2]
    candidates = [*(symbol.selector for symbol in nearest), file.path]
    raise _make_not_found_error(f"line {line} of {file.path} is not in a symbol", candidates)


def _resolve_name(codebase: Codebase, text: str) -> Symbol:
    # Before `text` is split, since the name of a private member may start with "#".
    if matches := _find_by_suffix(codebase, text) or search_minor_symbols(codebase, text):
        return _select_unique_symbol(text, matches)
    if "#" in text or "/" in text:
        selector = Selector.parse(text)
        missing_path = selector.path or text
        file_name = missing_path.rpartition("/")[2]
        paths = [path for path in codebase.snapshot.list_paths() if path.endswith(file_name)]
        candidates = [symbol.selector for symbol in _find_by_suffix(codebase, selector.name)]
        message = f"{missing_path} is not a file of this project, or is ignored"
        notices = _describe_unread_files(codebase, selector.name, missing_path)
        raise _make_not_found_error(message, candidates or paths, notices)
    names = _find_close_names(get_short_name(text), codebase.index_tables.list_symbol_names())
    candidates = [symbol.selector for name in names for symbol in codebase.find_symbols_named(name)]
    notices = _describe_unread_files(codebase, text)
    message = f"no symbol{' in the parsed files' if notices else ''} is named {text!r}"
    raise _make_not_found_error(message, candidates, notices)


def _describe_unread_files(codebase: Codebase, name: str, scope: str | None = None) -> list[str]:
    """Return a notice if a file in `scope` that was not fully read may contain `name`."""
    from orven_core.code import unread_files  # noqa: PLC0415

    is_match = unread_files.make_name_predicate([get_short_name(name)])
    files = unread_files.find_unread_files(codebase, is_match, scope=scope)
    return unread_files.format_incomplete_notice(files)


def _find_by_suffix(codebase: Codebase, name: str) -> list[Symbol]:
    return filter_by_suffix(name, codebase.find_symbols_named(get_short_name(name)))


def _find_sections(file: SourceFile, heading: str) -> list[Symbol]:
    """Return the sections that match `heading`, given as text or as a URL fragment."""
    # Only letters and digits are compared, since a section's name is stored without "." and "#".
    key = _make_heading_key(heading)
    return [
        symbol
        for symbol in file.symbols.values()
        if symbol.kind == "section"
        and key in map(_make_heading_key, (symbol.name, symbol.short_name))
    ]


def _make_heading_key(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.casefold()))


def _select_unique_symbol(name: str, matches: list[Symbol]) -> Symbol:
    """Return the only one of `matches`, preferring a definition to a declaration or a section."""
    code_symbols = [symbol for symbol in matches if symbol.kind != "section"] or matches
    preferred = [symbol for symbol in code_symbols if symbol.kind != "declaration"] or code_symbols
    if len(preferred) == 1:
        return preferred[0]
    matches.sort(key=lambda symbol: -ROLE_WEIGHTS[get_file_role(symbol.path)])
    candidates = _format_candidates([symbol.selector for symbol in matches])
    message = f"{name!r} matches {len(matches)} symbols: {candidates}"
    raise AmbiguousError(message, "Use one of these selectors in full.")


def _find_close_names(name: str, names: Iterable[str]) -> list[str]:
    from difflib import get_close_matches  # noqa: PLC0415

    return get_close_matches(name[:200], list(names), n=3)


def _make_not_found_error(
    message: str, candidates: Sequence[str] = (), notices: Sequence[str] = ()
) -> NotFoundError:
    suggestion = f"; perhaps {_format_candidates(candidates)}" if candidates else ""
    return NotFoundError(" ".join([message[:400] + suggestion, *notices]), NOT_FOUND_HINT)


def _format_candidates(selectors: Sequence[str]) -> str:
    text, omitted_count = ", ".join(selectors[:MAX_CANDIDATES]), len(selectors) - MAX_CANDIDATES
    return f"{text} and {omitted_count:,} more" if omitted_count > 0 else text
