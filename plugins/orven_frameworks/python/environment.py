"""The environment variables that Python code reads and sets."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from orven_core import (
    FactCollector,
    Framework,
    get_argument,
    get_arguments,
    get_children,
    get_field,
    get_parent,
)
from orven_frameworks.python import calls
from orven_frameworks.python.files import get_header

if TYPE_CHECKING:
    from tree_sitter import Node

KINDS_BY_METHOD = {"get": ["env-read"], "pop": ["env-read"], "setdefault": ["env-read", "env-set"]}
NON_READING_METHODS = ("read_env", "prefixed", "add_parser", "parser_for")


class PythonEnvironment(Framework):
    """Accesses through `os`, and through the settings libraries that a file imports."""

    name = "python-environment"
    languages = ("python",)
    markers = (r"env(?:iron|var|\b)", "decouple", r"starlette\.config", "BaseSettings")

    def collect_facts(self, collector: FactCollector) -> None:
        header = get_header(collector)
        if b"env" in collector.source:
            _collect_os_accesses(collector)
            _collect_envvar_options(collector)
            if b"import environ" in header or b"from environ" in header:
                _collect_reader_calls(collector, "Env", "FileAwareEnv")
            elif re.search(rb"import env\b", header):
                _collect_reader_calls(collector, function="env")
        if b"decouple" in header or b"starlette.config" in header:
            _collect_reader_calls(collector, "Config", "AutoConfig", function="config")
        if b"BaseSettings" in header:
            _collect_settings_fields(collector)


def _collect_os_accesses(collector: FactCollector) -> None:
    for environ in _find_os_member_uses(collector, "environ"):
        _collect_environ_access(collector, environ)
    for name, kind in (("getenv", "env-read"), ("putenv", "env-set")):
        for function in _find_os_member_uses(collector, name):
            collector.add_env_variable(kind, get_argument(calls.get_call(function), 0, "key"))


def _collect_envvar_options(collector: FactCollector) -> None:
    """Collect the variables in `envvar=` arguments, as in Click and Typer."""
    for keyword in collector.find_names("envvar"):
        value = get_field(get_parent(keyword, "keyword_argument"), "value")
        for name in get_children(value) if value and value.type in ("list", "tuple") else [value]:
            collector.add_env_variable("env-read", name)


def _find_os_member_uses(collector: FactCollector, member: str) -> Iterator[Node]:
    """Yield the uses of `os.<member>` under any alias, but not of `request.environ` or the like."""
    module_names, aliases = {"os"}, set()
    nodes = list(map(calls.expand_attribute, collector.find_names(member)))
    if nodes and b"os as " in collector.source:
        module_names |= {_get_import_alias(collector, name) for name in collector.find_names("os")}
    for node in nodes:
        if node.type == "attribute" and collector.get_field_text(node, "object") in module_names:
            aliases.add(calls.get_assigned_name(collector, node))
            yield node
        elif name := get_parent(node, "dotted_name"):
            clause = get_parent(name, "aliased_import") or name
            statement = get_parent(clause, "import_from_statement")
            if collector.get_field_text(statement, "module_name") == "os":
                aliases.add(_get_import_alias(collector, node) or member)
    for alias in sorted(aliases):
        uses = map(calls.expand_attribute, collector.find_names(alias.rpartition(".")[2]))
        yield from (node for node in uses if collector.get_text(node) == alias)


def _get_import_alias(collector: FactCollector, name: Node) -> str:
    return collector.get_field_text(get_parent(name.parent, "aliased_import"), "alias")


def _collect_environ_access(collector: FactCollector, environ: Node) -> None:
    """Collect the variables that a subscript, `in` test or method call on `environ` accesses."""
    if (item := get_parent(environ, "subscript")) and not get_parent(item, "delete_statement"):
        assignment = get_parent(item, "assignment")
        kind = "env-set" if get_field(assignment, "left") == item else "env-read"
        collector.add_env_variable(kind, get_field(item, "subscript"))
    elif comparison := get_parent(environ, "comparison_operator"):
        if environ.prev_sibling and environ.prev_sibling.type in ("in", "not in"):
            collector.add_env_variable("env-read", get_children(comparison)[0])
    elif call := calls.get_call(get_parent(environ, "attribute")):
        _, method = calls.split_callee(collector, call)
        for kind in KINDS_BY_METHOD.get(method, ()):
            collector.add_env_variable(kind, get_argument(call, 0, "key"))
        for argument in get_arguments(call) if method == "update" else ():
            if argument.type == "keyword_argument":
                collector.add_fact("env-set", collector.get_field_text(argument, "name"), argument)
            for pair in get_children(argument) if argument.type == "dictionary" else ():
                collector.add_env_variable("env-set", get_field(pair, "key"))


def _collect_reader_calls(collector: FactCollector, *classes: str, function: str = "") -> None:
    """Collect calls like `env("A")` and `env.int("A")` on `function` or instances of `classes`."""
    constructions = calls.find_calls(collector, *classes)
    for name in {function, *(calls.get_assigned_name(collector, call) for call in constructions)}:
        for node in collector.find_names(name):
            call = calls.get_call(node) or calls.get_call(get_parent(node, "attribute"))
            if call and calls.expand_attribute(node) == node:
                _, method = calls.split_callee(collector, call)
                key = get_argument(call, 0, "var", "key", "name")
                if method not in NON_READING_METHODS and collector.evaluate_string(key).isupper():
                    collector.add_env_variable("env-read", key)


def _collect_settings_fields(collector: FactCollector) -> None:
    """Collect the variable that each field of a pydantic settings class is read from."""
    for base in collector.find_names("BaseSettings"):
        bases = get_parent(calls.expand_attribute(base), "argument_list")
        if not (body := get_field(get_parent(bases, "class_definition"), "body")):
            continue
        prefixes = (
            collector.evaluate_string(node.parent.children[-1])
            for node in collector.find_names("env_prefix")
            if node.parent and body.start_byte <= node.start_byte < body.end_byte
        )
        prefix = next(prefixes, "")
        for field in get_children(body):
            name = collector.get_field_text(field, "left")
            annotation = collector.get_field_text(field, "type")
            if not annotation or "ClassVar" in annotation or name.startswith(("_", "model_config")):
                continue
            default = get_field(field, "right")
            if alias := get_argument(default, None, "validation_alias", "alias", "env"):
                for choice in get_arguments(alias) or [alias]:
                    collector.add_env_variable("env-read", choice)
            else:
                collector.add_fact("env-read", (prefix + name).upper(), field)
