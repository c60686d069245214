"""Standard output and error. Colour and animation are used only on a terminal.

rich and the JSON serializer are imported on use, as most runs need neither.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal, TextIO

from orven_core.api.errors import OrvenError
from orven_core.render.text import escape_control_characters

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress
    from rich.text import Text

STATUS_STYLES = {"active": "green", "stale": "yellow", "refuted": "red", "proposed": "blue"}
# Styles are applied to the final text by pattern, so a user's text is never parsed as markup.
STYLES_BY_PATTERN = {
    r"(?<!\S)[\w./@+-]+#[\w.$]+": "cyan",
    r"(?m)^[\w./@+-]+[./][\w/]*$": "bold",
    r"(?m)^error:": "bold red",
    r"(?m)^(hint|note):": "bold blue",
} | {rf"(?<![\w.]){status}(?![\w.(])": style for status, style in STATUS_STYLES.items()}
TO_ASCII = str.maketrans({"…": "...", "→": "->", "←": "<-", "·": "-", "—": "-", "█": "#", "░": "."})


def is_styled(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def is_ascii() -> bool:
    return bool(os.environ.get("ORVEN_ASCII"))


def create_console(stream: TextIO) -> Console:
    """Return a rich console for `stream` that interprets no markup."""
    from rich.console import Console  # noqa: PLC0415

    colours: Literal["auto"] | None = None if os.environ.get("NO_COLOR") else "auto"
    return Console(file=stream, color_system=colours, highlight=False, markup=False, emoji=False)


def sanitize_text(text: str) -> str:
    """Escape the control characters in `text`. With `ORVEN_ASCII`, also replace Orven's symbols."""
    text = escape_control_characters(text)
    return text.translate(TO_ASCII) if is_ascii() else text


def highlight_text(text: str) -> Text:
    """Return `text` with styles for selectors, paths, statuses and message prefixes."""
    from rich.text import Text  # noqa: PLC0415

    styled_text = Text(sanitize_text(text))
    for pattern, style in STYLES_BY_PATTERN.items():
        styled_text.highlight_regex(pattern, style)
    return styled_text


def print_text(text: str, stream: TextIO) -> None:
    if text and is_styled(stream) and not os.environ.get("NO_COLOR"):
        create_console(stream).print(highlight_text(text), soft_wrap=True)
    elif text:
        print(sanitize_text(text), file=stream)


def print_json(value: object) -> None:
    from orven_core.render.data import to_json_value  # noqa: PLC0415

    print(json.dumps(to_json_value(value), indent=2 if sys.stdout.isatty() else None))


def print_json_error(error: OrvenError) -> None:
    from orven_core.render.data import error_to_json  # noqa: PLC0415

    print_json({"error": error_to_json(error)})


def print_error(error: OrvenError, stream: TextIO) -> None:
    print_text(f"error: {error.message}\nhint: {error.hint}", stream)


def print_note(text: str) -> None:
    print_text(f"note: {text}", sys.stderr)


@contextmanager
def open_progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Yield a progress callback that shows a bar from its first call until indexing ends."""
    bar: Progress | None = None

    def report_progress(done_count: int, total_count: int) -> None:
        nonlocal bar
        if bar or is_styled(sys.stderr):
            bar = bar or _start_progress_bar()
            bar.update(bar.task_ids[0], completed=done_count, total=total_count)
            if done_count == total_count:
                bar.stop()
                bar = None

    try:
        yield report_progress
    finally:
        if bar:
            bar.stop()


def _start_progress_bar() -> Progress:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress  # noqa: PLC0415

    columns = [MofNCompleteColumn()] if is_ascii() else [BarColumn(), MofNCompleteColumn()]
    bar = Progress(
        "Indexing", *columns, "files", console=create_console(sys.stderr), transient=True
    )
    bar.add_task("")
    bar.start()
    return bar


def ask_confirmation(question: str) -> bool:
    print(f"{sanitize_text(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
