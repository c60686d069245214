"""The runners of Go, the JVM, Rust and .NET."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from orven_core import DeclaredTest, FileReader, Invocation, Selection, TestSource
from orven_runners.definitions import (
    declare_function,
    find_namespace,
    get_class_header,
    get_header,
    list_functions,
)
from orven_runners.layout import find_directory, format_path, group_by_directory, read_text
from orven_runners.syntax import SyntaxRunner

_GO_TEST_PATTERN = re.compile(r"(?!TestMain$)(?:Test|Fuzz)(?![a-z])\w*")
_GO_CONSTRAINT_PATTERN = re.compile(
    r"_(?:linux|darwin|windows|\w+bsd|js|wasm|plan9|solaris|amd64|386|arm|arm64)_test\.go$"
)


class Go(SyntaxRunner):
    name = "go"

    def recognises(self, path: str, read: FileReader) -> bool:
        return path.endswith("_test.go") and "testdata" not in path.split("/")

    def list_tests(self, file: TestSource, read: FileReader) -> Iterator[DeclaredTest]:
        directory = find_directory(file.path, read, "go.mod") or ""
        manifest = read_text(read, posixpath.join(directory, "go.mod"))
        module = re.search(r'^module\s+"?([^\s"]+)', manifest, re.MULTILINE)
        package_path = posixpath.dirname(format_path(file.path, directory))
        package = tuple(re.findall(r"[^./]+", f"{module[1] if module else ''}/{package_path}"))
        is_constrained = b"//go:build" in file.source or _GO_CONSTRAINT_PATTERN.search(file.path)
        for function in list_functions(file):
            if _GO_TEST_PATTERN.fullmatch(function.name):
                yield declare_function(file, function, package, 0 if is_constrained else 1)

    def list_invocations(
        self, selections: Sequence[Selection], read: FileReader
    ) -> Iterator[Invocation]:
        for directory, group in group_by_directory(selections, read, "go.mod").items():
            tests = [test for selection in group for test in selection.tests]
            names = "|".join(sorted({test.parts[0] for test in tests}))
            paths = {f"./{format_path(test.path, directory)}" for test in tests}
            packages = sorted(set(map(posixpath.dirname, paths)))
            arguments = ["go", "test", "-json", "-count=1", f"-run=^({names})$", *packages]
            yield Invocation(arguments, directory)


class _AttributeRunner(SyntaxRunner):
    """A runner whose tests are the functions that have an attribute."""

    test_pattern: re.Pattern[str]
    """Matches the header of a test."""
    optional_pattern: re.Pattern[str]
    """Matches the header of a test or its class if a report may omit or rename the test."""

    def list_tests(self, file: TestSource, read: FileReader) -> Iterator[DeclaredTest]:
        namespace = find_namespace(file)
        for function in list_functions(file):
            if self.test_pattern.search(header := get_header(file, function)):
                headers = get_class_header(file, function) + header
                case_count = 0 if self.optional_pattern.search(headers) else 1
                yield declare_function(file, function, namespace, case_count)


class _JvmRunner(_AttributeRunner):
    test_pattern = re.compile(r"@(?:[\w.]+\.)?(?:Parameterized|Repeated)?Test\b")
    optional_pattern = re.compile(
        r"\babstract\b|\binterface\b|@DisplayName|@Tag|@Category|name\s*="
    )
    build_files: tuple[str, ...]

    def recognises(self, path: str, read: FileReader) -> bool:
        is_source = path.endswith((".java", ".kt"))
        return is_source and find_directory(path, read, *self.build_files) is not None


class Maven(_JvmRunner):
    name = "maven"
    build_files = ("pom.xml",)

    def list_invocations(
        self, selections: Sequence[Selection], read: FileReader
    ) -> Iterator[Invocation]:
        for module, group in group_by_directory(selections, read, "pom.xml").items():
            filters = ",".join(_list_jvm_filters(group, "#"))
            arguments = ["mvn", "test", f"-Dtest={filters}"]
            root = find_directory(module, read, "pom.xml")
            relative_module = "" if root is None else format_path(module, root)
            if relative_module:  # Its dependencies are built too, and have none of the tests.
                arguments += ["-pl", relative_module, "-am"]
                arguments.append("-Dsurefire.failIfNoSpecifiedTests=false")
            report = posixpath.join(relative_module, "target/surefire-reports/TEST-*.xml")
            yield Invocation(arguments, module if root is None else root, report)


class Gradle(_JvmRunner):
    name = "gradle"
    build_files = ("build.gradle", "build.gradle.kts")

    def list_invocations(
        self, selections: Sequence[Selection], read: FileReader
    ) -> Iterator[Invocation]:
        for module, group in group_by_directory(selections, read, *self.build_files).items():
            settings = ("settings.gradle", "settings.gradle.kts")
            root = find_directory(group[0].path, read, *settings)
            root = module if root is None else root
            names = format_path(f"{module}/", root).strip("/").split("/") if module != root else []
            program = "./gradlew" if read(posixpath.join(root, "gradlew")) else "gradle"
            tasks = [":".join(["", *names, task]) for task in ("cleanTest", "test")]
            filters = [f"--tests={text}" for text in _list_jvm_filters(group, ".")]
            report = posixpath.join(*names, "build/test-results/test/*.xml")
            yield Invocation([program, "--no-build-cache", *tasks, *filters], root, report)


class Cargo(_AttributeRunner):
    name = "cargo"
    test_pattern = re.compile(r"#\[(?:\w+::)*test\b")
    optional_pattern = re.compile(r"#\[cfg\((?!test\))")

    def recognises(self, path: str, read: FileReader) -> bool:
        return path.endswith(".rs")

    def list_invocations(
        self, selections: Sequence[Selection], read: FileReader
    ) -> Iterator[Invocation]:
        for directory, group in group_by_directory(selections, read, "Cargo.toml").items():
            names = {"::".join(test.parts) for selection in group for test in selection.tests}
            yield Invocation(["cargo", "test", "--no-fail-fast", "--", *sorted(names)], directory)


class Dotnet(_AttributeRunner):
    name = "dotnet"
    test_pattern = re.compile(r"[\[,]\s*(?:Fact|Theory|Test|TestCase\w*|(?:Data)?TestMethod)\b")
    optional_pattern = re.compile(r"\babstract\b|\bExplicit\b|Name\s*=")

    def recognises(self, path: str, read: FileReader) -> bool:
        return path.endswith(".cs")

    def list_invocations(
        self, selections: Sequence[Selection], read: FileReader
    ) -> Iterator[Invocation]:
        filters = dict.fromkeys(
            f"FullyQualifiedName~{_qualify_class(test, '+')}.{test.parts[-1]}"
            for selection in selections
            for test in selection.tests
        )
        options = ["--logger", "trx", "--results-directory", "{report}"]
        arguments = ["dotnet", "test", "--filter", "|".join(filters), *options]
        yield Invocation(arguments, report="{report}/*.trx")


def _list_jvm_filters(selections: Sequence[Selection], separator: str) -> list[str]:
    """Return a class for each group, and a class and a method for each test of `selections`."""
    filters = {
        _qualify_class(test, "$") + ("" if selection.is_group else separator + test.parts[-1])
        for selection in selections
        for test in selection.tests
    }
    return sorted(filters)


def _qualify_class(test: DeclaredTest, nesting_separator: str) -> str:
    return ".".join((*test.qualifier, nesting_separator.join(test.parts[:-1])))
