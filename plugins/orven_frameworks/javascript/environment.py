"""The environment variables that JavaScript and TypeScript code reads and sets."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from orven_core import FactCollector, Framework, get_argument, get_children, get_field, get_parent
from orven_frameworks.javascript.calls import LANGUAGES

if TYPE_CHECKING:
    from tree_sitter import Node

ENV_OWNERS = ("process", "import.meta", "Bun", "Deno", "globalThis.process", "global.process")
WRAPPER_TYPES = ("parenthesized_expression", "as_expression", "non_null_expression")
ENV_IMPORT_PATTERN = re.compile(
    rb"""\{[^{}]*\benv\b(?:(?:\s+as|\s*:)\s*(\w+))?[^{}]*\}\s*"""
    rb"""(?:from\s*["'](?:node:)?process["']|=\s*(?:process\b(?!\.)|require\(["'](?:node:)?process))"""
)
VALIDATOR_PATTERN = re.compile(r"(?s).*\b(?:validate\w*|(?:safeP|p)arse|cleanEnv|attempt)")
SCHEMA_KEY_PATTERN = re.compile(rb"\b([A-Z][A-Z\d_]*)\s*:\s*\w+\s*[.(]")


class JavaScriptEnvironment(Framework):
    """Accesses through `process.env`, its equivalents and their aliases."""

    name = "javascript-environment"
    languages = LANGUAGES
    markers = (r"env\b",)

    def collect_facts(self, collector: FactCollector) -> None:
        aliases = set()
        for name in collector.find_names("env"):
            member = get_parent(name, "member_expression")
            if member and collector.get_field_text(member, "object") in ENV_OWNERS:
                aliases.add(_collect_env_use(collector, member))
            elif get_parent(name, "import_specifier", "object_pattern", "pair_pattern"):
                match = ENV_IMPORT_PATTERN.search(collector.source)
                aliases.add((match[1] or b"env").decode() if match else "")
        for alias in sorted(aliases):
            for name in collector.find_names(alias):
                if name.type == "identifier":
                    _collect_env_use(collector, name)


def _collect_env_use(collector: FactCollector, env: Node) -> str:
    """Collect the accesses at the expression `env`. Return the alias it is assigned to, or ""."""
    while wrapper := get_parent(env, *WRAPPER_TYPES):
        env = wrapper
    if not (parent := env.parent):
        return ""
    call = parent.parent if parent.type == "arguments" else None
    if get_field(parent, "object") == env:
        _collect_member_access(collector, parent)
    elif VALIDATOR_PATTERN.fullmatch(collector.get_field_text(call, "function")):
        _collect_schema_keys(collector)
    elif collector.get_field_text(parent, "operator") == "in":
        collector.add_env_variable("env-read", get_field(parent, "left"))
    elif env in (get_field(parent, "value"), get_field(parent, "right")):
        target = get_field(parent, "name") or get_field(parent, "left")
        target = target or get_field(parent, "pattern")
        if target and target.type == "identifier":
            return collector.get_text(target)
        for entry in get_children(target) if target and target.type == "object_pattern" else ():
            if entry.type != "rest_pattern":
                key = get_field(entry, "key") or get_field(entry, "left") or entry
                collector.add_fact("env-read", collector.get_text(key).strip("\"'"), entry)
    return ""


def _collect_schema_keys(collector: FactCollector) -> None:
    """Collect the keys of the schema in this file that the whole environment is validated with."""
    for match in SCHEMA_KEY_PATTERN.finditer(collector.source):
        key = collector.root.descendant_for_byte_range(*match.span(1))
        if key and get_parent(key, "pair"):
            collector.add_fact("env-read", collector.get_text(key), key)


def _collect_member_access(collector: FactCollector, member: Node) -> None:
    """Collect the variable in `env.A`, `env["A"]` or `env.get("A")`."""
    name = collector.get_field_text(member, "property")
    call = get_parent(member, "call_expression")
    if get_field(call, "function") == member:
        if name in ("get", "has", "set", "hasOwnProperty"):
            kind = "env-set" if name == "set" else "env-read"
            collector.add_env_variable(kind, get_argument(call, 0))
    elif collector.get_field_text(member.parent, "operator") != "delete":
        assignment = get_parent(member, "assignment_expression", "augmented_assignment_expression")
        kind = "env-set" if get_field(assignment, "left") == member else "env-read"
        if name:
            collector.add_fact(kind, name, member)
        else:
            collector.add_env_variable(kind, get_field(member, "index"))
