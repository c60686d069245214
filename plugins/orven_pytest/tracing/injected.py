"""The pytest plugin that `theory evidence --run` injects. Any version of Python 3 may load it."""

import os
import sys

import pytest

_PYTEST_VERSION = getattr(pytest, "version_tuple", (0,))
_IS_SUPPORTED = tuple(sys.version_info) >= (3, 10) and _PYTEST_VERSION >= (8,)


def pytest_addoption(pluginmanager: "pytest.PytestPluginManager") -> None:
    """Register the observer as early as possible, unless a test started this process."""
    if _IS_SUPPORTED and not os.environ.get("PYTEST_CURRENT_TEST"):
        from .observer import observe_inherited_request  # noqa: PLC0415

        observe_inherited_request(pluginmanager)
