"""Detection of the mistakes in a plugin's queries and settings that would otherwise be ignored.

It runs once, when a third-party plugin is discovered. Tests run it on the built-in plugins.
"""

import inspect
import re
from abc import ABC
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path

from orven_core.api.errors import PluginDefinitionError
from orven_core.api.languages import Language
from orven_core.common.suggestions import suggest_name
from orven_core.treesitter import vocabulary
from orven_core.treesitter.framework import FRAMEWORK_FILE, TreeSitterFramework
from orven_core.treesitter.language import TreeSitterLanguage
from orven_core.treesitter.queries import ARGUMENT, COMMENT, STRING, read_query_file
from orven_core.treesitter.settings import LANGUAGE_FILE, check_keys, find_key_line

TOKEN_PATTERN = re.compile(
    rf"{STRING}|{COMMENT}|@(?P<capture>[\w.-]+)"
    rf"|\(\s*[#.](?P<predicate>\w[\w.?!-]*)(?P<arguments>(?:\s|{ARGUMENT})*+)"
)
PROPERTY_PATTERN = re.compile(r'\s*"?([^\s"]*)')
QUOTED_NAME_PATTERN = re.compile(r"""["']([\w.-]+)(?=["'])""")


def validate_language(language: TreeSitterLanguage) -> None:
    """Raise `PluginDefinitionError` for the first mistake in the files of `language`."""
    own_names = _find_own_names(language, language.folders[:-1])
    for directory in language.folders:
        check_keys(directory / LANGUAGE_FILE, vocabulary.LANGUAGE_KEYS, own_names)
    # A language's directory may have other queries, so only a near miss of an absent one counts.
    absent_names = [name for name in vocabulary.LANGUAGE_CAPTURES if not language.query_text(name)]
    all_files = language.list_query_files()
    near_misses = (
        file for file in all_files if get_close_matches(file.stem, absent_names, cutoff=0.8)
    )
    _check_file_names(near_misses, vocabulary.LANGUAGE_CAPTURES, own_names)
    methods = {f"call.{name}" for name in dir(language) if not name.startswith("__")}
    for query_name, captures in vocabulary.LANGUAGE_CAPTURES.items():
        text = language.query_text(query_name)
        # A subclass may add other files to a query, or leave some out.
        files = [file for file in all_files if read_query_file(file) in text]
        known_captures = {*captures, *(methods if query_name == "fingerprint" else ())}
        _check_queries(files, known_captures, own_names)
    if all_files:  # A subclass with its own parser needs no grammar.
        language.compile_queries()


def validate_framework(framework: TreeSitterFramework, languages: Iterable[Language]) -> None:
    """Raise `PluginDefinitionError` for the first mistake in the files of `framework`.

    `languages` are the installed ones that it extends.
    """
    files, own_names = sorted(framework.directory.glob("*.scm")), _find_own_names(framework)
    _check_file_names(files, ["framework", *framework.languages], own_names)
    _check_queries(files, vocabulary.FRAMEWORK_CAPTURES, own_names, vocabulary.FRAMEWORK_PROPERTIES)
    for language in languages:
        if isinstance(language, TreeSitterLanguage):
            framework.load_query(language)


def validate_framework_settings(framework: TreeSitterFramework) -> None:
    """Raise `PluginDefinitionError` for an unknown or missing key in `framework.toml`."""
    file = framework.directory / FRAMEWORK_FILE
    check_keys(file, vocabulary.FRAMEWORK_KEYS, _find_own_names(framework))
    for key in ("name", "languages"):
        if not getattr(framework, key):
            raise PluginDefinitionError(file, find_key_line(file, key), f"{key} is required")


def _find_own_names(descriptor: object, base_directories: Iterable[Path] = ()) -> set[str]:
    """Return the captures and keys that a subclass's code may read: its strings and methods."""
    classes = type(descriptor).__mro__
    own_classes = [cls for cls in classes[:-1] if cls.__module__.split(".")[0] != "orven_core"]
    modules = {inspect.getmodule(cls) for cls in own_classes} - {inspect.getmodule(ABC)}
    files = {Path(path) for module in modules if (path := getattr(module, "__file__", None))}
    packages = {file.parent for file in files if file.name == "__init__.py"} | {*base_directories}
    files.update(file for package in packages for file in package.glob("*.py"))
    text = "".join(file.read_text("utf-8", "replace") for file in files)
    methods = (f"call.{name}" for name in re.findall(r"def (\w+)", text))
    return {*QUOTED_NAME_PATTERN.findall(text), *methods}


def _check_file_names(
    files: Iterable[Path], stems: Collection[str], own_names: Collection[str]
) -> None:
    """Reject a query file that nothing reads."""
    for file in files:
        if {file.stem, file.name}.isdisjoint({*stems, *own_names}):
            problem = f"unknown query file {file.stem}{suggest_name(file.stem, stems)}"
            raise PluginDefinitionError(file, 1, problem)


def _check_queries(
    files: Iterable[Path],
    captures: Collection[str],
    own_names: Collection[str],
    properties: Collection[str] = (),
) -> None:
    """Reject an unknown capture, predicate or `#set!` property in one of `files`."""
    predicates = {*vocabulary.PREDICATES, *(["set!"] if properties else [])}
    for file in files:
        tokens = list(TOKEN_PATTERN.finditer(text := read_query_file(file)))
        allowed_captures = {*captures, *own_names, *_iter_predicate_captures(tokens)}
        for token in tokens:
            capture, predicate, problem = token["capture"], token["predicate"], ""
            if capture and not _is_allowed_capture(capture, allowed_captures):
                problem = f"unknown capture @{capture}{_suggest_capture(capture, captures)}"
            elif predicate and predicate not in predicates:
                problem = (
                    f"unknown predicate #{predicate}{suggest_name(predicate, predicates, '#')}"
                )
            elif predicate == "set!":
                key = PROPERTY_PATTERN.findall(token["arguments"])[0]
                is_known = key in properties
                problem = (
                    "" if is_known else f"unknown property {key}{suggest_name(key, properties)}"
                )
            if problem:
                raise PluginDefinitionError(file, text.count("\n", 0, token.start()) + 1, problem)


def _iter_predicate_captures(tokens: Iterable[re.Match[str]]) -> Iterator[str]:
    for token in tokens:
        arguments = re.findall(ARGUMENT, token["arguments"] or "")
        yield from (argument[1:] for argument in arguments if argument.startswith("@"))


def _is_allowed_capture(capture: str, allowed_captures: Collection[str]) -> bool:
    prefix, dot, _ = capture.partition(".")
    return capture[0] == "_" or capture in allowed_captures or f"{prefix}{dot}*" in allowed_captures


def _suggest_capture(capture: str, captures: Iterable[str]) -> str:
    suffix = capture.partition(".")[2] or "NAME"
    return suggest_name(capture, (known.replace("*", suffix) for known in captures), "@")
