"""A project whose tests each reach code in a different way."""

from pathlib import Path

from support.pytest_project import PytestRepository

FILES = {
    "pytest.ini": "[pytest]\n",
    "uv.lock": "version = 1\n",
    "data/rates.txt": "3\n",
    "data/cached.txt": "4\n",
    "data/cases/one.txt": "1\n",
    "tool.py": "from shop.scripts import run\n\nprint(run())\n",
    "src/shop/__init__.py": "",
    "src/shop/scripts.py": "def run():\n    return 'script'\n",
    "src/shop/settings.py": "TIMEOUT = 30\n",
    "src/shop/exports.py": "__all__ = ['FIRST']\nFIRST = 1\n",
    "vendor/units.py": "CENTS = 100\n",
    "tests/test_aliases.py": "import sys\n\nsys.path.append('vendor')\nimport units\n",
    "src/shop/lazy.py": "def build():\n    return 'lazy'\n\n\nVALUE = build()\n",
    "src/shop/limits.py": "LIMIT = 100\nUNUSED = 7\n\n\ndef clamp(a, b):\n    return min(a, b)\n",
    "src/shop/core.py": """\
import functools
import importlib
import pathlib
import re

from shop.limits import LIMIT as CAP, clamp

PATTERN = "a+"
COMPILED = re.compile(PATTERN)
_table = None


class Rates:
    FACTOR = 2

    def apply(self, amount):
        return amount * self.FACTOR

    def unused_method(self):
        return "method"


def refund(amount):
    return clamp(amount, CAP)


def read_rate():
    return int(pathlib.Path("data/rates.txt").read_text())


def compute_total():
    return "total"


@functools.lru_cache
def get_total():
    return compute_total()


def load_table():
    return "table" + pathlib.Path("data/cached.txt").read_text()


def get_table():
    global _table
    if _table is None:
        _table = load_table()
    return _table


def connect():
    return "connection"


def disconnect():
    return "closed"


def work():
    return "work"


def get_case_id(value):
    return "case"


def get_setting(name):
    return getattr(importlib.import_module("shop.settings"), name.upper())


def get_lazy_value():
    from shop.lazy import VALUE

    return VALUE


def unused():
    return "unused"
""",
    "tests/conftest.py": """\
from concurrent.futures import ThreadPoolExecutor

import pytest
from shop import core


@pytest.fixture(scope="session")
def connection():
    yield core.connect()
    core.disconnect()


@pytest.fixture(scope="session")
def pool():
    with ThreadPoolExecutor(1) as executor:
        yield executor
""",
    "tests/test_core.py": """\
import os
import subprocess
import sys

import pytest
from shop import core
from shop.exports import *

sys.path.append("vendor")
import units


def test_unnamed_first(connection, pool):
    assert core.get_total() and core.get_table() and core.get_lazy_value()
    assert pool.submit(core.get_setting, "timeout").result()


def test_helper():
    assert core.refund(500) == units.CENTS


def test_class_constant():
    assert core.Rates().apply(FIRST) == 2


def test_data_file():
    assert core.read_rate() == 3


def test_directory():
    assert os.listdir("data/cases") == ["one.txt"]


def test_decorator_cache():
    assert core.get_total() == "total"


def test_manual_cache():
    assert core.get_table().startswith("table4")


def test_fixture(connection):
    assert connection == "connection"


def test_thread(pool):
    assert pool.submit(core.work).result() == "work"


@pytest.mark.parametrize("case", [1], ids=core.get_case_id)
def test_parameters(case, request):
    assert request.node.name.endswith("[case]")


def test_dynamic_import():
    assert core.get_setting("timeout") == 30


def test_lazy_import():
    assert core.get_lazy_value() == "lazy"


def test_process():
    assert subprocess.check_output([sys.executable, "-S", "tool.py"]).strip() == b"script"


def test_disturbed():
    sys.setprofile(None)
    if hasattr(sys, "monitoring"):
        sys.monitoring.set_events(4, 0)
    assert core.refund(1) == 1
""",
}
SUBJECTS = {
    "helper": "src/shop/core.py#refund",
    "class_constant": "src/shop/core.py#Rates",
    "data_file": "data/rates.txt",
    "directory": "pytest.ini",
    "decorator_cache": "src/shop/core.py#get_total",
    "manual_cache": "src/shop/core.py#load_table",
    "fixture": "src/shop/core.py#connect",
    "thread": "src/shop/core.py#work",
    "parameters": "src/shop/core.py#get_case_id",
    "dynamic_import": "src/shop/settings.py#TIMEOUT",
    "lazy_import": "src/shop/lazy.py#build",
    "process": "src/shop/scripts.py#run",
    "disturbed": "src/shop/core.py#refund",
}
"""By the name of a test without `test_`, the subject of its claim."""


class TracedProject(PytestRepository):
    """`FILES`, with a claim for each of `SUBJECTS` whose statement is that key."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        for path, content in FILES.items():
            self.write(path, content)
        self.propose_claims({name: (SUBJECTS[name], f"test_{name}") for name in SUBJECTS})

    def list_inactive_claims(self) -> set[str]:
        claims = self.list_claims()
        return {statement for statement in claims if claims[statement]["status"] != "active"}
