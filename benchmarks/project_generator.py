"""Generators of synthetic projects: a large one in five languages, and pathological shapes."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

Files = Iterator[tuple[str, str]]

VERBS = "load save parse render check merge split send build close count apply scan sort".split()  # noqa: SIM905
SYLLABLES = [prefix + suffix for prefix in "bdfgklmnprstvz" for suffix in ("a", "el", "in", "or")]
NOUNS = [first + second for first in SYLLABLES for second in SYLLABLES]
FUNCTIONS_PER_FILE = 16
FILES_PER_DIRECTORY = 25


class FileTemplate(NamedTuple):
    """Format strings for a file whose functions call each other and those of an imported file."""

    path: str
    header: str
    function: str
    imported_call: str
    footer: str = ""


def build_function_template(signature: str, keyword: str) -> str:
    """Return a function template for a brace language, in which `keyword` declares a variable."""
    return (
        f"// The {{noun}} of an item, within its limit.\n{signature} {{{{\n"
        f"    {keyword} total = {{call}}(item, {{n}});\n"
        "    if (total > limit) {{\n        return {sibling}(total - {n}, limit);\n    }}\n"
        f"    {keyword} {{noun}} = total * {{n}} + item;\n"
        "    if ({noun} < 0) {{\n        return limit;\n    }}\n    return {noun};\n}}\n\n"
    )


FILE_TEMPLATES = [
    FileTemplate(
        "py/{package}/{module}.py",
        "from py.{dep_package} import {dep_module}\n\n\n",
        'def {name}(item, limit):\n    """The {noun} of an item, within its limit."""\n'
        "    total = {call}(item, {n})\n    if total > limit:\n"
        "        return {sibling}(total - {n}, limit)\n    {noun} = total * {n} + item\n"
        "    if {noun} < 0:\n        return limit\n    return {noun}\n\n\n",
        "{dep_module}.{dep_function}",
    ),
    FileTemplate(
        "ts/{package}/{module}.ts",
        'import * as {dep_module} from "../{dep_package}/{dep_module}";\n\n',
        build_function_template(
            "export function {name}(item: number, limit: number): number", "const"
        ),
        "{dep_module}.{dep_function}",
    ),
    FileTemplate(
        "go/{package}/{module}.go",
        'package {package}\n\nimport other "example.invalid/demo/go/{dep_package}"\n\n',
        build_function_template("func {name}(item int, limit int) int", "var"),
        "other.{dep_function}",
    ),
    FileTemplate(
        "java/{package}/{module}.java",
        "package {package};\n\nimport {dep_package}.{dep_module};\n\npublic class {module} {{\n",
        build_function_template("public static int {name}(int item, int limit)", "int"),
        "{dep_module}.{dep_function}",
        "}\n",
    ),
    FileTemplate(
        "src/{package}/{module}.rs",
        "use crate::{dep_package}::{dep_module};\n\n",
        build_function_template("pub fn {name}(item: i64, limit: i64) -> i64", "let"),
        "{dep_module}::{dep_function}",
    ),
]


def generate_large_project(line_count: int) -> Files:
    """Yield files of about 200 lines. Imports are skewed toward the first files generated."""
    rng = random.Random(0)
    yield "go.mod", "module example.invalid/demo\n"
    for template in FILE_TEMPLATES:
        modules = [("base", "base", ["start"])]
        written_line_count = 0
        while written_line_count < line_count / len(FILE_TEMPLATES):
            index = len(modules)
            fields = {"package": f"area{index // FILES_PER_DIRECTORY}", "module": f"part{index}"}
            nouns = rng.sample(NOUNS, FUNCTIONS_PER_FILE)
            names = [f"{rng.choice(VERBS)}_{noun}" for noun in nouns]
            dep_package, dep_module, exports = modules[int(index * rng.random() ** 3)]
            fields |= {"dep_package": dep_package, "dep_module": dep_module}
            functions = (
                template.function.format(
                    name=name,
                    noun=noun,
                    n=rng.randrange(1000),
                    sibling=rng.choice(names),
                    call=template.imported_call.format(**fields, dep_function=rng.choice(exports)),
                )
                for name, noun in zip(names, nouns, strict=True)
            )
            text = template.header.format(**fields) + "".join(functions) + template.footer
            yield template.path.format(**fields), text
            modules.append((fields["package"], fields["module"], names))
            written_line_count += text.count("\n")


def format_function(index: int) -> str:
    """Return the source of the Python function `step_{index}`, which calls an earlier one."""
    return f"def step_{index}(item):\n    return step_{index // 2}(item + {index}) * 2\n\n\n"


def generate_flat_directory(file_count: int) -> Files:
    for index in range(file_count):
        import_line = f"from flat.file_{index // 2} import step_{index // 2}"
        yield f"flat/file_{index}.py", f"{import_line}\n\n\n{format_function(index)}"


def generate_long_file(function_count: int) -> Files:
    yield "long.py", "".join(map(format_function, range(function_count)))


def generate_minified_file(function_count: int) -> Files:
    template = "function s{0}(a){{return a>{0}?s{1}(a-1):[a,{0}]}}"
    functions = (template.format(index, index // 2) for index in range(function_count))
    yield "bundle.js", "".join(functions)


def generate_deep_nesting(depth: int) -> Files:
    yield "directories/" + "d/" * (depth // 25) + "deep.py", format_function(0)
    yield "brackets.py", f"def brackets(item):\n    return {'[' * depth}item{']' * depth}\n"
    yield "calls.ts", f"function calls(a) {{ return {'calls(' * depth}a{')' * depth}; }}\n"
    yield "chain.py", f"def chain(item):\n    return item{'.next()' * depth}\n"
    yield "functions.js", "".join(map("function f{}(a) {{\n".format, range(depth))) + "}\n" * depth
    blocks = "if a > 0 {" * depth + "}" * depth
    yield "blocks.go", f"package p\n\nfunc blocks(a int) {{\n{blocks}\n}}\n"
    subclass = "class C{}(C{}):\n    def m(self):\n        super().m()\n"
    yield "subclasses.py", "".join(subclass.format(index + 1, index) for index in range(depth))


def generate_repeated_name(class_count: int) -> Files:
    for index in range(class_count):
        method = f"    def handle(self, other):\n        return other.handle({index})\n"
        yield f"kinds/group_{index // 50}/kind_{index}.py", f"class Kind{index}:\n{method}"


# The generator of each shape, and its default size.
SHAPES: dict[str, tuple[Callable[[int], Files], int]] = {
    "directory": (generate_flat_directory, 20_000),
    "file": (generate_long_file, 17_000),
    "minified": (generate_minified_file, 19_000),
    "nested": (generate_deep_nesting, 5_000),
    "name": (generate_repeated_name, 5_000),
}


def write_files(root: Path, files: Files) -> None:
    for path, text in files:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
