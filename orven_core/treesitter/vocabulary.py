"""The captures, predicates and settings keys that the extractors read."""

from collections.abc import Mapping
from typing import TypeAlias

from orven_core.api.languages import Naming, StubTemplate
from orven_core.api.links import FACT_KINDS, Scoping

Keys: TypeAlias = Mapping[str, "Keys | None"]
"""The keys of a table, each with the keys of its value, or None if those are not restricted."""


def _split_names(names: str) -> list[str]:
    return names.split()


def _create_keys(names: str, **tables: Keys) -> Keys:
    return {**dict.fromkeys(names.split()), **tables}


FACT_CAPTURES = [*(f"fact.{kind}" for kind in FACT_KINDS), "target"]
LANGUAGE_CAPTURES = {
    "definitions": _split_names(
        """definition.* name owner body doc attached opaque field field.name field.assigned
        test test.group test.title test.keyword test.body"""
    ),
    "references": _split_names(
        """call base use receiver import.module import.name import.alias import.default import.all
        deferred export binding binding.again binding.outer field returns default type value member
        scope scope.detached"""
    ),
    "facts": FACT_CAPTURES,
    "semantics": _split_names(
        """scope function class body binding binding.function binding.implicit pattern initializer
        member key reference pinned nonlocal dynamic annotation annotation.variable annotated module
        condition extent label attribute constant name owner change target method initialization
        comment"""
    ),
    "fingerprint": _split_names(
        """ignore unwrap inline keep as.* text lower words string join sorted spaced bare
        self.function self.method self.owner self.shadow"""
    ),
}
"""By the name of the query file. `*` stands for any name."""
FRAMEWORK_CAPTURES = [
    *FACT_CAPTURES,
    *_split_names("route route.group path method owner call base use receiver"),
]
FRAMEWORK_PROPERTIES = _split_names("method path name target owner receiver")
PREDICATES = _split_names(
    """eq? not-eq? any-eq? any-not-eq? match? not-match? any-match? any-not-match?
    any-of? not-any-of?"""
)
LANGUAGE_KEYS = _create_keys(
    "name files grammar inherits class masks unreadable scripts",
    definitions=_create_keys(
        """wrappers attached trailing unwrap docstrings field_docstrings doc_markup unscoped
        never_local"""
    ),
    references=_create_keys(
        "members calls through literals ignored type_wrappers type_unions type_noise module_alias"
    ),
    imports=_create_keys(
        "separator paths exclude anywhere declaration", manifest=_create_keys("file name")
    ),
    semantics=_create_keys(
        "identifiers hoisted mutators", directives=_create_keys("pattern before scope role")
    ),
    scoping=dict.fromkeys(Scoping._fields),
    naming=dict.fromkeys(Naming._fields),
    stub=dict.fromkeys(StubTemplate._fields),
)
FRAMEWORK_KEYS = _create_keys("name languages markers files")
