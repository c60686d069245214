"""A test kit for plugin authors. Put `pytest_plugins = ["orven_testing"]` in your conftest.py."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("orven_testing.conformance", "orven_testing.scratch")

from orven_testing.conformance import (  # noqa: E402
    check_checker,
    check_eviction,
    check_ingester,
    check_language,
)
from orven_testing.scratch import Scratch  # noqa: E402

__all__ = ["Scratch", "check_checker", "check_eviction", "check_ingester", "check_language"]

# Each commit and push would otherwise start another process, and wait for the disk.
GIT_CONFIG = "[maintenance]\nauto = false\n[receive]\nautogc = false\n[core]\nfsync = none\n"


@pytest.fixture(autouse=True, scope="session")
def _isolate_environment(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Remove the variables that would give Orven another principal, or git the user's settings."""
    scratch = Scratch(tmp_path_factory.mktemp("orven"))
    clients = scratch.project().plugins.list_descriptors("client").values()
    markers = {name for client in clients for name in " ".join(client.keys).split()}
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name in ("CI", *markers) or name.startswith(("ORVEN_", "GIT_", "GITHUB_")):
                patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", str(scratch.write("gitconfig", GIT_CONFIG)))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "Test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
        yield


@pytest.fixture
def orven(tmp_path: Path) -> Scratch:
    """An empty project in a git repository."""
    project = Scratch(tmp_path / "project")
    project.git("init", "-q", "-b", "main")
    return project
