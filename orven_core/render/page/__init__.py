"""The HTML report. Users' text appears only in its JSON data, which its scripts show as text."""

import base64
import hashlib
import html
import json
from datetime import UTC, datetime
from importlib import resources
from string import Template
from typing import Any

from orven_core.api.claims import CLAIM_KINDS, StaleCause
from orven_core.operations.review.html_report import ClaimDetails, HtmlReport
from orven_core.render.text import escape_control_characters
from orven_core.theory.erasure.rendered_files import GENERATED_MARKER
from orven_core.theory.model.claim import STALE_REMEDIES
from orven_core.theory.model.ids import abbreviate_id

SCRIPT_NAMES = ("data.js", "map.js", "list.js", "main.js")
EVIDENCE_FIELDS = ("kind", "source", "summary", "author", "at")


def format_html_report(report: HtmlReport) -> str:
    """Return `report` as one self-contained HTML document."""
    style, script = _read_asset("page.css"), "\n".join(map(_read_asset, SCRIPT_NAMES))
    commit = f"{abbreviate_id(report.commit)} · " if report.commit else ""
    return Template(_read_asset("page.html")).substitute(
        mark=GENERATED_MARKER,
        name=html.escape(escape_control_characters(report.project_name)),
        when=f"{commit}{datetime.fromtimestamp(report.timestamp, UTC):%Y-%m-%d %H:%M} UTC",
        style=style,
        style_hash=_compute_csp_hash(style),
        script=script,
        script_hash=_compute_csp_hash(script),
        data=_serialize_report(report),
    )


def _serialize_report(report: HtmlReport) -> str:
    """Return the page's JSON. Serializing each item separately takes a tenth of the memory."""
    files = ",".join(
        _encode_json((file.path, file.role, file.line_count, [*file.symbol_line_counts.items()]))
        for file in report.files
    )
    claims, evidence = [], {}
    for details in report.claims:
        claims.append(_encode_json(_build_claim_data(details)))
        for record_id in details.evidence_ids:
            record = report.evidence[record_id]
            evidence[abbreviate_id(record_id)] = {field: record[field] for field in EVIDENCE_FIELDS}
    remedies = {cause: STALE_REMEDIES[cause] for cause in StaleCause}
    tail = _encode_json(
        {
            "name": report.project_name,
            "kinds": CLAIM_KINDS,
            "remedies": remedies,
            "evidence": evidence,
        }
    )
    return f'{{"files":[{files}],"claims":[{",".join(claims)}],{tail.removeprefix("{")}'


def _encode_json(value: object) -> str:
    """Return `value` as JSON that cannot close its `<script>` element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _build_claim_data(details: ClaimDetails) -> dict[str, Any]:
    claim = details.claim
    return {
        "id": abbreviate_id(claim.id),
        "kind": claim.kind,
        "status": "closed" if claim.closed else claim.status,
        "cause": claim.stale_cause,
        "statement": claim.statement,
        "reason": claim.reason,
        "confidence": claim.confidence,
        "survivals": claim.survivals,
        "author": claim.author,
        "conditions": claim.conditions,
        "parents": list(map(abbreviate_id, claim.derived_from)),
        "places": details.selectors,
        "history": [
            (item.at[:16], item.author, item.label, item.summary, abbreviate_id(item.record_id))
            for item in details.history
        ],
        "earlier": details.omitted_entry_count,
        "evidence": list(map(abbreviate_id, details.evidence_ids)),
    }


def _read_asset(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text("utf-8")


def _compute_csp_hash(text: str) -> str:
    """Return the hash by which the Content Security Policy allows `text` and nothing else."""
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
