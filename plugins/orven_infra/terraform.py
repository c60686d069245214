"""Terraform and OpenTofu. A block is named by the address that other blocks refer to it by."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from orven_infra import hcl
from orven_infra.keywords import DESCRIPTIVE_KEY_PATTERN, FREE_FORM_KEY_PATTERN
from orven_infra.resource_builder import Resource, ResourceBuilder
from orven_infra.targets import make_google_function_target, make_handler_target

ADDRESS_PREFIXES = {"resource": [], "variable": ["var"]}
ADDRESS_LENGTHS = {"data": 3, "ephemeral": 3, "var": 2, "local": 2, "module": 2}
ENVIRONMENT_KEYS = {
    *("env", "env_vars", "environment", "environment_variable", "environment_variables"),
    *("app_settings", "runtime_environment_variables", "secrets"),
}
ASSIGNMENT_PATTERN = re.compile(r'"([A-Z_][A-Z\d_]*)=[^="]')
VARIABLE_NODE_TYPES = ("object", "block", *hcl.STRING_TYPES)


def read_blocks(builder: ResourceBuilder) -> None:
    """Add a resource to `builder` for each top-level block and each local value."""
    root = hcl.GRAMMAR.tree(builder.source).root_node
    if root.has_error:
        nodes = hcl.iter_nodes(root, lambda node: not node.has_error)
        error_offsets = [node.start_byte for node in nodes if node.is_error or node.is_missing]
        builder.error_offsets = error_offsets or [0]
    builder.file_tokenizer = partial(hcl.iter_tokens, root)
    declarations = list(_iter_declarations(root))
    nodes_by_address = {address: node for address, node, _ in declarations}
    for address, node, name_node in declarations:
        header = map(hcl.get_text, hcl.get_header(node)) if node.type == "block" else [address]
        tokenizer = partial(hcl.iter_tokens, node, exclude=name_node)
        resource = builder.add(address, node.start_byte, node.end_byte, " ".join(header), tokenizer)
        resource.keywords += _iter_keywords(node)
        for name, offset in _iter_references(node):
            resource.add_link(f"*.tf|*.tofu#{name}", offset)
        for entry in hcl.iter_nodes(node):
            if entry.type in hcl.ENTRY_TYPES and entry != node:
                for name, offset in _iter_variables(entry, nodes_by_address):
                    resource.add_variable("env-set", name, offset)
        _link_code(resource, node, nodes_by_address)


def _iter_declarations(root: Node) -> Iterator[tuple[str, Node, Node | None]]:
    """Yield the address, node and name node of each top-level block and each local value."""
    for block in hcl.iter_nodes(root, lambda node: node.type == "block"):
        if block.type != "block":
            continue
        header = hcl.get_header(block)
        kind, *labels = (hcl.get_text(node).strip('"') for node in header)
        if kind == "locals":
            for key, entry in hcl.iter_entries(block):
                yield f"local.{key}", entry, entry.children[0]
        else:
            name_node = header[-1] if labels and kind != "provider" else None
            yield ".".join([*ADDRESS_PREFIXES.get(kind, [kind]), *labels]) or kind, block, name_node


def _iter_keywords(block: Node) -> Iterator[str]:
    """Yield the keys, references and descriptive values in `block`."""
    yield from (hcl.get_text(node) for node in hcl.iter_nodes(block) if node.type == "identifier")
    for node in hcl.iter_nodes(block, _is_free_form):
        if node.type == "attribute" and DESCRIPTIVE_KEY_PATTERN.fullmatch(key := hcl.get_key(node)):
            # A type expression may contain default values, so only a quoted type is indexed.
            yield hcl.get_string(hcl.get_value(node)) if key == "type" else hcl.get_text(node)


def _is_free_form(node: Node) -> bool:
    return node.type in hcl.ENTRY_TYPES and bool(FREE_FORM_KEY_PATTERN.fullmatch(hcl.get_key(node)))


def _iter_references(root: Node) -> Iterator[tuple[str, int]]:
    """Yield the address and the offset of each reference in `root`, such as `var.region`."""
    for node in hcl.iter_nodes(root):
        if node.type == "variable_expr":
            names, sibling = [hcl.get_text(node)], node.next_named_sibling
            while sibling and sibling.type == "get_attr":
                names.append(hcl.get_text(sibling).lstrip(". "))
                sibling = sibling.next_named_sibling
            # A resource type has the form `provider_type`, unlike the built-ins `each` and `path`.
            length = ADDRESS_LENGTHS.get(names[0], 2 if "_" in names[0] else 0)
            if 0 < length <= len(names):
                yield ".".join(names[:length]), node.start_byte


def _iter_variables(entry: Node, nodes_by_address: dict[str, Node]) -> Iterator[tuple[str, int]]:
    """Yield the name and the offset of each environment variable that `entry` sets.

    A variable is a key of a map, a `name` field or a `NAME=value` string, in `entry` or in a local
    value that it refers to.
    """
    if (key := hcl.get_key(entry)) not in ENVIRONMENT_KEYS:
        return
    variables = hcl.find_value(entry, "variables")
    value = variables or hcl.get_value(entry)
    # `env` and `environment` can also describe a deployment stage, whose keys are in lower case.
    allows_lower_case = variables or "_" in key
    addresses = [address for address, _ in _iter_references(value) if address.startswith("local.")]
    for root in (value, *filter(None, map(nodes_by_address.get, addresses))):
        for node in hcl.iter_nodes(root, lambda node: node.type in VARIABLE_NODE_TYPES):
            fields = dict(hcl.iter_entries(node))
            if node.type in hcl.STRING_TYPES:
                if assignment := ASSIGNMENT_PATTERN.match(hcl.get_text(node)):
                    yield assignment[1], node.start_byte
            elif "name" in fields and any(name.startswith(("value", "secret")) for name in fields):
                yield hcl.get_string(hcl.get_value(fields["name"])), node.start_byte
            elif node.type == "object":
                names = (name for name in fields if allows_lower_case or name.isupper())
                yield from ((name, fields[name].start_byte) for name in names)


def _link_code(resource: Resource, block: Node, nodes_by_address: dict[str, Node]) -> None:
    """Link a module to its local source, and a serverless function to its handler."""
    source = hcl.find_value(block, "source")
    if source and resource.name.startswith("module.") and hcl.get_string(source).startswith("."):
        resource.add_link(posixpath.join(hcl.get_string(source), "*.tf#"), source.start_byte)
    if not resource.name.startswith(("module.", "aws_lambda_function.", "google_cloudfunctions")):
        return
    nodes = filter(None, (nodes_by_address.get(address) for address, _ in _iter_references(block)))
    archives = [node for node in nodes if b"archive_file" in (node.text or b"").partition(b"{")[0]]
    directory = next(filter(None, map(_find_source_directory, [block, *archives])), "")
    if handler := hcl.find_value(block, "handler"):
        target = make_handler_target(hcl.get_string(handler), directory)
        resource.add_entry_point("handler", resource.name, handler.start_byte, target)
    elif handler := hcl.find_value(hcl.find_value(block, "build_config") or block, "entry_point"):
        target = make_google_function_target(hcl.get_string(handler), directory)
        resource.add_entry_point("handler", resource.name, handler.start_byte, target)


def _find_source_directory(block: Node) -> str:
    for key in ("source_dir", "source_file", "source_path"):
        if path := re.sub(r"^\$\{path\.\w+\}", ".", hcl.get_string(hcl.find_value(block, key))):
            return posixpath.dirname(path) if posixpath.splitext(path)[1] else path
    return ""
