"""Generating a plugin package from the files in `templates/`."""

import re
from pathlib import Path
from string import Template

from orven_core.api.hookspecs import API_VERSION
from orven_core.plugins.catalog import PLUGIN_CONTRACTS, PluginKind

TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"


def write_plugin_package(directory: Path, name: str, kind: PluginKind) -> list[str]:
    """Write the plugin `name` into `directory`, and return the relative paths of its files."""
    module = directory.name.replace("-", "_")
    group = PLUGIN_CONTRACTS[kind].group
    variables = {"name": name, "module": module, "kind": kind, "api": API_VERSION, "group": group}
    paths = []
    for source_directory in (TEMPLATE_DIRECTORY / "common", TEMPLATE_DIRECTORY / kind):
        for template in sorted(source_directory.rglob("*.tmpl")):
            template_path = template.relative_to(source_directory).with_suffix("").as_posix()
            paths.append(path := re.sub("^package/", f"{module}/", template_path))
            text = Template(template.read_text("utf-8")).substitute(variables)
            (directory / path).parent.mkdir(parents=True, exist_ok=True)
            (directory / path).write_text(text, "utf-8", newline="\n")
    return paths
