"""The files that the index omits in whole or in part, and those that may affect an answer."""

import codecs
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import BinaryIO

from orven_core.api.queries import UnreadFile as UnreadFile
from orven_core.code.codebase import Codebase
from orven_core.code.globs import compile_scope_filter
from orven_core.code.index.file_discovery import WORKTREE_REASON
from orven_core.code.index.serialization import make_markup_key
from orven_core.code.snapshots import FileOpener
from orven_core.code.symbols import CREDENTIAL_REASON
from orven_core.common.filesystem import ABSENT, UNSETTLED, get_stamp
from orven_core.common.paths import normalize_path

SOURCE_EXTENSIONS = frozenset(
    """
    adb ads asm astro bas bat bzl cbl cjsx clj cljc cljs cmd cob coffee cr cshtml cu cuh dart ejs
    el elm erb erl ex exs f f90 f95 fish fs fsx gd gleam gradle groovy hrl hs hx ipynb jl jsp lisp
    lua m mdx ml mli mm mojo nim nix pas pl pm ps1 psm1 pxd pyx qmd r razor rkt rmd scm sol sql sv
    tcl v vb vhd zig zsh
    """.split()  # noqa: SIM905
)
"""A file with one of these extensions is source code, even if no language is installed for it."""
TEMPLATE_EXTENSIONS = ("hbs", "htm", "html", "j2", "jinja", "jinja2", "liquid", "tmpl", "twig")
"""A template may call code. Projects have many, so only an empty list of callers names them."""
MARKUP_REASON = "its markup is not parsed"
CHUNK_LENGTH = 1 << 22
CHUNK_OVERLAP = 1000
MAX_CACHED_FILES = 4096
MAX_CACHED_TEMPLATE_LENGTH = 16_000
MAX_CHARACTER_BYTES = 4
MAX_LISTED_REASONS = 8
MAX_PATHS_PER_REASON = 8
MAX_NOTICE_LENGTH = 900

TextPredicate = Callable[[str], bool]


def list_unread_files(codebase: Codebase) -> list[UnreadFile]:
    """Return the working tree's skipped and unparsed files, and source files without a language."""
    if not codebase.is_working_tree:
        return []
    rows, root = codebase.get_rows().values(), codebase.root
    reasons = {row.path: reason for row in rows if (reason := row.skip_reason or row.parse_error)}
    suffix = f"; {broken}" if (broken := codebase.plugins.describe_broken("language")) else ""
    for extension, paths in codebase.get_paths_without_language().items():
        if extension.lower() in SOURCE_EXTENSIONS:
            reasons |= dict.fromkeys(paths, f"no language reads .{extension} files{suffix}")
        elif not extension:
            scripts = (path for path in paths if _read_start(root, path, 2) == "#!")
            reasons |= dict.fromkeys(scripts, "no language reads scripts without an extension")
    reasons.update(codebase.get_discovery_skips())
    return sorted(map(UnreadFile._make, reasons.items()))


def find_unread_files(
    codebase: Codebase,
    is_match: TextPredicate | None = None,
    *,
    scope: str | None = None,
    paths: Collection[str] = (),
    include_data: bool = True,
) -> list[UnreadFile]:
    """Return the unread files in `scope` that are among `paths`, or may have text that `is_match`.

    Without `include_data`, omit skipped data files, which are often large and seldom define code.
    """
    open_file = FileOpener(codebase.root)
    return [
        file
        for file in filter_by_scope(codebase.root, list_unread_files(codebase), scope)
        # A match in a credential file would disclose a part of its content.
        if file.reason not in (CREDENTIAL_REASON, WORKTREE_REASON)
        if include_data or not codebase.is_plain_data(file.path)
        if file.path in paths or _may_match(codebase, open_file, file.path, is_match)
    ]


def find_unread_markup(
    codebase: Codebase, names: Iterable[str], defining_path: str
) -> list[UnreadFile]:
    """Return the files whose markup has one of `names`.

    Omit a file other than `defining_path` that defines the name: its markup refers to its own.
    """
    paths: set[str] = set()
    for name in names:
        if matches := codebase.find_files_mentioning(make_markup_key(name)):
            paths |= set(matches) - (set(codebase.find_files_defining(name)) - {defining_path})
    return [UnreadFile(path, MARKUP_REASON) for path in sorted(paths)]


def find_unread_templates(codebase: Codebase, name: str) -> list[UnreadFile]:
    """Return the templates that no language reads and that have `name` as a whole word."""
    paths, is_match = codebase.get_paths_without_language(), make_name_predicate([name])
    open_file = FileOpener(codebase.root)

    def may_have_name(path: str) -> bool:
        text = _read_start(codebase.root, path, MAX_CACHED_TEMPLATE_LENGTH)
        if text is None or len(text) == MAX_CACHED_TEMPLATE_LENGTH:
            return _may_match(codebase, open_file, path, is_match)
        return is_match(text)

    templates = (path for extension in TEMPLATE_EXTENSIONS for path in paths.get(extension, ()))
    return [UnreadFile(path, MARKUP_REASON) for path in filter(may_have_name, templates)]


def make_name_predicate(names: Collection[str]) -> TextPredicate:
    """Return a predicate for a text that has one of `names` as a whole word."""
    # In a notebook's JSON, a word may directly follow the escape of a newline or a tab.
    template = r"{0}(?!\w)(?:(?<!\w{0})|(?<=\\[nt]{0}))"
    return lambda text: any(
        name in text and re.search(template.format(re.escape(name)), text) for name in names if name
    )


def describe_unread_files(files: Iterable[UnreadFile]) -> list[str]:
    """Return a bounded list of lines: one for each reason, with its paths."""
    paths_by_reason = defaultdict(list)
    for path, reason in files:
        paths_by_reason[reason].append(path)
    groups, lines = list(paths_by_reason.items()), []
    for reason, paths in groups[:MAX_LISTED_REASONS]:
        omitted_count = len(paths) - MAX_PATHS_PER_REASON
        suffix = f" and {omitted_count:,} more" if omitted_count > 0 else ""
        lines.append(f"{', '.join(paths[:MAX_PATHS_PER_REASON])}{suffix}: {reason}")
    if omitted_count := sum(len(paths) for _, paths in groups[MAX_LISTED_REASONS:]):
        lines.append(f"and {omitted_count:,} more, which `orven status --json` lists")
    return lines


def format_incomplete_notice(files: Sequence[UnreadFile]) -> list[str]:
    """Return the line that names `files` at the end of an answer, or no line if there are none."""
    text = " ".join("; ".join(describe_unread_files(files)).split())
    if len(text) > MAX_NOTICE_LENGTH:
        text = f"{text[:MAX_NOTICE_LENGTH]}… ({len(files):,} in all)"
    return [f"[incomplete: not fully read: {text}]"] if files else []


def filter_by_scope(root: Path, files: list[UnreadFile], scope: str | None) -> list[UnreadFile]:
    """Return the `files` that match the glob `scope`, and the directories in which a file may."""
    if not (files and scope):
        return files
    is_in_scope = compile_scope_filter(root, scope)
    prefix, *patterns = re.split(r"[*?[]", normalize_path(root, scope))
    return [
        file
        for file in files
        if is_in_scope(file.path)
        or prefix.startswith(f"{file.path}/")
        or (patterns and file.path.startswith(prefix) and os.path.isdir(root / file.path))
    ]


def _may_match(
    codebase: Codebase, open_file: FileOpener, path: str, is_match: TextPredicate | None
) -> bool:
    """Return whether the text of `path` satisfies `is_match`, or cannot be checked."""
    try:
        with open_file(path) as file:
            if is_match is None or codebase.request.deadline.is_expired():
                return True
            return any(map(is_match, _iter_text_chunks(file)))
    except OSError:
        return not _is_redundant_symlink(codebase, path)


def _iter_text_chunks(file: BinaryIO) -> Iterator[str]:
    encoding, chunk = json.detect_encoding(file.read(4)), ""
    size = min(file.seek(0, os.SEEK_END), CHUNK_LENGTH)
    file.seek(0)
    for text in codecs.iterdecode(iter(partial(file.read, size), b""), encoding, "replace"):
        yield (chunk := chunk[-CHUNK_OVERLAP:] + text)


def _is_redundant_symlink(codebase: Codebase, path: str) -> bool:
    """Return whether `path` is a symbolic link to nothing, or to files that are listed anyway."""
    if not os.path.islink(link := codebase.root / path):
        return False
    target = Path(os.path.realpath(link))
    if not target.is_relative_to(codebase.root):
        return not os.path.exists(target)
    name, paths = target.relative_to(codebase.root).as_posix(), codebase.snapshot.list_paths()
    if name == "." or name in paths or not os.path.exists(target):
        return True
    return any(other.startswith(f"{name}/") for other in paths)


def _read_start(root: Path, path: str, max_length: int) -> str | None:
    """Return at most `max_length` characters of the file `path`; None if it cannot be read."""
    stamp = get_stamp(f"{root}/{path}")
    # A file that a sparse checkout omits is always absent, whatever its content.
    read_start = _load_start.__wrapped__ if stamp in (ABSENT, UNSETTLED) else _load_start
    return read_start(root, path, max_length, stamp)


@lru_cache(MAX_CACHED_FILES)
def _load_start(root: Path, path: str, max_length: int, _stamp: int) -> str | None:
    with suppress(OSError), FileOpener(root)(path) as file:
        data = file.read(MAX_CHARACTER_BYTES * (max_length + 1))
        return data.decode(json.detect_encoding(data), "replace")[:max_length]
    return None
