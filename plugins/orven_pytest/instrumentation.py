"""Prepares an observed pytest run, and finds what it left. It does not import pytest."""

import json
import os
import shutil
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from pathlib import Path

from orven_pytest import tracing
from orven_pytest.bytecode import delete_outdated_bytecode
from orven_pytest.imports import make_copy_finder
from orven_pytest.tracing.request import REPORT_PATTERN, TraceRequest

_INJECTED_PACKAGE = "orven_pytest_tracing"


class PytestInstrumentation:
    """The `Instrumentation` for pytest. Reports are written to the empty `directory`."""

    def __init__(
        self, root: Path, paths: Collection[str], test_names: Collection[str], directory: Path
    ) -> None:
        self._root, self._directory = root, directory
        self.request = TraceRequest(str(root), list(paths), list(test_names), str(directory))
        self.deleted_bytecode_count = delete_outdated_bytecode(root, paths)

    @cached_property
    def environment(self) -> Mapping[str, str]:
        """The variables that make any pytest load the observer, even without Orven installed.

        The observer is found through an entry point, not `-p`: a command that replaces
        `PYTHONPATH` then runs untraced, instead of failing.
        """
        library = self._directory / "library"
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(tracing.__file__).parent, library / _INJECTED_PACKAGE, ignore=ignore)
        metadata = library / f"{_INJECTED_PACKAGE}-0.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text(f"Name: {_INJECTED_PACKAGE}\nVersion: 0\n")
        entry_point = f"{_INJECTED_PACKAGE} = {_INJECTED_PACKAGE}.injected"
        (metadata / "entry_points.txt").write_text(f"[pytest11]\n{entry_point}\n")
        import_paths = filter(None, [os.environ.get("PYTHONPATH"), str(library)])
        variables = {
            "PYTHONPATH": os.pathsep.join(import_paths),
            tracing.REQUEST_VARIABLE: self.request.save(),
        }
        if "PYTEST_CURRENT_TEST" in os.environ:  # The observer would take the run for a nested one.
            variables["PYTEST_CURRENT_TEST"] = ""
        return variables

    def list_reports(self) -> list[Path]:
        return sorted(self._directory.glob(REPORT_PATTERN))

    def find_copy(self, path: str) -> str:
        return self._copy_finder(path)

    @cached_property
    def _copy_finder(self) -> Callable[[str], str]:
        reports = (json.loads(report.read_bytes()) for report in self.list_reports())
        return make_copy_finder(self._root, [pair for data in reports for pair in data["modules"]])
