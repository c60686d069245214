"""Restricts a run to the tests that `pytest --orven-stale` selected."""

from pathlib import Path, PurePosixPath

import pytest

from .name_filter import NameFilter
from .project_files import ProjectFiles
from .request import TraceRequest


class TestSelector:
    """Collects only the selected paths of `request`, and runs only its selected names."""

    def __init__(self, project_files: ProjectFiles, request: TraceRequest) -> None:
        self._project_files = project_files
        self._name_filter = NameFilter(request.selected_names or ())
        paths = set(map(PurePosixPath, request.selected_paths or ()))
        self._collected_paths = paths.union(*(path.parents for path in paths))

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        path = self._project_files.resolve_path(str(collection_path))
        if self._collected_paths and path and PurePosixPath(path) not in self._collected_paths:
            return True
        return None

    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        selected_items = dict.fromkeys(filter(self._name_filter.matches_node, items))
        config.hook.pytest_deselected(items=[item for item in items if item not in selected_items])
        items[:] = selected_items

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """Accept an empty selection: the stale tests may be those of another runner."""
        if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK
