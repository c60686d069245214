"""Compose files: services, and the volumes, networks, secrets and configs that they use."""

import posixpath
import re
from collections.abc import Iterator

from orven_infra.resource_builder import Resource, ResourceBuilder
from orven_infra.targets import iter_command_targets, make_target
from orven_infra.yaml_tree import NON_STRING, YamlNode, add_interpolations, add_resource

RESOURCE_SECTIONS = ("volumes", "networks", "secrets", "configs")
TOP_LEVEL_KEYS = {"version", "name", "include", "services", "models", *RESOURCE_SECTIONS}
BASE_FILE_NAMES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
NULL_LITERALS = ("", "~", "null")
# Without braces, only an upper-case name matches: `$word` is more often part of a password.
INTERPOLATION_PATTERN = re.compile(r"\$\$|\$\{(\w+)|\$([A-Z_][A-Z\d_]*)\b")


def matches_document(document: YamlNode) -> bool:
    # Several CI systems have a `services` key too, so reject unknown top-level keys.
    return _has_service(document["services"]) and not _list_unknown_nodes(document)


def is_malformed(document: YamlNode, matches_file_name: bool) -> bool:
    """Return whether `document` is meant for Compose, but has services that cannot be read."""
    services, unknown_nodes = document["services"], _list_unknown_nodes(document)
    has_stray_service = any(_is_service(node) or _has_service(node) for node in unknown_nodes)
    if services and not (services.fields or services.items or services.text):
        return bool(unknown_nodes) and (
            matches_file_name or has_stray_service or _is_service(document)
        )
    if matches_file_name:
        # A CI workflow may be named after Compose.
        if has_stray_service and not document["jobs"]:
            return True
    elif unknown_nodes:
        return _has_service(services) and all(node.text for node in unknown_nodes)
    nodes = services, *services.fields.values()
    return any(node.items or node.text not in NULL_LITERALS for node in nodes)


def _is_service(node: YamlNode) -> bool:
    return bool(node["image"] or node["build"])


def _has_service(mapping: YamlNode) -> bool:
    return any(map(_is_service, mapping.fields.values()))


def _list_unknown_nodes(document: YamlNode) -> list[YamlNode]:
    """Return the values of the top-level keys of `document` that Compose does not define."""
    keys = (key for key in document.fields if not key.startswith("x-"))
    return [document[key] for key in keys if key not in TOP_LEVEL_KEYS]


def read_documents(builder: ResourceBuilder, documents: list[YamlNode]) -> None:
    for document in documents:
        for name, node in document["services"].fields.items():
            suffix = f": {image}" if (image := node["image"].text) else ""
            service = add_resource(builder, name, node, f"service {name}{suffix}")
            _link_dependencies(service, node, document)
            _link_code(service, node)
            _add_environment(service, node)
        for section in RESOURCE_SECTIONS:
            for name, node in document[section].fields.items():
                signature = f"{section.removesuffix('s')} {name}"
                resource = add_resource(builder, f"{section}.{name}", node, signature)
                resource.add_variable("env-read", node["environment"].text, node.start)
                add_interpolations(resource, node, INTERPOLATION_PATTERN)


def _iter_named_entries(node: YamlNode) -> Iterator[tuple[str, YamlNode]]:
    """Yield the name and node of each entry of a mapping or a list.

    A list item is `name:value`, `name=value`, or a mapping in the long syntax with a `source`.
    """
    yield from node.fields.items()
    for item in node.items:
        yield re.split("[:=]", item["source"].text or item.text)[0], item


def _link_dependencies(service: Resource, node: YamlNode, document: YamlNode) -> None:
    for key in ("depends_on", "links", "volumes_from", *RESOURCE_SECTIONS):
        section = key if key in RESOURCE_SECTIONS else "services"
        for name, entry in _iter_named_entries(node[key]):
            if name[:1].isalnum():
                service.add_link(_make_entry_target(document, section, name), entry.start)
    for key in ("network_mode", "pid", "ipc"):
        if node[key].text.startswith("service:"):
            name = node[key].text.removeprefix("service:")
            service.add_link(_make_entry_target(document, "services", name), node[key].start)
    if base := node["extends"]:
        service.add_link(f"{base['file'].text}#{base['service'].text or base.text}", base.start)


def _make_entry_target(document: YamlNode, section: str, name: str) -> str:
    """Return the target of `name` in `document`, or else in the base file that it overrides."""
    paths = () if name in document[section].fields else BASE_FILE_NAMES
    return make_target(paths, name if section == "services" else f"{section}.{name}")


def _link_code(service: Resource, node: YamlNode) -> None:
    """Link `service` to its Dockerfile and to the code it runs, unless its context is remote."""
    build = node["build"]
    context = build["context"].text or build.text
    if "@" in context or "://" in context:
        return
    if build:
        dockerfile = posixpath.join(context, build["dockerfile"].text or "Dockerfile")
        service.add_link(f"{dockerfile}#{build['target'].text}", build.start)
    arguments = [*node["entrypoint"].as_list(), *node["command"].as_list()]
    for target in iter_command_targets(" ".join(item.text for item in arguments), context):
        service.add_link(target, (node["command"] or node["entrypoint"]).start)


def _add_environment(service: Resource, node: YamlNode) -> None:
    for name, entry in _iter_named_entries(node["environment"]):
        # A variable without a value is inherited from the shell that runs Compose.
        is_null = entry.kind == NON_STRING and entry.text in NULL_LITERALS
        is_inherited = is_null if name in node["environment"].fields else entry.text == name
        service.add_variable("env-read" if is_inherited else "env-set", name, entry.start)
    for env_file in node["env_file"].as_list():
        path = env_file["path"].text or env_file.text
        service.add_link(make_target([path, f"{path}.example", f"{path}.sample"]), env_file.start)
    add_interpolations(service, node, INTERPOLATION_PATTERN)
