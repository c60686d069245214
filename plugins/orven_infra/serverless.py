"""Serverless Framework service files: functions, settings and embedded CloudFormation."""

import re

from orven_infra import cloudformation
from orven_infra.resource_builder import Resource, ResourceBuilder
from orven_infra.targets import make_google_function_target, make_handler_target
from orven_infra.yaml_tree import YamlNode, add_interpolations, add_resource

INTERPOLATION_PATTERN = re.compile(r"\$\{env:(\w+)|, ?env:(\w+)")


def matches_document(document: YamlNode) -> bool:
    return bool(document["service"] and document["provider"] and document["functions"])


def is_malformed(document: YamlNode, matches_file_name: bool) -> bool:
    """Return whether `document` has a function outside `functions`, or lacks its service name."""
    if not (matches_file_name or document["provider"]):
        return False
    if not (matches_file_name or document["service"]):
        return any(node["handler"] for node in document["functions"].fields.values())
    nodes = [node for key, node in document.fields.items() if key not in ("functions", "custom")]
    children = (child for node in nodes for child in node.fields.values())
    return any(node["handler"] for node in (document, *nodes, *children))


def read_documents(builder: ResourceBuilder, documents: list[YamlNode]) -> None:
    for document in documents:
        template = document["resources"]
        cloudformation.read_documents(builder, [template])
        for key in ("provider", "custom"):
            if node := document[key]:
                _add_settings(add_resource(builder, key, node, key), node, template)
        is_google = document["provider"]["name"].text == "google"
        make_target = make_google_function_target if is_google else make_handler_target
        for name, node in document["functions"].fields.items():
            handler = node["handler"]
            signature = f"function {name} {handler.text}"
            function = add_resource(builder, f"functions.{name}", node, signature)
            _add_settings(function, node, template)
            function.add_link("#provider", node.start)
            target = make_target(handler.text, node["module"].text)
            function.add_entry_point("handler", name, (handler or node).start, target)
            for event in node["events"].items:
                if http_event := event["http"] or event["httpApi"]:
                    function.add_fact("route", _format_route(http_event), event.start, target)


def _add_settings(resource: Resource, node: YamlNode, template: YamlNode) -> None:
    """Add the references in `node` to `template`, and the variables that it sets or reads."""
    cloudformation.link_references(resource, node, template)
    for name, value in node["environment"].fields.items():
        resource.add_variable("env-set", name, value.start)
    add_interpolations(resource, node, INTERPOLATION_PATTERN)


def _format_route(http_event: YamlNode) -> str:
    """Return `METHOD /path` for an event that is written as a string or as a mapping."""
    method, _, path = http_event.text.rpartition(" ")
    method, path = http_event["method"].text or method, http_event["path"].text or path
    return f"{method.strip(' *').upper() or 'ANY'} /{path.lstrip('/')}"
