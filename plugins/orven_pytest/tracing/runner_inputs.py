"""What pytest itself reads and runs on behalf of a test."""

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase
from inspect import isfunction, unwrap

import pytest

from .project_files import ProjectFiles, get_module_file
from .recording import Recording, SourceLine

_CONFIGURATION_FILES = (
    *("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)
_LOCK_FILE_PATTERNS = (
    *("*.lock", "pylock*.toml", "*requirements*.txt", "*constraints*.txt", "requirements/*.txt"),
    *("setup.py", ".python-version", "environment.y*ml", "conda-lock.yml"),
)
_ROOT_LOCK_FILES = ("uv.lock", "poetry.lock", "pylock.toml", "requirements.txt")
"""The lock files whose absence is recorded too."""
_OWN_PLUGIN_NAMES = ("orven", "orven-observer", "orven-collector", "orven-recorder")
_MODULE_HOOKS = (
    *("setup_module", "teardown_module", "setUpModule", "tearDownModule"),
    *("setup_function", "teardown_function", "pytest_generate_tests", "pytest_plugins", "__test__"),
)


def record_file_inputs(project_files: ProjectFiles, config: pytest.Config, path: str) -> Recording:
    """Return the configuration of the test file `path`, including files that may be added."""
    recording = Recording(modules={path}, lookups={(path, name) for name in _MODULE_HOOKS})
    recording.configuration.update(_ROOT_LOCK_FILES)
    if config.inipath and (ini_path := project_files.find_file(str(config.inipath))):
        recording.configuration.add(ini_path)
    directory = path
    while directory:
        directory = posixpath.dirname(directory)
        prefix = posixpath.join(directory, "")
        recording.configuration.update(prefix + name for name in _CONFIGURATION_FILES)
        recording.configuration.update(_iter_lock_files(project_files, prefix))
        recording.namespaces.add(prefix + "conftest.py")
        recording.modules.add(prefix + "__init__.py")
    return recording


def iter_plugin_hooks(
    project_files: ProjectFiles, config: pytest.Config
) -> Iterator[tuple[SourceLine, str]]:
    """Yield each hook that the project implements, with its qualified name."""
    for plugin in _list_plugins(config):
        for caller in config.pluginmanager.get_hookcallers(plugin) or ():
            for hook in (hook for hook in caller.get_hookimpls() if hook.plugin is plugin):
                function = unwrap(getattr(hook.function, "__func__", hook.function))
                code = function.__code__ if isfunction(function) else None
                if code and (path := project_files.find_file(code.co_filename)):
                    yield (path, code.co_firstlineno), function.__qualname__.partition(".<")[0]


def find_plugin_modules(project_files: ProjectFiles, config: pytest.Config) -> set[str]:
    files = map(get_module_file, _list_plugins(config))
    return {project_files.find_file(file) for file in files if file} - {""}


def _list_plugins(config: pytest.Config) -> list[object]:
    """Return the plugins that may affect a test, which Orven's own do not."""
    plugins = config.pluginmanager.list_name_plugin()
    return [plugin for name, plugin in plugins if plugin and name not in _OWN_PLUGIN_NAMES]


def _iter_lock_files(project_files: ProjectFiles, prefix: str) -> Iterator[str]:
    for pattern in _LOCK_FILE_PATTERNS:
        directory, name_pattern = posixpath.split(prefix + pattern)
        for name in project_files.names_by_directory.get(directory, ()):
            if fnmatchcase(name, name_pattern):
                yield posixpath.join(directory, name)
