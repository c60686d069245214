"""The built-in tools. Each module of this package lists its own in `TOOLS`."""

import pkgutil
from importlib import import_module

from orven_mcp.tool import Tool


def load_built_in_tools() -> list[Tool]:
    module_names = (f"{__name__}.{module.name}" for module in pkgutil.iter_modules(__path__))
    return [tool for name in module_names for tool in import_module(name).TOOLS]
