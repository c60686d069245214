"""The context of a task as text, within its budget."""

import math

from orven_core.code.unread_files import format_incomplete_notice
from orven_core.common.token_count import BYTES_PER_TOKEN
from orven_core.operations.code.task_context import SymbolUsage, TaskContext
from orven_core.render.bodies import format_heading
from orven_core.render.claims import format_claim_lines
from orven_core.render.search import format_symbol
from orven_core.render.text import format_count

FIRST_SYMBOL_COUNT = 5
"""The symbols that get their line before any claim or caller does."""
RESERVED_BYTES = 200
"""For the headings, and the line that counts what was left out."""
PROVISIONAL_NOTICE = "[provisional: the right symbol may not be indexed yet; call again]"


def format_context_items(context: TaskContext) -> list[str]:
    """Return the sections of `context`, which end with one item for each of its bodies."""
    notices = format_incomplete_notice(context.incomplete)
    # A ranking of part of the project looks plausible, so the warning precedes it.
    lines = [PROVISIONAL_NOTICE] if context.codebase.request.pending_file_count else []
    if not context.symbols:
        return lines + notices or [
            "No symbol matches a word of the task. Try `grep` for an exact text."
        ]
    bodies = [f"\n{format_heading(body)}\n{body.body}" for body in context.bodies]
    symbols = list(map(format_symbol, context.symbols))
    claims = ["\n".join(format_claim_lines([claim])) for claim in context.claims]
    usages = [line for usage in context.usages for line in _format_usage(usage)]
    remaining_bytes = context.budget * BYTES_PER_TOKEN or math.inf
    remaining_bytes -= len("\n".join(lines + bodies + notices).encode()) + RESERVED_BYTES
    included = {symbols[0]}
    for text in (*symbols[:FIRST_SYMBOL_COUNT], *claims, *usages, *symbols[FIRST_SYMBOL_COUNT:]):
        if (remaining_bytes := remaining_bytes - len(text.encode()) - 1) >= 0:
            included.add(text)
    omissions = []
    for title, noun, texts in (
        ("Likeliest symbols:", "symbol", symbols),
        ("Their claims:", "claim", claims),
        ("Callers and tests:", "caller or test line", usages),
    ):
        if shown := [text for text in texts if text in included]:
            lines += [title, *shown]
        if omitted_count := len(texts) - len(shown):
            omissions.append(format_count(omitted_count, noun))
    if omissions:
        lines.append(f"[left out: {', '.join(omissions)}; raise the budget]")
    return [*lines, *notices, *bodies]


def format_context(context: TaskContext) -> str:
    return "\n".join(format_context_items(context))


def _format_usage(usage: SymbolUsage) -> list[str]:
    name = usage.selector.rpartition("#")[2]
    relations = ("called by", usage.callers), ("tested in", usage.test_files)
    return [f"{name} {relation}: {', '.join(items)}" for relation, items in relations if items]
