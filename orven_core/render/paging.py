"""Page-ins, working sets and swap entries as text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from orven_core.api.errors import OrvenError
from orven_core.api.eviction import Frame
from orven_core.code.graph.edges import RESOLVED
from orven_core.code.symbols import TITLED_KINDS
from orven_core.context.frames import CURRENT, GONE
from orven_core.context.swap import WrittenEntry
from orven_core.context.swap_files import SwapEntry
from orven_core.operations.context.working_set import (
    Overview,
    ResetResult,
    WorkingSet,
    WorkingSetUpdate,
)
from orven_core.render.bodies import format_heading
from orven_core.render.text import format_count, to_single_line

if TYPE_CHECKING:  # A hook loads this module, and needs neither the graph nor swap's operations.
    from orven_core.code.graph.adjacent_symbols import AdjacentSymbols
    from orven_core.operations.context.paging import NavigationHints, PagedBody
    from orven_core.operations.context.swap import AddedEntry, EntryList

INDEXING_NOTICE = "[incomplete: callers may be missing until the first index is built]"
MAX_CALL_TEXT_LENGTH = 100
MAX_LISTED_FRAMES = 3
MAX_INLINE_NOTE_TOKENS = 1500


def format_paged_body(page: PagedBody | OrvenError) -> str:
    if isinstance(page, OrvenError):
        return f"error ({page.code}): {page.message}\n"
    body, base_version = page.body, page.base_version
    if base_version == body.version:
        return format_heading(body, " unchanged") + "\n"
    if base_version:
        return f"{format_heading(body, f' as a diff from @{base_version}')}\n{page.diff}\n"
    return f"{format_heading(body)}\n{body.body}\n"


def format_navigation_hints(hints: NavigationHints) -> list[str]:
    lines = [] if hints.is_indexed else [INDEXING_NOTICE]
    for symbol, adjacent in hints.adjacent_symbols.items():
        name = symbol.name if symbol.kind in TITLED_KINDS else symbol.short_name
        prefix = f"{name or symbol.selector} " if len(hints.adjacent_symbols) > 1 else ""
        lines += (prefix + line for line in _format_adjacent_symbols(adjacent))
    return lines + [f"likely next: {symbol.selector}" for symbol in hints.predicted]


def _format_adjacent_symbols(adjacent: AdjacentSymbols) -> Iterator[str]:
    # The notice comes first, because the last lines are dropped from a full page.
    omissions = []
    if count := adjacent.omitted_caller_count:
        omissions.append(format_count(count, "more caller"))
    if count := adjacent.unsearched_file_count:
        omissions.append(f"{format_count(count, 'more file')} with its name")
    if omissions:
        yield f"[left out: {' and '.join(omissions)}; `graph callers` lists all]"
    for selector, line, basis, text in adjacent.call_sites:
        suffix = "" if basis == RESOLVED else f" ({basis})"
        yield f"called by: {selector}:{line}{suffix}  {to_single_line(text, MAX_CALL_TEXT_LENGTH)}"
    if adjacent.callees:
        suffix = f" and {count} more" if (count := adjacent.omitted_callee_count) else ""
        yield f"calls: {', '.join(adjacent.callees)}{suffix}"


def format_omissions(pending_file_count: int, omitted_claims_reason: str) -> Iterator[str]:
    """Yield a notice for each reason why a response is incomplete."""
    if pending_file_count:
        yield f"[incomplete: {pending_file_count:,} files are still being indexed]"
    if omitted_claims_reason:
        yield f"[incomplete: claims are left out, since {omitted_claims_reason}]"


def format_working_set_update(update: WorkingSetUpdate) -> Iterator[str]:
    for key, state in update.changes.items():
        yield f"[{key} {'is gone' if state == GONE else 'changed'} since you read it]"
    if update.evicted_frames:
        yield f"[over budget: {format_released_frames(update.evicted_frames)}]"
    if update.eviction_error:
        yield f"[nothing was evicted: {update.eviction_error}]"


def format_released_frames(frames: Sequence[Frame]) -> str:
    tokens = format_count(sum(frame.tokens for frame in frames), "token")
    text = f"released {format_count(len(frames), 'frame')}, {tokens}"
    if frames:
        text += ": " + ", ".join(frame.key for frame in frames[:MAX_LISTED_FRAMES])
    if len(frames) > MAX_LISTED_FRAMES:
        text += ", …"
    if any(frame.kind == "note" for frame in frames):
        text += "; notes are in swap"
    return text


def format_overview(overview: Overview) -> list[str]:
    current, previous, swap_entries, budget = overview
    tokens = sum(frame.tokens for frame in current.bodies)
    tokens += sum(note.tokens for note in current.notes)
    items = [f"Working set: {tokens:,} of {budget:,} tokens", *format_working_set(current)]
    if previous.bodies or previous.notes:
        items += ["Working set of an earlier server:", *format_working_set(previous)]
    return items + (["In swap:", *map(_format_entry, swap_entries)] if swap_entries else [])


def format_working_set(working_set: WorkingSet) -> list[str]:
    items = []
    for note, text in working_set.notes.items():
        is_short = note.tokens < MAX_INLINE_NOTE_TOKENS
        items.append(f"note {note.id}:\n{text}" if is_short else _format_entry(note))
    for frame, state in working_set.bodies.items():
        items.append(f"{frame.key} @{frame.version}" + ("" if state == CURRENT else f" ({state})"))
    return items


def format_written_note(result: WrittenEntry) -> str:
    text = f"Saved note {result.entry.id} ({format_count(result.entry.tokens, 'token')})."
    if result.renamed_entry:
        text += f" Another session's note of that key is now {result.renamed_entry.id}."
    if result.replaced_entry:
        text += f" It replaces your note of {format_count(result.replaced_entry.tokens, 'token')}."
    return text


def format_added_entry(result: AddedEntry) -> str:
    mentions = (f"mentions {selector}" for selector in result.symbols)
    return "\n".join([_format_entry(result.entry), *mentions])


def format_entries(result: EntryList) -> str:
    return "\n".join(map(_format_entry, result.entries)) or "Swap is empty."


def format_reset(result: ResetResult) -> str:
    frames, notes = format_count(result.frames, "frame"), format_count(result.notes, "note")
    text = f"Released {frames}; {notes} moved to swap."
    if result.freed_bytes:
        text += f" Deleted {format_count(result.freed_bytes, 'byte')} of interrupted writes."
    return text


def _format_entry(entry: SwapEntry) -> str:
    size = f"{format_count(entry.lines, 'line')}, {format_count(entry.tokens, 'token')}"
    return f"{entry.id}  {entry.kind}, {size}: {entry.digest}"
