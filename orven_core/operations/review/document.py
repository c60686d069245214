"""Writing the open claims to THEORY.md."""

from collections.abc import Callable, Iterable

import attrs

from orven_core.api.claims import Claim
from orven_core.project.project import Project
from orven_core.theory.erasure.rendered_files import DOCUMENT_PATH, format_footer
from orven_core.theory.storage import transaction

DocumentRenderer = Callable[[Iterable[tuple[str, Claim]]], str]
"""Takes each claim with the path of its first subject, and returns the document's text."""


@attrs.frozen
class RenderedFile:
    """A file that was written, and the number of claims in it."""

    path: str
    claims: int


def write_document(project: Project, render: DocumentRenderer) -> RenderedFile:
    """Write the open claims to THEORY.md. It may be committed, so local claims are omitted."""
    project.paths.ensure_local_directory()
    # Lock before the first read, so that the file shows nothing that is forgotten meanwhile.
    with transaction.acquire_write_lock(project.root):
        return replace_document(project, render)


def replace_document(project: Project, render: DocumentRenderer) -> RenderedFile:
    """Do the work of `write_document`, for a caller that holds the write lock."""
    theory = project.theory.open_theory()
    open_ids = [summary.id for summary in theory.list_summaries() if not summary.closed]
    local_ids, parse_selector = theory.store.filter_local(open_ids), theory.codebase.parse_selector
    claims = theory.iter_claims([claim_id for claim_id in open_ids if claim_id not in local_ids])
    text = render((parse_selector(claim.subjects[0].name).path, claim) for claim in claims)
    text += format_footer(theory.store.list_forgotten_ids())
    transaction.create_store(project.root)
    transaction.replace_file(project.root, DOCUMENT_PATH, text.encode())
    return RenderedFile(DOCUMENT_PATH, len(open_ids) - len(local_ids))
