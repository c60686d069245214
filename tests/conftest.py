import gc

import pytest

pytest_plugins = ["orven_testing"]
pytest.register_assert_rewrite("support")
gc.set_threshold(100_000)  # As `orven` does: in-process commands allocate many small objects.


def pytest_collection_finish():
    gc.freeze()  # The modules and test items live until the end, so scanning them is wasted.


@pytest.fixture
def project_without_git(tmp_path):
    """An empty project outside any git repository."""
    from orven_testing import Scratch  # After pytest has loaded it as a plugin.

    return Scratch(tmp_path / "plain")
