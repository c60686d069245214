"""The pytest plugin behind `pytest --orven`, which records a run as evidence.

Every pytest run in the environment loads this module, so the rest is imported only for `--orven`.
Orven loads it for `theory evidence --run`, where pytest need not be installed.
"""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Generator

    import pytest

    from orven_pytest.recorder import RunRecorder

_hookimpl = pluggy.HookimplMarker("pytest")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("orven")
    group.addoption(
        "--orven", action="store_true", help="record this run as evidence for Orven's claims"
    )
    group.addoption(
        "--orven-stale",
        action="store_true",
        help="as --orven, but run only the tests whose pass would restore or admit a claim",
    )


@_hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, object, object]:
    """Take the baseline of the project's code before a conftest can import it."""
    # An xdist worker's config does not identify it as a worker yet.
    is_worker = "PYTEST_XDIST_WORKER" in os.environ and sys.argv[:1] == ["-c"]
    recorder = _start_recording(early_config, early_config.known_args_namespace, is_worker)
    try:
        return (yield)
    except Exception as error:
        if recorder:
            recorder.record_startup_failure(error)
        raise


def pytest_configure(config: pytest.Config) -> None:
    """Start recording if the plugin was loaded after the initial conftests."""
    _start_recording(config, config.option, hasattr(config, "workerinput"))


def _start_recording(
    config: pytest.Config, options: Namespace, is_worker: bool
) -> RunRecorder | None:
    if not (options.orven or options.orven_stale):
        return None
    if is_worker:
        from orven_pytest.tracing.observer import observe_inherited_request  # noqa: PLC0415

        observe_inherited_request(config.pluginmanager)
        return None
    from orven_pytest.tracing.garbage_collection import defer_garbage_collection  # noqa: PLC0415

    with defer_garbage_collection():
        from orven_pytest.recorder import register_recorder  # noqa: PLC0415

        return register_recorder(config, is_stale_only=options.orven_stale)
