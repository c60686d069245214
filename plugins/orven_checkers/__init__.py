"""The built-in checkers."""

from orven_checkers import callers, code, evidence, patterns
from orven_core import Checker, hookimpl


@hookimpl
def orven_checkers() -> list[Checker]:
    return [
        code.UnchangedChecker(),
        evidence.TestChecker(),
        evidence.AttestedChecker(),
        code.SignatureChecker(),
        code.ExistsChecker(),
        code.DependenciesChecker(),
        patterns.ContainsChecker(),
        patterns.LacksChecker(),
        patterns.NoImportChecker(),
        callers.OnlyCalledFromChecker(),
    ]
