"""Attributes the calls, imports, file reads and child processes of this process to recordings."""

import os
import re
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import resolve_name
from inspect import CO_OPTIMIZED
from types import CodeType, FrameType
from typing import Any, NamedTuple

from .call_hooks import create_call_hook
from .file_probes import PATH_LIBRARY_PATTERN, PATH_QUERY_NAMES, MissingModuleFinder
from .project_files import ProjectFiles, get_loaded_modules, get_module_file
from .recording import Recording, SourceLine
from .rewrites import RewriteWatcher

# Values of `_SourcePaths` for library code that matters. No path of a project starts with a slash.
_PROCESS_LIBRARY, _IMPORT_LIBRARY, _PATH_LIBRARY = "/process", "/import", "/path"
_PROCESS_LIBRARY_PATTERN = re.compile(
    r"(multiprocessing.(popen_\w+|pool|managers)|concurrent.futures.process)\.py$"
)
_IMPORT_LIBRARY_PATTERN = re.compile(r"importlib.__init__\.py$")
_SOURCE_READER_PATTERN = re.compile(
    r"importlib.(_bootstrap|metadata)|zipimport|linecache|[/\\]_pytest[/\\]"
)
_PROCESS_EVENTS = (
    *("os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.startfile"),
    *("os.system", "_winapi.CreateProcess"),
)


class _Activation(NamedTuple):
    """A recording in progress, which ends with `module_code` if that is set."""

    recording: Recording
    disturbance_count: int
    module_code: CodeType | None


class _SourcePaths(dict[str, str]):
    """By the file name of a code object, its path in the project, or "" if it does not matter."""

    def __init__(self, project_files: ProjectFiles) -> None:
        self._project_files = project_files

    def __missing__(self, filename: str) -> str:
        if _PROCESS_LIBRARY_PATTERN.search(filename):
            path = _PROCESS_LIBRARY
        elif _IMPORT_LIBRARY_PATTERN.search(filename):
            path = _IMPORT_LIBRARY
        elif PATH_LIBRARY_PATTERN.search(filename) and not self._project_files.find_file(filename):
            path = _PATH_LIBRARY
        elif filename.startswith(("<", os.path.dirname(__file__))):
            path = ""
        else:
            path = self._project_files.find_file(filename)
        self[filename] = path
        return path


class Tracer:
    """Traces inside `record`, and while any module of the project loads. Other code runs freely."""

    def __init__(self, project_files: ProjectFiles, rewrite_watcher: RewriteWatcher) -> None:
        self._project_files = project_files
        self._rewrite_watcher = rewrite_watcher
        self._source_paths = _SourcePaths(project_files)
        self._start_time = time.time()
        self._stack: list[_Activation] = []
        self._current: Recording | None = None
        self._call_hook = create_call_hook(self._handle_call, self._handle_exit)
        loaded_paths = (self._source_paths[file] for _, file in get_loaded_modules())
        self.imports: dict[str, Recording | None] = dict.fromkeys(filter(None, loaded_paths))
        """By path, the loading of each module; None if it preceded the tracer."""
        self.file_reads: defaultdict[SourceLine, set[str]] = defaultdict(set)
        """By function, the files that were read during its calls, traced or not."""
        self.untraced_imports: set[str] = set()
        """The modules that were loaded while nothing was being recorded."""
        self._audit_handlers: dict[str, Callable[..., None]] = {
            **rewrite_watcher.audit_handlers,
            **dict.fromkeys(_PROCESS_EVENTS, self._handle_process),
            "subprocess.Popen": self._handle_subprocess,
            "exec": self._handle_exec,
            "open": self._handle_open,
            "sqlite3.connect": self._handle_open,
            "os.listdir": self._handle_listing,
            "os.scandir": self._handle_listing,
            "sys.setprofile": self._call_hook.handle_profiler_change,
        }
        self._module_finder = MissingModuleFinder(self._handle_missing_module)
        sys.addaudithook(_create_audit_hook(self._audit_handlers))

    @property
    def is_recording(self) -> bool:
        return self._current is not None

    @contextmanager
    def record(self, recording: Recording) -> Iterator[None]:
        """Add what all threads do to `recording`, and make it part of an enclosing recording."""
        if self._current:
            self._current.included.append(recording)
        self.start_recording(recording)
        try:
            yield
        finally:
            self.stop_recording(recording)

    def start_recording(self, recording: Recording, module_code: CodeType | None = None) -> None:
        self._stack.append(_Activation(recording, self._call_hook.disturbance_count, module_code))
        self._current = recording
        # A thread that is already running makes no call to the functions that it is in.
        for thread_id, frame in sys._current_frames().items():
            if thread_id != threading.get_ident() and not module_code:
                recording.functions.update(self._iter_project_functions(frame))
        self._call_hook.set_enabled(True)

    def stop_recording(self, recording: Recording) -> None:
        stopped = [entry for entry in self._stack if entry.recording is recording]
        self._stack = [entry for entry in self._stack if entry.recording is not recording]
        self._current = self._stack[-1].recording if self._stack else None
        self._call_hook.set_enabled(bool(self._stack))
        if any(entry.disturbance_count != self._call_hook.disturbance_count for entry in stopped):
            recording.is_complete = False

    def close(self) -> None:
        self._audit_handlers.clear()  # An audit hook cannot be removed.
        self._current = None
        self._module_finder.close()
        self._call_hook.close()

    def _handle_call(self, code: CodeType) -> bool:
        if not (path := self._source_paths[code.co_filename]):
            return False
        recording = self._current
        # The bodies of modules and classes are not optimized.
        if recording and code.co_flags & CO_OPTIMIZED:
            if path == _PROCESS_LIBRARY:
                recording.is_complete = False
            elif path == _IMPORT_LIBRARY:
                recording.namespaces.update(self._iter_dynamic_imports(code))
            elif path == _PATH_LIBRARY:
                if code.co_name in PATH_QUERY_NAMES:
                    self._handle_path_query(code)
            elif (path, code.co_firstlineno) not in recording.functions:
                _add_function(recording, path, code)
        return True

    def _handle_exit(self, code: CodeType) -> None:
        for activation in self._stack:
            if activation.module_code is code:
                self.stop_recording(activation.recording)

    def _handle_exec(self, code: object) -> None:
        if not isinstance(code, CodeType) or code.co_name != "<module>":
            return
        if (path := self._source_paths[code.co_filename]).endswith(".py"):
            (self._current.modules if self._current else self.untraced_imports).add(path)
            recording = self.imports[path] = self.imports.get(path) or Recording()
            recording.modules.update(self._project_files.iter_packages(path))
            self._call_hook.watch_exit(code)
            self.start_recording(recording, code)

    def _handle_open(self, file: object, mode: object = None, flags: int = 0) -> None:
        if not isinstance(file, (str, bytes, os.PathLike)):
            return
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._rewrite_watcher.handle_write(file)
        name = os.fsdecode(file)
        if flags & (os.O_WRONLY | os.O_TRUNC) or name == self._rewrite_watcher.open_file:
            return
        if name.endswith(".pyc") or (name.endswith(".py") and self._is_source_reader_calling()):
            return
        functions = list(self._iter_project_functions(sys._getframe()))
        if not (functions or self._current) or not (path := self._project_files.resolve_path(name)):
            return
        if path in self._project_files.paths or not (flags & os.O_CREAT or os.path.lexists(name)):
            for function in functions:
                self.file_reads[function].add(path)
            if self._current:
                self._current.files.add(path)

    def _handle_path_query(self, code: CodeType) -> None:
        """Treat the path in the current call of `code` as opened, unless it is code or output."""
        with suppress(Exception):  # As in `_create_audit_hook`.
            name = os.fsdecode(_find_frame(code).f_locals[code.co_varnames[0]])
            is_exempt = os.path.lexists(name) and (
                name.endswith(".py") or os.lstat(name).st_mtime > self._start_time
            )
            if not is_exempt and not self._is_source_reader_calling():
                self._handle_open(name)

    def _handle_missing_module(self, file: str) -> None:
        with suppress(Exception):  # As in `_create_audit_hook`.
            if self._current and (path := self._project_files.resolve_path(file)):
                self._current.configuration.add(path)

    def _handle_listing(self, directory: object) -> None:
        if (
            self._current
            and not isinstance(directory, int)
            and not self._is_source_reader_calling()
        ):
            path = self._project_files.resolve_path(_decode_argument(directory or "."))
            if path is not None:
                self._current.directories.add(path)

    def _handle_subprocess(self, program: object, arguments: Any, cwd: object, env: object) -> None:
        self._handle_process(arguments, directory=_decode_argument(cwd or "."))

    def _handle_process(self, *arguments: object, directory: str = ".") -> None:
        if self._current:
            self._current.is_complete = False
            words = map(_decode_argument, arguments)
            self._current.programs |= self._project_files.find_programs(words, directory)

    def _iter_dynamic_imports(self, code: CodeType) -> Iterator[str]:
        """Yield the loaded module that the current call of `importlib.import_module` returns."""
        frame = _find_frame(code)
        with suppress(ImportError, KeyError, AttributeError):
            name = resolve_name(frame.f_locals["name"], frame.f_locals["package"])
            if path := self._source_paths[get_module_file(sys.modules[name]) or "<none>"]:
                yield path

    def _iter_project_functions(self, innermost_frame: FrameType) -> Iterator[SourceLine]:
        for code in (frame.f_code for frame in _iter_frames(innermost_frame)):
            path = self._source_paths[code.co_filename]
            if path.endswith(".py") and code.co_flags & CO_OPTIMIZED:
                yield path, code.co_firstlineno

    def _is_source_reader_calling(self) -> bool:
        """Return whether an importer, pytest or a traceback is nearer than the project's code."""
        for frame in _iter_frames(sys._getframe(2)):
            filename = frame.f_code.co_filename
            if _SOURCE_READER_PATTERN.search(filename):
                return True
            if self._source_paths[filename].endswith(".py"):
                break
        return False


def _create_audit_hook(handlers: dict[str, Callable[..., None]]) -> Callable[[str, Any], None]:
    def handle_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event in handlers:
            # A path may be invalid, or a test may have replaced a function of `os`. Neither may
            # change the operation that is being audited.
            with suppress(Exception):
                handlers[event](*arguments)

    return handle_event


def _add_function(recording: Recording, path: str, code: CodeType) -> None:
    if not path.endswith(".py"):  # A compiled template has no meaningful lines.
        recording.files.add(path)
        return
    recording.functions.add((path, code.co_firstlineno))
    if "globals" in code.co_names:
        recording.namespaces.add(path)


def _find_frame(code: CodeType) -> FrameType:
    return next(frame for frame in _iter_frames(sys._getframe()) if frame.f_code is code)


def _iter_frames(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _decode_argument(argument: object) -> str:
    """Return the text of a path or a list of paths, and "" for any other value."""
    if isinstance(argument, (list, tuple)):
        return " ".join(map(_decode_argument, argument))
    return os.fsdecode(argument) if isinstance(argument, (str, bytes, os.PathLike)) else ""
