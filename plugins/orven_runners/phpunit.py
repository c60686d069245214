"""PHPUnit."""

import re
from collections.abc import Iterator, Sequence

from orven_core import DeclaredTest, FileReader, Invocation, Selection, TestSource
from orven_runners import definitions
from orven_runners.layout import group_by_directory
from orven_runners.syntax import SyntaxRunner

_TEST_PATTERN = re.compile(r"(?<!private )(?<!protected )function\s+test|@test\b|#\[Test\]")


class PhpUnit(SyntaxRunner):
    name = "phpunit"

    def recognises(self, path: str, read: FileReader) -> bool:
        return path.endswith("Test.php")

    def list_tests(self, file: TestSource, read: FileReader) -> Iterator[DeclaredTest]:
        namespace = definitions.find_namespace(file)
        for function in definitions.list_functions(file):
            if _TEST_PATTERN.search(definitions.get_header(file, function)):
                is_abstract = "abstract" in definitions.get_class_header(file, function)
                yield definitions.declare_function(file, function, namespace, int(not is_abstract))

    def list_invocations(
        self, selections: Sequence[Selection], read: FileReader
    ) -> Iterator[Invocation]:
        for directory, group in group_by_directory(selections, read, "composer.json").items():
            names = {"::".join(test.parts) for selection in group for test in selection.tests}
            pattern = rf"/\b({'|'.join(sorted(names))})\b/"
            arguments = ["vendor/bin/phpunit", "--log-junit", "{report}", "--filter", pattern]
            yield Invocation(arguments, directory)
