"""`orven theory render`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from orven_cli.command import Output, command
from orven_core.operations.review.document import write_document
from orven_core.operations.review.html_report import write_html_report
from orven_core.project.project import Project
from orven_core.render.document import format_document
from orven_core.render.page import format_html_report
from orven_core.render.theory import format_rendered_file


@command
def run_render(
    project: Project,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write a self-contained HTML report instead.")
    ] = None,
) -> Output:
    """Write the open claims to .orven/theory/THEORY.md, which git ignores."""
    if html is None:
        return Output(write_document(project, format_document), format_rendered_file)
    directory = Path.cwd().resolve()
    file = (directory if directory.is_relative_to(project.root) else project.root) / html
    return Output(write_html_report(project, file, format_html_report), format_rendered_file)
