"""The built-in test runners."""

from orven_core import TestRunner, hookimpl
from orven_runners.compiled import Cargo, Dotnet, Go, Gradle, Maven
from orven_runners.javascript import Jest, Mocha, NodeTest, OtherJavaScript, Vitest
from orven_runners.phpunit import PhpUnit
from orven_runners.pytest import Pytest
from orven_runners.rspec import RSpec


@hookimpl
def orven_runners() -> list[TestRunner]:
    javascript_runners = [Vitest(), Jest(), Mocha(), NodeTest(), OtherJavaScript()]
    compiled_runners = [Go(), Maven(), Gradle(), Cargo(), Dotnet()]
    return [Pytest(), *javascript_runners, *compiled_runners, PhpUnit(), RSpec()]
