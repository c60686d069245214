"""Tracebacks of handled exceptions, which the variable `ORVEN_DEBUG` enables."""

import os
import sys


def is_debug_enabled() -> bool:
    return os.environ.get("ORVEN_DEBUG", "") not in ("", "0")


def format_traceback(error: BaseException) -> str:
    import traceback  # noqa: PLC0415

    return "".join(traceback.format_exception(error))


def print_traceback(error: BaseException) -> None:
    """Print the traceback of `error` to standard error, if `ORVEN_DEBUG` is set."""
    if is_debug_enabled():
        print_debug_text(format_traceback(error))


def print_debug_text(text: str) -> None:
    """Print `text` to standard error, if `ORVEN_DEBUG` is set."""
    if is_debug_enabled():
        print(text, end="", file=sys.stderr, flush=True)
