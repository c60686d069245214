"""Evidence as text."""

from orven_core.api.claims import RecordedEvidence
from orven_core.api.runners import TestPlan
from orven_core.operations.evidence.listing import EvidenceList
from orven_core.render.claims import format_transition_lines
from orven_core.render.text import to_single_line
from orven_core.theory.evidence.reports import describe_totals
from orven_core.theory.model.ids import abbreviate_id


def format_recorded_evidence(result: RecordedEvidence) -> str:
    short_id = result.id and abbreviate_id(result.id)
    header = f"Recorded evidence {short_id}" if short_id else "Nothing new to record"
    totals = f": {describe_totals(result.tests)}" if any(result.tests.values()) else ""
    return "\n".join([f"{header}{totals}.", *format_transition_lines(result.transitions)])


def format_test_plan(plan: TestPlan) -> str:
    if not plan.test_names:
        return "No claim is waiting for a test."
    lines = [f"  {to_single_line(name, 200)}" for name in plan.test_names]
    commands = ["", "To run and record them:", *plan.test_commands] if plan.test_commands else []
    return "\n".join(["A pass of these tests would restore or admit a claim:", *lines, *commands])


def format_evidence_list(result: EvidenceList) -> str:
    lines = [
        f"{abbreviate_id(row.id)}  {row.kind}  "
        f"{to_single_line(row.source, 60)}: {to_single_line(row.summary, 200)}"
        for row in result.evidence
    ]
    return "\n".join(lines) or "No evidence yet. Record some with `orven theory evidence`."
