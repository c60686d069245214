"""The pytest hooks that trace the tests which claims name, with their fixtures."""

from collections import defaultdict
from collections.abc import Generator
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from .cache_writes import CacheAnalyzer
from .garbage_collection import defer_garbage_collection
from .name_filter import NameFilter
from .project_files import ProjectFiles
from .recording import Recording, SourceLine
from .rewrites import RewriteWatcher
from .runner_inputs import find_plugin_modules, iter_plugin_hooks, record_file_inputs
from .tracer import Tracer


class TraceCollector:
    """Traces the tests that `name_filter` includes."""

    def __init__(self, project_files: ProjectFiles, name_filter: NameFilter) -> None:
        self._project_files = project_files
        self._name_filter = name_filter
        self._rewrite_watcher = RewriteWatcher(project_files)
        self._tracer = Tracer(project_files, self._rewrite_watcher)
        self._startup = Recording()
        self._test_recordings: dict[str, Recording] = {}
        self._finished_ids: list[str] = []
        self._parametrizations: defaultdict[str, Recording] = defaultdict(Recording)
        self._fixture_recordings: dict[pytest.FixtureDef[Any], Recording] = {}
        """Of the fixtures that outlive a test, the latest instance."""
        self._shared_fixture_recordings: list[Recording] = []
        self._test_paths: dict[str, str] = {}
        self._needed_fixture_names: set[str] = set()
        self._untraced_fixture_names: set[str] = set()
        self._record_file_inputs = cache(record_file_inputs)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        """Note what plugins loaded, such as a settings module, which no import statement names."""
        self._startup.namespaces.update(filter(_is_shared, self._tracer.untraced_imports))

    @pytest.hookimpl(wrapper=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> Generator[None, None, None]:
        definition = metafunc.definition
        is_named = self._name_filter.matches_node(definition)
        with self._record_if_traced(
            self._parametrizations[definition.nodeid] if is_named else None
        ):
            yield

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            path = self._test_paths[item.nodeid] = self._project_files.find_file(str(item.path))
            if path and self._name_filter.matches_node(item):
                self._needed_fixture_names.update(getattr(item, "fixturenames", ()))
                recording = self._test_recordings[item.nodeid] = Recording()
                recording.included += [
                    self._startup,
                    self._parametrizations[_strip_case(item)],
                    self._record_file_inputs(self._project_files, item.config, path),
                ]
                if not isinstance(item, pytest.Function):  # The text of a doctest is not code.
                    recording.files.add(path)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        with self._record_if_traced(self._test_recordings.get(item.nodeid)):
            yield

    pytest_runtest_call = pytest_runtest_setup

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, None, None]:
        if recording := self._test_recordings.get(item.nodeid):
            self._finished_ids.append(item.nodeid)
            # Unlike the item, its request also lists the fixtures that were requested dynamically.
            names = set(getattr(getattr(item, "_request", None), "fixturenames", ()))
            recording.is_complete &= names.isdisjoint(self._untraced_fixture_names)
            recording.included += [
                fixture_recording
                for fixture, fixture_recording in self._fixture_recordings.items()
                if fixture.argname in names and fixture.cached_result is not None
            ]
        with self._record_if_traced(recording):
            yield

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_fixture_setup(
        self, fixturedef: "pytest.FixtureDef[Any]"
    ) -> Generator[None, object, object]:
        """Record a fixture that outlives a test separately, since a later test may share it."""
        if fixturedef.scope == "function":
            return (yield)
        if fixturedef.argname not in self._needed_fixture_names and not self._tracer.is_recording:
            self._untraced_fixture_names.add(fixturedef.argname)
            return (yield)
        recording = self._fixture_recordings[fixturedef] = Recording()
        self._shared_fixture_recordings.append(recording)
        # Finalizers run in reverse order, so these two enclose the fixture's own.
        fixturedef.addfinalizer(lambda: self._tracer.stop_recording(recording))
        try:
            with self._tracer.record(recording):
                return (yield)
        finally:
            fixturedef.addfinalizer(lambda: self._tracer.start_recording(recording))

    def pytest_runtest_logstart(self) -> None:
        self._rewrite_watcher.flush()

    def close(self) -> None:
        self._tracer.close()
        self._rewrite_watcher.flush()

    @defer_garbage_collection()
    def serialize_traces(self, config: pytest.Config) -> dict[str, Any]:
        """Return the traces of this process, with the fields of `orven_core.TestTrace`."""
        project_files, tracer = self._project_files, self._tracer
        self._startup.namespaces.update(
            filter(_is_shared, find_plugin_modules(project_files, config))
        )
        for (path, line), name in iter_plugin_hooks(project_files, config):
            recording = tracer.imports.get(path) or self._startup
            recording.functions.add((path, line))
            recording.unobserved_names.add((path, name))
        analyzer = CacheAnalyzer(project_files)

        find_shared_functions = cache(self._find_shared_functions)

        def serialize_recording(recording: Recording, test_path: str = "") -> dict[str, Any]:
            merged_recording = recording.merge_included()
            analyzer.add_cached_calls(merged_recording, find_shared_functions(test_path))
            return merged_recording.to_json()

        return {
            "tests": {
                key: serialize_recording(self._test_recordings[key], self._test_paths[key])
                for key in self._finished_ids
            },
            "imports": {
                path: part and serialize_recording(part) for path, part in tracer.imports.items()
            },
            "file_reads": [[*key, sorted(paths)] for key, paths in tracer.file_reads.items()],
            "rewrites": self._rewrite_watcher.rewrites,
        }

    def _find_shared_functions(self, test_path: str) -> set[SourceLine]:
        """Return what ran in the imports and fixtures that the tests in `test_path` may share."""
        other_paths = set(self._test_paths.values()) - {test_path} if test_path else set()
        imports = (part for path, part in self._tracer.imports.items() if path not in other_paths)
        recordings = [*filter(None, imports), *self._shared_fixture_recordings]
        return Recording(included=recordings).merge_included().functions

    def _record_if_traced(self, recording: Recording | None) -> AbstractContextManager[None]:
        return self._tracer.record(recording) if recording else nullcontext()


def _is_shared(path: str) -> bool:
    """Return whether the plugin module `path` applies to all tests, unlike a conftest."""
    return Path(path).name != "conftest.py"


def _strip_case(item: pytest.Item) -> str:
    """Return the node id of the function from which `item` was generated."""
    path, _, name = item.nodeid.partition("::")
    return f"{path}::{name.partition('[')[0].partition('@')[0]}"
