"""The built-in frameworks for Python."""

from orven_core import Framework, hookimpl
from orven_frameworks.python.django import Django
from orven_frameworks.python.environment import PythonEnvironment
from orven_frameworks.python.routers import FlaskAndFastApi
from orven_frameworks.python.triggers import CloudTriggers


@hookimpl
def orven_frameworks() -> list[Framework]:
    return [Django(), FlaskAndFastApi(), CloudTriggers(), PythonEnvironment()]
