"""The built-in frameworks for JavaScript and TypeScript."""

from orven_core import Framework, hookimpl
from orven_frameworks.javascript.environment import JavaScriptEnvironment
from orven_frameworks.javascript.exports import LambdaHandlers, NextJs
from orven_frameworks.javascript.express import Express
from orven_frameworks.javascript.nest import NestJs


@hookimpl
def orven_frameworks() -> list[Framework]:
    return [Express(), NestJs(), NextJs(), LambdaHandlers(), JavaScriptEnvironment()]
