"""The entry point of `orven`. Imports are deferred so that `main` catches a SIGINT during them."""

import gc
import io
import os
import sys
from collections.abc import Sequence

INTERRUPTED_EXIT_STATUS = 130


def run_command_line(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    if list(arguments) == ["--version"]:
        from orven_core.api.version import __version__  # noqa: PLC0415

        print(f"orven {__version__}")
        return 0
    if _is_hook_command(arguments):
        from orven_cli.hook import run_hook  # noqa: PLC0415

        (_, *event_names), root = _parse_arguments(arguments)
        run_hook(next(iter(event_names), ""), root)
        return 0
    from orven_cli.app import run_app  # noqa: PLC0415

    return run_app(arguments)


def _is_hook_command(arguments: Sequence[str]) -> bool:
    positionals, _ = _parse_arguments(arguments)
    return positionals[:1] == ["hook"] and not {"-h", "--help"} & set(arguments)


def _parse_arguments(arguments: Sequence[str]) -> tuple[list[str], str | None]:
    """Return the positional `arguments` and the value of `--root`. Other options are ignored."""
    positionals, root, remaining_arguments = [], None, iter(arguments)
    for argument in remaining_arguments:
        if argument in ("-C", "--root"):
            root = next(remaining_arguments, None)
        elif argument.startswith(("-C", "--root=")):
            root = argument.removeprefix("-C").removeprefix("--root=")
        elif not argument.startswith("-"):
            positionals.append(argument)
    return positionals, root


def _configure_standard_streams() -> None:
    """Reserve standard output for `sys.stdout`. Writes to descriptor 1 go to standard error."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # Closed by the parent: reopen its descriptor on devnull.
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode, closefd=False))
    sys.stdout = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="")


def main() -> None:
    gc.set_threshold(100_000)  # A command is short-lived, and allocates many small objects.
    _configure_standard_streams()
    arguments = sys.argv[1:]
    try:
        exit_status = run_command_line(arguments)
        sys.stdout.flush()
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            print(f"error: the output could not be written: {error}", file=sys.stderr, flush=True)
        os._exit(0 if _is_hook_command(arguments) else 1)
    except KeyboardInterrupt:
        exit_status = INTERRUPTED_EXIT_STATUS
    if _is_hook_command(arguments):
        os._exit(0)  # The hook's thread may still be running.
    gc.freeze()  # Skips the garbage collection at exit, which can take a tenth of the run time.
    sys.exit(exit_status)
