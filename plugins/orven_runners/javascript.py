"""Jest, Vitest, Mocha and `node --test`."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from orven_core import DeclaredTest, FileReader, Invocation, Selection, TestSource
from orven_runners.layout import format_path, group_by_directory, iter_directories, read_text
from orven_runners.syntax import get_text
from orven_runners.titles import (
    ANY_TEXT,
    CallMatch,
    TitledCall,
    TitleRunner,
    escape_title,
    list_title_patterns,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_FILE_PATTERN = re.compile(r"(?i:test|spec).*\.[cm]?[jt]sx?$")
_PLACEHOLDER_PATTERN = re.compile(r"%[psdifjoO#$%]|\$[\w.#]+")
_ESCAPE_PATTERN = re.compile(r"""\\(['"`\\])""")

_IMPORT_PATTERN = re.compile(rb"""(?:from|require\()\s*["'](vitest|node:test|@jest/|mocha)""")
_RUNNERS_BY_IMPORT = {"node:test": "node", "@jest/": "jest"}
_CONFIG_FILES = {
    "vitest": [f"vitest.config.{suffix}" for suffix in ("ts", "mts", "js", "mjs", "cjs")],
    "jest": [f"jest.config.{suffix}" for suffix in ("ts", "js", "mjs", "cjs", "json")],
    "mocha": [f".mocharc.{suffix}" for suffix in ("js", "cjs", "json", "jsonc", "yml", "yaml")],
}
_SHARED_CONFIG_FILES = ("package.json", "vite.config.ts", "vite.config.js")
_SETUP_FILES = ("jest.setup.js", "jest.setup.ts")
# A retry count that is not the literal 0.
_RETRY_OPTION_PATTERN = re.compile(
    r"""\bretr(?:y|ies)["']?\s*:\s*+(?!0\b|false)|--retr(?:y|ies)\b"""
)
_RETRY_CALL_PATTERN = re.compile(r"(?:jest\.retryTimes|this\.retries)\(\s*+(?!0\b)")


class _JavaScriptRunner(TitleRunner):
    command: Sequence[str]
    filter_option = "--testNamePattern"
    title_separator = " "

    def recognises(self, path: str, read: FileReader) -> bool:
        return bool(_FILE_PATTERN.search(path)) and _detect_runner(path, read) == self.name

    def parse_call(self, match: CallMatch) -> TitledCall:
        (node,) = match.get("test") or match["test.group"]
        function, *modifiers = map(get_text, match["test.keyword"])
        is_table = bool({"each", "for"} & {*modifiers})
        title, pattern = _parse_title(match["test.title"][0], is_table=is_table)
        flags = {*modifiers, *re.findall(r"(\w+)\s*:\s*true", _get_options(node))}
        return TitledCall(
            is_group="test.group" in match,
            title=title,
            pattern=pattern,
            body=match.get("test.body", [None])[0],
            is_skipped=function.startswith("x") or bool(flags & {"skip", "todo"}),
            is_expected_failure=bool(flags & {"fails", "failing"}),
        )

    def list_tests(self, file: TestSource, read: FileReader) -> Iterator[DeclaredTest]:
        names = (*_CONFIG_FILES.get(self.name, ()), *_SHARED_CONFIG_FILES, *_SETUP_FILES)
        paths = (
            posixpath.join(directory, name)
            for directory in iter_directories(file.path)
            for name in names
        )
        config = "\n".join(read_text(read, path) for path in paths)
        # The dependency `"retry": "^1"` is not an option.
        config = re.sub(r'"retry":\s*".*?"', "", config)
        retries_all = _RETRY_OPTION_PATTERN.search(config) or _RETRY_CALL_PATTERN.search(
            config + file.source.decode(errors="replace")
        )
        for test, calls in self.iter_tests(file):
            has_option = any(_RETRY_OPTION_PATTERN.search(_get_options(call)) for call in calls)
            yield test._replace(may_retry=bool(retries_all or has_option))

    def list_invocations(
        self, selections: Sequence[Selection], read: FileReader
    ) -> Iterator[Invocation]:
        manifests = ("package.json", *_CONFIG_FILES.get(self.name, ()))
        for directory, group in group_by_directory(selections, read, *manifests).items():
            # A title filter applies to every file of a process.
            for is_filtered in (True, False):
                if selected := [item for item in group if bool(item.depth) == is_filtered]:
                    paths = sorted({format_path(item.path, directory) for item in selected})
                    options = self.list_filter_options(selected) if is_filtered else []
                    yield Invocation([*self.command, *options, *paths], directory)

    def list_filter_options(self, selections: Sequence[Selection]) -> list[str]:
        """Return the options that limit a run to `selections`."""
        patterns = dict.fromkeys(
            self.title_separator.join(list_title_patterns(selection))
            + (" " if selection.is_group else "$")
            for selection in selections
        )
        return [f"{self.filter_option}=^ ?({'|'.join(patterns)})"]


class Jest(_JavaScriptRunner):
    name = "jest"
    command = ("npx", "jest", "--json", "--outputFile={report}", "--runTestsByPath")


class Vitest(_JavaScriptRunner):
    name = "vitest"
    command = ("npx", "vitest", "run", "--reporter=json", "--outputFile={report}")
    title_separator = " (> )?"


class Mocha(_JavaScriptRunner):
    name = "mocha"
    command = ("npx", "mocha", "--reporter=json", "--reporter-option=output={report}")
    filter_option = "--grep"


class NodeTest(_JavaScriptRunner):
    name = "node"
    command = ("node", "--test", "--test-reporter=junit", "--test-reporter-destination={report}")

    def list_filter_options(self, selections: Sequence[Selection]) -> list[str]:
        # Node 18 applies a pattern to each title, not to the titles joined.
        titles = {
            test.patterns[-1] if test.patterns else escape_title(test.parts[-1])
            for selection in selections
            for test in selection.tests
        }
        return [f"--test-name-pattern=^({'|'.join(sorted(titles))})$"]


class OtherJavaScript(_JavaScriptRunner):
    """Reads the tests of any other runner with the same functions, and cannot start it."""

    name = "javascript"

    def list_invocations(
        self, selections: Sequence[Selection], read: FileReader
    ) -> Iterator[Invocation]:
        yield from ()


def _detect_runner(path: str, read: FileReader) -> str:
    """Return the runner that the file `path` imports, else the nearest one that is configured."""
    if match := _IMPORT_PATTERN.search(read(path) or b""):
        return _RUNNERS_BY_IMPORT.get(match[1].decode(), match[1].decode())
    for directory in iter_directories(path):
        for runner, file_names in _CONFIG_FILES.items():
            if any(read(posixpath.join(directory, name)) is not None for name in file_names):
                return runner
        manifest = read_text(read, posixpath.join(directory, "package.json"))
        names = "|".join(_CONFIG_FILES)
        patterns = (rf'"test"\s*:\s*"[^"]*\b({names})\b', rf'"({names})"\s*:')
        if runners := [runner for pattern in patterns for runner in re.findall(pattern, manifest)]:
            return str(runners[0])
    return OtherJavaScript.name


def _get_options(call: "Node") -> str:
    arguments = call.children_by_field_name("arguments")[0].named_children
    return " ".join(get_text(node) for node in arguments if node.type == "object")


def _parse_title(node: "Node", *, is_table: bool) -> tuple[str, str]:
    """Return the title that the argument `node` gives, and its pattern if it is computed."""
    if node.type not in ("string", "template_string"):
        return get_text(node), ANY_TEXT
    title = _ESCAPE_PATTERN.sub(r"\1", text := get_text(node)[1:-1])
    pieces = re.split(r"\$\{.*\}", title) if node.type == "template_string" else [title]
    if "\\" in _ESCAPE_PATTERN.sub("", text):
        return title, ANY_TEXT
    if is_table:
        pieces = [part for piece in pieces for part in _PLACEHOLDER_PATTERN.split(piece)]
    return title, ANY_TEXT.join(map(escape_title, pieces)) if len(pieces) > 1 else ""
