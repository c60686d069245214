"""Traces and exports as text."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from orven_core.operations.governance.export import ExportedClaim, ExportItem
from orven_core.render.claims import quote_text
from orven_core.render.data import to_json_value
from orven_core.render.document import escape_markdown, format_claim_item, format_id_span
from orven_core.render.text import to_single_line
from orven_core.theory.model.ids import abbreviate_id

if TYPE_CHECKING:  # An export should not pay for importing the text matcher.
    from orven_core.operations.governance.trace import Trace, TraceLink, TraceNode

TEXT_WIDTH = 100
MAX_INDENT_DEPTH = 20


def format_trace(trace: Trace) -> str:
    lines = [_format_node(trace.record, 0)]
    lines += [f"  {to_single_line(trace.record.reason)}"] if trace.record.reason else []
    for heading, links in (("Rests on:", trace.rests_on), ("Rests on it:", trace.supports)):
        lines += [heading, *_format_tree(links)] if links else []
    lines.append("History:")
    for entry in trace.history:
        description = to_single_line(f"{entry.author} {entry.event} {entry.detail}")
        lines.append(f"  {entry.at[:19].replace('T', ' ')}  {description}")
    return "\n".join(lines)


def format_json_lines(records: Iterable[ExportItem]) -> Iterator[str]:
    return (json.dumps(to_json_value(record)) for record in records)


def format_json_object(records: Iterable[ExportItem]) -> Iterator[str]:
    """Yield the lines of one JSON object that lists `records`."""
    yield '{"records": ['
    for index, line in enumerate(format_json_lines(records)):
        yield f",{line}" if index else line
    yield "]}"


def format_export_markdown(records: Iterable[ExportItem]) -> Iterator[str]:
    yield "# Theory"
    for is_claim, section in groupby(records, lambda record: record.type == "claim"):
        yield f"\n## {'Claims' if is_claim else 'Evidence and notes'}\n"
        yield from map(_format_markdown_item, section)


def _format_markdown_item(record: ExportItem) -> str:
    if isinstance(record, ExportedClaim):
        references = {"Rests on": record.claim.derived_from, "Cites": record.evidence}
        lines = [format_claim_item(record.claim)]
    else:
        fields, references = record.fields, {"About": record.fields["claims"]}
        kind = escape_markdown(str(fields.get("kind", record.type)))
        text = str(fields.get("summary") or fields.get("text") or json.dumps(fields))
        source = f", from {escape_markdown(fields['source'])}" if record.type == "evidence" else ""
        origin = f"{format_id_span(record.id)} by {escape_markdown(record.author)}{source}"
        lines = [f"- **{kind}:** {escape_markdown(text)}", f"  - {origin}"]
    for label, record_ids in references.items():
        lines += [f"  - {label} {', '.join(map(format_id_span, record_ids))}"] if record_ids else []
    return "\n".join(lines)


def _format_tree(links: Sequence[TraceLink]) -> Iterator[str]:
    """Yield a line of an ASCII tree for each of `links`, which are in depth-first order."""
    last_children = {link.via: link for link in links}
    indents: list[str] = []
    for link in links:
        is_last = last_children[link.via] is link
        del indents[link.depth - 1 :]
        prefix = "".join(indents[:MAX_INDENT_DEPTH]) + ("`- " if is_last else "|- ")
        indents.append("   " if is_last else "|  ")
        suffix = " (cited)" if link.relation == "cited" else ""
        yield f"  {prefix}{_format_node(link.record, TEXT_WIDTH)}{suffix}"


def _format_node(node: TraceNode, text_width: int) -> str:
    label = to_single_line(", ".join(filter(None, [node.kind or node.type, node.status])))
    text = quote_text(to_single_line(node.text, text_width))
    return f"[{abbreviate_id(node.id)} {label}] {text} {to_single_line(node.author)} {node.at[:10]}"
