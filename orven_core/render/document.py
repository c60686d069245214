"""Claims as Markdown, and the document THEORY.md."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from orven_core.api.claims import CLAIM_KINDS, Claim, ClaimStatus, StaleCause
from orven_core.render.text import escape_control_characters, to_single_line
from orven_core.theory.model.claim import CAUSE_RANKS, STALE_REMEDIES
from orven_core.theory.model.ids import abbreviate_id

# Includes the characters that start mail links and formulas on a forge. Group 1 is a mention or
# an issue number, which a forge links even after a backslash, but not in a code span.
MARKUP_PATTERN = re.compile(r"((?:@[\w/-]+|#\d+)+)|[\\`*_\[\]<>&|~#!@$]|:(?=\S)|(?<=www)\.")
MAX_LISTED_IDS = 10


def format_document(claims: Iterable[tuple[str, Claim]]) -> str:
    """Return a document with a section for each path. The order of `claims` does not affect it."""
    counts: Counter[str] = Counter()
    items_by_path, ids_by_cause = defaultdict(list), defaultdict(list)
    for path, claim in claims:
        counts[claim.status] += 1
        ids_by_cause[claim.stale_cause].append(claim.id)
        selectors = "\0".join(subject.name for subject in claim.subjects)
        sort_key = (
            CAUSE_RANKS[claim.stale_cause],
            selectors,
            CLAIM_KINDS.index(claim.kind),
            claim.id,
        )
        items_by_path[path].append((sort_key, format_claim_item(claim)))
    summary = ", ".join(f"{counts[status]:,} {status}" for status in ClaimStatus if counts[status])
    lines = ["# Theory", "", f"Written by `orven theory render`. Claims: {summary or 'none'}."]
    for cause in filter(ids_by_cause.get, StaleCause):
        ids = sorted(ids_by_cause[cause])
        id_spans = ", ".join(map(format_id_span, ids[:MAX_LISTED_IDS]))
        id_spans += ", …" if ids[MAX_LISTED_IDS:] else ""
        lines += ["", f"**{len(ids):,} {cause}** ({id_spans}). {STALE_REMEDIES[cause]}"]
    for path in sorted(items_by_path):
        lines += ["", f"## {escape_markdown(path)}", ""]
        lines += (item for _, item in sorted(items_by_path.pop(path)))
    return "\n".join([*lines, ""])


def escape_markdown(text: str) -> str:
    """Return `text` on one line, with everything that Markdown would interpret escaped."""
    line = escape_control_characters(to_single_line(text))
    return MARKUP_PATTERN.sub(lambda match: f"`{match[0]}`" if match[1] else f"\\{match[0]}", line)


def format_code_span(text: str) -> str:
    line = escape_control_characters(to_single_line(text))
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    padding = " " if "`" in line else ""
    return f"{fence}{padding}{line}{padding}{fence}"


def format_id_span(record_id: str) -> str:
    return format_code_span(abbreviate_id(record_id))


def format_claim_item(claim: Claim) -> str:
    """Return `claim` as an item of a Markdown list."""
    details = [
        f"On {', '.join(format_code_span(subject.name) for subject in claim.subjects)}",
        f"while {', '.join(map(format_code_span, claim.conditions))}",
        f"confidence {claim.confidence:.2f}",
        f"{format_id_span(claim.id)} by {escape_markdown(claim.author)}",
    ]
    cause = f" ({claim.stale_cause})" if claim.stale_cause else ""
    lines = [f"- **{claim.kind}, {claim.status}{cause}:** {escape_markdown(claim.statement)}"]
    lines += [f"  - Why {claim.status}: {escape_markdown(claim.reason)}"] if claim.reason else []
    return "\n".join([*lines, f"  - {'; '.join(details)}"])
