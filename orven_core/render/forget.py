"""What a forget renders: THEORY.md without the erased records, and the receipt."""

from collections.abc import Sequence
from functools import partial

from orven_core.operations.governance.forget import ErasedRecord, Receipt, forget_records
from orven_core.render.claims import format_transition_lines, quote_text
from orven_core.render.document import format_document
from orven_core.render.text import format_count, to_single_line
from orven_core.theory.model.ids import abbreviate_id

TEXT_WIDTH = 100
MAX_LIST_ITEMS = 20
QUOTED_HEADING = "Notes and swap entries that quote it and stay; `orven swap drop` erases them:"

forget_and_render = partial(forget_records, format_document)
"""`forget_records` with the renderer of THEORY.md, which an operation cannot import."""


def format_selection(receipt: Receipt) -> str:
    """Return what `receipt` erases and leaves. Long lists are truncated, except in a dry run."""
    dry_run, record_count = receipt.dry_run, format_count(len(receipt.records), "record")
    max_items = None if dry_run else MAX_LIST_ITEMS
    lines = [f"{'Would forget' if dry_run else 'Forgot'} {record_count}."]
    lines += _format_list(list(map(_format_erased_record, receipt.records)), max_items)
    sections = {
        "Claims that stay, and lose evidence or a note:": [*map(abbreviate_id, receipt.affected)],
        "Changes of status:": format_transition_lines(receipt.transitions),
        f"Notes and swap entries {'to erase' if dry_run else 'erased'}:": receipt.swap_erased,
        f"Pages {'to clear' if dry_run else 'cleared'} of it:": receipt.pages,
        QUOTED_HEADING: receipt.quoted_in,
        "Files that still hold it:": [f"{file.path}: {file.action}" for file in receipt.remains],
    }
    for heading, items in sections.items():
        lines += [heading, *_format_list(items, max_items)] if items else []
    return "\n".join(lines)


def format_receipt(receipt: Receipt) -> str:
    lines, file_count = [format_selection(receipt)], format_count(receipt.files_searched, "file")
    if receipt.dry_run:
        lines.append("Nothing was changed.")
    elif receipt.verified:
        lines += [f"Verified: the text is in none of the {file_count} searched.", receipt.scope]
    else:
        lines += [f"Not verified, after searching {file_count}.", receipt.scope]
    if receipt.rewrite:
        commit_count = format_count(len(receipt.in_history), "commit")
        lines.append(f"Git still holds the text, in {commit_count}:")
        commits, paths = _format_list(receipt.in_history), _format_list(receipt.history_paths)
        lines += [*commits, receipt.rewrite, *paths]
    return "\n".join(lines)


def _format_erased_record(record: ErasedRecord) -> str:
    author = f" by {record.author}" if record.author else ""
    text = f" {quote_text(to_single_line(record.text, TEXT_WIDTH))}" if record.text else ""
    label = f"derived {record.type}" if record.derived else record.type
    return f"{abbreviate_id(record.id)} {label}{author}{text}"


def _format_list(items: Sequence[str], max_items: int | None = MAX_LIST_ITEMS) -> list[str]:
    lines = [f"  {' '.join(item.splitlines())}" for item in items[:max_items]]
    omitted_count = len(items) - len(lines)
    return [*lines, f"  and {omitted_count:,} more, which --json lists"] if omitted_count else lines
