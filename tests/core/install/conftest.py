import os
import sysconfig

import pytest


@pytest.fixture(autouse=True)
def _add_orven_to_path(monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
