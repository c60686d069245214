"""The command `orven grep`."""

from typing import Annotated

import typer

from orven_cli.command import Output, command
from orven_core.code.search.line_pattern import LinePattern
from orven_core.operations.code.grep import DEFAULT_LINE_LIMIT, grep_files
from orven_core.project.project import Project
from orven_core.render.grep import format_matches


@command
def run_grep(
    project: Project,
    pattern: Annotated[str, typer.Argument(help="A regular expression, as in Perl or Python.")],
    is_literal: Annotated[
        bool, typer.Option("-F", "--fixed-strings", help="The pattern is plain text.")
    ] = False,
    ignore_case: Annotated[
        bool, typer.Option("-i", "--ignore-case", help="Match in any letter case.")
    ] = False,
    whole_word: Annotated[
        bool, typer.Option("-w", "--word-regexp", help="Match whole words only.")
    ] = False,
    scope: Annotated[
        str | None, typer.Option(metavar="GLOB", help="Search only this directory, file or glob.")
    ] = None,
    context_lines: Annotated[
        int, typer.Option("--context", metavar="N", help="Lines to show around each match.")
    ] = 0,
    limit: Annotated[
        int, typer.Option(metavar="N", help="The maximum number of matching lines; 0 gives all.")
    ] = DEFAULT_LINE_LIMIT,
) -> Output:
    """List every matching line of every text file, grouped by symbol."""
    line_pattern = LinePattern(
        pattern, is_literal=is_literal, ignore_case=ignore_case, whole_word=whole_word
    )
    return Output(grep_files(project, line_pattern, scope, context_lines, limit), format_matches)
