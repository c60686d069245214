"""`orven status`, and its dashboard."""

import math
import os
import random
import sys

from orven_cli import terminal
from orven_cli.command import Output, command
from orven_cli.command_clashes import record_command_clashes
from orven_core.operations.status import ProjectStatus, get_status
from orven_core.project.project import Project
from orven_core.render.status import format_status, format_status_rows
from orven_core.render.text import escape_control_characters

BAR_WIDTH = 40
FLAVOR_LINES = (
    "Stale is not false; it is only honest.",
    "Read less, know more.",
    "Every body here is fresh.",
    "The code says what. Somebody has to say why.",
    "Trust, but fingerprint.",
)


@command
def run_status(project: Project) -> Output:
    """Show the index, the claims, the agents' frames, and anything skipped or broken."""
    record_command_clashes(project.plugins)
    return Output(get_status(project), format_status, print_styled=print_dashboard)


def print_dashboard(status: ProjectStatus) -> None:
    """Print `status` as a styled panel, with a bar for the claims by status."""
    from rich import box  # noqa: PLC0415
    from rich.panel import Panel  # noqa: PLC0415
    from rich.table import Table  # noqa: PLC0415
    from rich.text import Text  # noqa: PLC0415

    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    for title, line in format_status_rows(status):
        grid.add_row(title, terminal.highlight_text(line))
        if title == "Claims" and (claim_count := sum(status.claims.values())):
            bar = Text()
            for name, count in status.claims.items():
                segment = terminal.sanitize_text("█") * math.ceil(count * BAR_WIDTH / claim_count)
                bar.append(segment, terminal.STATUS_STYLES.get(name, "dim"))
            grid.add_row("", bar)
    console = terminal.create_console(sys.stdout)
    heading = Text(f"orven  {escape_control_characters(status.root)}", style="bold")
    border = box.ASCII if terminal.is_ascii() else box.ROUNDED
    console.print(
        Panel(grid, border, title=heading, title_align="left", expand=False, border_style="dim")
    )
    if not os.environ.get("ORVEN_NO_FLAVOR"):
        generator = random.Random(os.environ.get("ORVEN_FLAVOR_SEED"))
        console.print(generator.choice(FLAVOR_LINES), style="dim italic")
