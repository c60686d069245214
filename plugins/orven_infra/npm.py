"""package.json: the commands that a package installs, and its scripts."""

import json
import re

from orven_infra.keywords import iter_command_keywords
from orven_infra.resource_builder import ResourceBuilder
from orven_infra.targets import iter_command_targets, iter_script_paths, make_target
from orven_infra.yaml_tree import YamlNode, add_resource

ASSIGNMENTS_PATTERN = re.compile(r"(?:^|&&|;|\bcross-env|\benv|\bexport|\bset)\s*((?:\w+=\S*\s*)+)")


def is_malformed(document: YamlNode, matches_file_name: bool) -> bool:
    return bool(document.items or document["scripts"].items or document["scripts"].text)


def read_documents(builder: ResourceBuilder, documents: list[YamlNode]) -> None:
    try:
        json.loads(builder.source.decode("utf-8-sig", "replace"))
    except ValueError:  # YAML accepts text that npm rejects, such as keys in typographic quotes.
        builder.is_malformed = True
    for package in documents:
        package_name, bin_node = package["name"].text.rpartition("/")[2], package["bin"]
        # If `bin` is a single path, the command has the name of the package.
        commands = {package_name: bin_node} if package_name and bin_node.text else bin_node.fields
        for name, node in commands.items():
            target = make_target(iter_script_paths(node.text))
            command = add_resource(builder, f"bin.{name}", node, f"command {name}: {node.text}")
            command.add_entry_point("script", name, node.start, target)
        for name, node in package["scripts"].fields.items():
            _add_script(builder, name, node)


def _add_script(builder: ResourceBuilder, name: str, node: YamlNode) -> None:
    script = add_resource(builder, f"scripts.{name}", node, f"npm run {name}")
    command = node.text
    script.keywords += iter_command_keywords(command)
    for target in iter_command_targets(command):
        script.add_link(target, node.start)
    if name == "start":
        script.add_fact("script", "npm start", node.start, next(iter_command_targets(command), ""))
    unquoted_text = re.sub(r"""'[^']*'|"[^"]*\"""", "", command)
    for assignment in " ".join(ASSIGNMENTS_PATTERN.findall(unquoted_text)).split():
        script.add_variable("env-set", assignment.partition("=")[0], node.start)
