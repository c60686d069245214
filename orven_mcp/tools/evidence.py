"""The tools that record and list evidence. Each imports its operation when it is called."""

from collections.abc import Sequence
from typing import Annotated

from orven_core.api.claims import EvidenceKind
from orven_core.api.errors import InvalidArgumentError
from orven_core.project.project import Project
from orven_mcp.tool import tool


@tool()
def theory_evidence(
    project: Project,
    kind: EvidenceKind | None = None,
    source: str | None = None,
    summary: str | None = None,
    tests: Annotated[Sequence[str], "ID=pass|fail|skip"] = (),
    claims: Sequence[str] = (),
    report: Annotated[str, "Path of a test report in the project"] = "",
) -> object:
    """After running tests, record the results to restore or stale the claims that name them.
    Give a report (best), or kind, source and summary with any tests you saw run.
    """
    from orven_core.operations.evidence import recording  # noqa: PLC0415

    label = recording.EvidenceLabel(kind, source, summary, claims)
    if not report:
        return recording.record_manual_evidence(project, label, tests)
    if tests:
        raise InvalidArgumentError("tests cannot be combined with report", "Omit `tests`.")
    return recording.record_project_report(project, label, report)


@tool(read_only=True)
def theory_evidence_list(project: Project) -> object:
    """List recorded evidence, newest first, to find an id that a claim can cite."""
    from orven_core.operations.evidence import listing  # noqa: PLC0415

    return listing.list_evidence(project)


TOOLS = [theory_evidence, theory_evidence_list]
