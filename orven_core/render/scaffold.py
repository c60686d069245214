"""The result of `plugins new` as text."""

from string import Template

from orven_core.install.scaffold import TEMPLATE_DIRECTORY
from orven_core.operations.scaffold import PluginPackage


def format_plugin_package(package: PluginPackage) -> str:
    # The commands depend on the test runner that the templates use, so they are a template too.
    text = (TEMPLATE_DIRECTORY / "next_steps.txt.tmpl").read_text("utf-8")
    return Template(text.rstrip()).substitute(path=package.path)
