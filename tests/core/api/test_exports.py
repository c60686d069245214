"""The names that `orven_core` exports."""

import ast
import inspect
import re
import sys
import textwrap
from importlib import import_module
from pathlib import Path
from typing import TypeVar

import pytest

import orven_core
from orven_core.api import hookspecs
from support.paths import CHECKOUT_ROOT


def parse_module(module):
    return ast.parse(Path(module.__file__).read_text("utf-8"))


def list_defined_names(module):
    """Return the classes and variables that `module` defines at its top level."""
    statements = parse_module(module).body
    class_names = [node.name for node in statements if isinstance(node, ast.ClassDef)]
    assignments = [node for node in statements if isinstance(node, ast.Assign)]
    return class_names + [ast.unparse(target) for node in assignments for target in node.targets]


def map_core_imports(module):
    """Return the source module of each name that `module` imports from inside `orven_core`."""
    return {
        alias.asname or alias.name: node.module
        for node in ast.walk(parse_module(module))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("orven_core.")
        for alias in node.names
    }


def iter_public_annotations(node):
    """Yield the annotations in the function or class `node`, without its private members."""
    if isinstance(node, ast.ClassDef):
        for member in node.body:
            yield from iter_public_annotations(member)
    elif isinstance(node, ast.AnnAssign) and not node.target.id.startswith("_"):
        yield node.annotation
    elif isinstance(node, ast.FunctionDef) and (node.name[0] != "_" or node.name[1] == "_"):
        parameters = [child for child in ast.walk(node.args) if isinstance(child, ast.arg)]
        yield from filter(None, [node.returns, *(parameter.annotation for parameter in parameters)])


def find_core_types(value):
    """Return the classes and aliases of `orven_core` in the public signatures of `value`."""
    module = sys.modules[value.__module__]
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(value))).body
    names = set()
    for annotation in iter_public_annotations(definition):
        names.update(re.findall(r"\w+", ast.unparse(annotation)))
    core_names = names & {*list_defined_names(module), *map_core_imports(module)}
    return {name for name in core_names if not isinstance(vars(module).get(name), TypeVar)}


def test_all_matches_lazy_table():
    assert sorted(orven_core.__all__) == sorted(orven_core._MODULES)


def test_all_matches_dir():
    assert dir(orven_core) == sorted(orven_core.__all__)


def test_typed_imports_match_lazy_table():
    expected = {name: f"orven_core.{module}" for name, module in orven_core._MODULES.items()}
    assert map_core_imports(orven_core) == expected | {"__version__": "orven_core.api.version"}


def test_each_export_resolves_to_its_definition():
    assert "Selector" in orven_core._MODULES
    for name, module in orven_core._MODULES.items():
        assert getattr(orven_core, name) is getattr(import_module(f"orven_core.{module}"), name)


def test_unknown_name_raises_attribute_error():
    with pytest.raises(AttributeError, match="Project"):
        _ = orven_core.Project


@pytest.mark.parametrize(
    ("value", "type_name"),
    [
        (orven_core.Workspace, "Body"),
        (orven_core.Claim, "SubjectLocation"),
        (orven_core.TestResult, "Outcome"),
        (hookspecs.orven_commands, "Command"),
    ],
    ids=["return type", "field", "alias", "type-only import"],
)
def test_find_core_types_detects_annotation(value, type_name):
    assert type_name in find_core_types(value)


def test_types_in_public_signatures_are_exported():
    exports = [getattr(orven_core, name) for name in orven_core.__all__]
    hooks = [hook for name, hook in vars(hookspecs).items() if name.startswith("orven_")]
    missing_exports = {
        f"{value.__name__}: {type_name}"
        for value in (*exports, *hooks)
        if inspect.isclass(value) or inspect.isfunction(value)
        for type_name in find_core_types(value).difference(orven_core.__all__)
    }
    assert missing_exports == set()


def test_typing_sample_uses_every_public_name():
    source = (CHECKOUT_ROOT / "tests/typing/api.py").read_text("utf-8")
    assert set(orven_core.__all__) - set(re.findall(r"\borven\.(\w+)", source)) == set()
