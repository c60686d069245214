"""Where to work on a task: the likeliest symbols, with their bodies, claims, callers and tests."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import attrs

from orven_core.api.claims import Claim
from orven_core.api.errors import InvalidArgumentError
from orven_core.api.queries import UnreadFile
from orven_core.api.symbols import Body, Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.graph.adjacent_symbols import count_shared_directories, find_adjacent_symbols
from orven_core.code.index.tokenizer import extract_terms
from orven_core.code.localization.task import TaskText
from orven_core.code.roles import get_file_role
from orven_core.code.unread_files import find_unread_files, make_name_predicate
from orven_core.common.token_count import BYTES_PER_TOKEN
from orven_core.context.versions import read_versioned_text
from orven_core.operations.theory.claims import find_claims_on
from orven_core.project.project import Project

DEFAULT_BUDGET = 1800
"""In tokens. It fits one page of an MCP response."""
BODY_SHARE = 0.6
SYMBOL_COUNT = 25
MAX_BODIES = 10
DETAILED_SYMBOL_COUNT = 3
MAX_TEST_FILES = 2
MAX_CACHED_FILE_NAMES = 4096
TEST_AFFIX_PATTERN = re.compile(r"^tests?(?:_|$)|(?:[_-](?:tests?|spec)|Tests?|Spec)$")


@attrs.frozen
class SymbolUsage:
    selector: str
    callers: Sequence[str]
    """The main ones; `graph callers` has all."""
    test_files: Sequence[str]


@attrs.frozen
class TaskContext:
    symbols: Sequence[Symbol]
    """The likeliest first, whatever the budget."""
    bodies: Sequence[Body]
    claims: Sequence[Claim]
    usages: Sequence[SymbolUsage]
    incomplete: Sequence[UnreadFile]
    """The source files that were not fully read, and contain an identifier of the task's title."""
    budget: int
    codebase: Codebase = attrs.field(metadata={"json": "omit"})


def get_task_context(project: Project, text: str, budget: int = DEFAULT_BUDGET) -> TaskContext:
    """Return the context for the task `text`, with bodies for `budget` tokens; 0 is no limit."""
    if not text.strip():
        raise InvalidArgumentError("task must not be empty", "Describe it, or paste the issue.")
    if budget < 0:
        raise InvalidArgumentError(f"budget must be 0 or more, got {budget}", "0 is no limit.")
    codebase, task = project.open_codebase(), TaskText(text)
    symbols = project.services.localizer.rank_symbols(codebase, task, SYMBOL_COUNT)
    claim_lists = find_claims_on(project, codebase, symbols[:MAX_BODIES]).values()
    claims = {claim.id: claim for claim_list in claim_lists for claim in claim_list}
    is_match = make_name_predicate(task.title_identifiers)
    unread = find_unread_files(codebase, is_match, include_data=not symbols)
    return TaskContext(
        symbols=symbols,
        bodies=list(_iter_bodies(codebase, symbols[:MAX_BODIES], budget)),
        claims=list(claims.values()),
        usages=[_find_usage(codebase, symbol) for symbol in symbols[:DETAILED_SYMBOL_COUNT]],
        incomplete=[file for file in unread if get_file_role(file.path) != "document"],
        budget=budget,
        codebase=codebase,
    )


def _iter_bodies(codebase: Codebase, symbols: Sequence[Symbol], budget: int) -> Iterator[Body]:
    """Yield the bodies of those `symbols` that fit in their share of `budget`."""
    remaining_bytes = budget * BYTES_PER_TOKEN * BODY_SHARE
    for symbol in symbols:
        body = Body(symbol, *read_versioned_text(codebase, symbol), [], symbol.doc_line)
        size = len(f"{symbol.selector}\n{body.body}".encode())
        if size <= remaining_bytes or not budget:
            remaining_bytes -= size
            yield body


def _find_usage(codebase: Codebase, symbol: Symbol) -> SymbolUsage:
    callers = find_adjacent_symbols(codebase, symbol).callers
    return SymbolUsage(symbol.selector, callers, _find_test_files(codebase, symbol))


def _find_test_files(codebase: Codebase, symbol: Symbol) -> list[str]:
    """Return the test files that name `symbol` or its class, or that are named after it."""
    rows, find_files = codebase.get_rows(), codebase.index_tables.find_files_mentioning
    users = [set(find_files(name)) for name in {symbol.name.partition(".")[0], symbol.short_name}]
    words = _extract_subject_words(symbol.path.rpartition("/")[2]).union(extract_terms(symbol.name))

    def is_named_after_symbol(path: str) -> bool:
        subject_words = _extract_subject_words(path.rpartition("/")[2])
        return bool(subject_words) and subject_words <= words

    scores = {
        path: sum(path in paths for paths in users) + is_named_after_symbol(path)
        for path, row in rows.items()
        if row.role == "test"
    }
    paths = [path for path, score in scores.items() if score >= len(users)]
    paths.sort(key=lambda path: (-scores[path], -count_shared_directories(path, symbol.path), path))
    return paths[:MAX_TEST_FILES]


@lru_cache(MAX_CACHED_FILE_NAMES)
def _extract_subject_words(file_name: str) -> frozenset[str]:
    """Return the stemmed words of `file_name`, without its extensions and its test affix."""
    stem = file_name.partition(".")[0]
    return frozenset(extract_terms(TEST_AFFIX_PATTERN.sub("", stem)))
