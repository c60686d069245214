"""CloudFormation and SAM templates. A resource is named by its logical id."""

import posixpath
import re

from orven_infra.resource_builder import Resource, ResourceBuilder
from orven_infra.targets import make_handler_target
from orven_infra.yaml_tree import EMPTY_NODE, YamlNode, add_resource

SECTIONS = ("Resources", "Parameters", "Conditions", "Mappings", "Outputs", "Globals")
# For each intrinsic function or attribute, the sections that define the names it refers to.
REFERENCED_SECTIONS = {
    **dict.fromkeys(("Ref", "GetAtt", "DependsOn", "Sub"), ("Resources", "Parameters")),
    **dict.fromkeys(("Condition", "If"), ("Conditions",)),
    "FindInMap": ("Mappings",),
}
SUBSTITUTION_PATTERN = re.compile(r"\$\{(\w+)[.}]")
FUNCTION_TYPES = ("AWS::Serverless::Function", "AWS::Lambda::Function")
ENV_LIST_KEYS = ("Environment", "EnvironmentVariables", "RuntimeEnvironmentVariables", "Secrets")


def matches_document(document: YamlNode) -> bool:
    nodes = document["Resources"].iter_nodes()
    return any(key == "Type" and "::" in node.text for key, node in nodes)


def is_malformed(document: YamlNode, matches_file_name: bool) -> bool:
    """Return whether `document` is a template that has a misplaced resource, or no typed one."""
    if not (document["Resources"] or document["AWSTemplateFormatVersion"]):
        return False
    if not matches_document(document):
        keys = (key for key, _ in document.iter_nodes())
        return any(key in ("AWSTemplateFormatVersion", "Properties", "Type") for key in keys)
    nodes = (node for key, node in document.fields.items() if key not in (*SECTIONS, "Metadata"))
    return bool(document["Resources"]["Type"].text or document["Type"].text) or any(
        "::" in child["Type"].text for node in nodes for child in (node, *node.fields.values())
    )


def read_documents(builder: ResourceBuilder, documents: list[YamlNode]) -> None:
    for template in documents:
        for section in SECTIONS:
            for key, node in template[section].fields.items():
                _add_entry(builder, _get_symbol_name(section, key), node, template)


def link_references(resource: Resource, node: YamlNode, template: YamlNode) -> None:
    """Link `resource` to each entry of `template` that `node` refers to.

    An intrinsic function may be in its long form (`Fn::Sub`) or its short form (`!Sub`).
    """
    for key, value in node.iter_nodes():
        function = value.tag.removeprefix("!") or key.removeprefix("Fn::")
        if not (sections := REFERENCED_SECTIONS.get(function)):
            continue
        argument = value.items[0].text if value.items else value.text
        logical_id = argument.partition(".")[0] if "Resources" in sections else argument
        for name in SUBSTITUTION_PATTERN.findall(argument) if function == "Sub" else [logical_id]:
            if section := next((item for item in sections if name in template[item].fields), ""):
                resource.add_link(f"#{_get_symbol_name(section, name)}", value.start)


def _get_symbol_name(section: str, key: str) -> str:
    return key if section == "Resources" else f"{section}.{key}"


def _add_entry(builder: ResourceBuilder, name: str, node: YamlNode, template: YamlNode) -> None:
    type_name, properties = node["Type"].text, node["Properties"]
    resource = add_resource(builder, name, node, f"{name}: {type_name}" if type_name else name)
    link_references(resource, node, template)
    _add_environment(resource, properties)
    if type_name in FUNCTION_TYPES:
        defaults = template["Globals"]["Function"] if "Serverless" in type_name else EMPTY_NODE
        _add_function_facts(resource, node, defaults)
    for key in ("TemplateURL", "Location", "DefinitionUri"):
        if re.fullmatch(r"[\w./-]+", path := properties[key].text):
            resource.add_link(f"{path}#", properties[key].start)


def _add_environment(resource: Resource, properties: YamlNode) -> None:
    for name, value in properties["Environment"]["Variables"].fields.items():
        resource.add_variable("env-set", name, value.start)
    for key, item in properties.iter_nodes():
        if key in ENV_LIST_KEYS:
            resource.add_variable("env-set", item["Name"].text, item.start)


def _add_function_facts(resource: Resource, node: YamlNode, defaults: YamlNode) -> None:
    """Add a function's handler, Dockerfile and routes. `defaults` is SAM's `Globals.Function`."""
    properties, metadata = node["Properties"], node["Metadata"]
    if defaults:
        resource.add_link("#Globals.Function", node.start)
        _add_environment(resource, defaults)
    handler = properties["Handler"] or defaults["Handler"]
    code_uri = properties["CodeUri"] or properties["Code"] or defaults["CodeUri"]
    inline_code = properties["InlineCode"] or code_uri["ZipFile"]
    target = "" if inline_code else make_handler_target(handler.text, code_uri.text)
    resource.add_entry_point("handler", resource.name, (handler or node).start, target)
    if (context := metadata["DockerContext"]) or metadata["Dockerfile"]:
        dockerfile = metadata["Dockerfile"].text or "Dockerfile"
        resource.add_link(posixpath.join(context.text, dockerfile) + "#", metadata.start)
    for event in properties["Events"].fields.values():
        if event["Type"].text in ("Api", "HttpApi"):
            method = event["Properties"]["Method"].text.upper() or "ANY"
            path = event["Properties"]["Path"].text or "/*"
            resource.add_fact("route", f"{method} {path}", event.start, target)
