"""Orven's public API: all that a plugin needs is imported from here.

Each name is loaded on first use, so that a command imports only the modules that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from orven_core.api.version import __version__ as __version__

if TYPE_CHECKING:
    from orven_core.api.checkers import (
        Affirmation,
        Checker,
        ClaimView,
        Finding,
        ImportView,
        SubjectView,
        TestStanding,
        seconds_in,
    )
    from orven_core.api.claims import (
        Claim,
        ClaimStatus,
        RecordedEvidence,
        StaleCause,
        SubjectLocation,
        Transition,
        Trigger,
    )
    from orven_core.api.clients import Client, Edit, HookEvent, Moment, Programs, Touch
    from orven_core.api.commands import Command
    from orven_core.api.coverage import CoverageIngester, FileCoverage, FunctionEntry, LineRange
    from orven_core.api.dependencies import DependencyRules
    from orven_core.api.errors import (
        AmbiguousError,
        CredentialError,
        InvalidArgumentError,
        NotFoundError,
        OrvenError,
        ReadOnlyError,
    )
    from orven_core.api.eviction import EvictionPolicy, Frame
    from orven_core.api.fact_collector import HTTP_METHODS, FactCollector
    from orven_core.api.frameworks import Framework
    from orven_core.api.hookspecs import API_VERSION, hookimpl, require_api
    from orven_core.api.languages import Definition, Files, Language, Naming, Parse, StubTemplate
    from orven_core.api.links import Binding, Fact, Import, Links, Reference, Scope, Scoping
    from orven_core.api.nodes import (
        get_argument,
        get_arguments,
        get_children,
        get_field,
        get_parent,
    )
    from orven_core.api.overflow import OverflowDict
    from orven_core.api.queries import EdgeEnd, Entrypoint, QueryResult, UnreadFile
    from orven_core.api.reports import NO_RECORD_VARIABLE, Ingester, Outcome, RunInfo, TestResult
    from orven_core.api.repository import Repository
    from orven_core.api.runners import (
        DeclaredTest,
        FileReader,
        Invocation,
        Selection,
        TestBody,
        TestCommand,
        TestPlan,
        TestRunner,
        TestSource,
    )
    from orven_core.api.selector import Selector
    from orven_core.api.semantics import ContextSpan, MarkedToken, TokenRole
    from orven_core.api.symbols import Body, Symbol
    from orven_core.api.traces import Execution, Instrumentation, Rewrite, SourceLine, TestTrace
    from orven_core.api.workspace import Record, TestRun, Workspace
    from orven_core.code.file_groups import covers_path, is_group
    from orven_core.edits.hooks import JsonHooks
    from orven_core.edits.servers import JsonServer, TomlServer, standard_server
    from orven_core.edits.text import Block, OwnFile
    from orven_core.treesitter import (
        Syntax,
        TreeSitterFramework,
        TreeSitterLanguage,
        blank,
        nested,
        source_text,
    )
    from orven_core.treesitter.syntax import Match, Span

__all__ = [
    "API_VERSION",
    "HTTP_METHODS",
    "NO_RECORD_VARIABLE",
    "Affirmation",
    "AmbiguousError",
    "Binding",
    "Block",
    "Body",
    "Checker",
    "Claim",
    "ClaimStatus",
    "ClaimView",
    "Client",
    "Command",
    "ContextSpan",
    "CoverageIngester",
    "CredentialError",
    "DeclaredTest",
    "Definition",
    "DependencyRules",
    "EdgeEnd",
    "Edit",
    "Entrypoint",
    "EvictionPolicy",
    "Execution",
    "Fact",
    "FactCollector",
    "FileCoverage",
    "FileReader",
    "Files",
    "Finding",
    "Frame",
    "Framework",
    "FunctionEntry",
    "HookEvent",
    "Import",
    "ImportView",
    "Ingester",
    "Instrumentation",
    "InvalidArgumentError",
    "Invocation",
    "JsonHooks",
    "JsonServer",
    "Language",
    "LineRange",
    "Links",
    "MarkedToken",
    "Match",
    "Moment",
    "Naming",
    "NotFoundError",
    "OrvenError",
    "Outcome",
    "OverflowDict",
    "OwnFile",
    "Parse",
    "Programs",
    "QueryResult",
    "ReadOnlyError",
    "Record",
    "RecordedEvidence",
    "Reference",
    "Repository",
    "Rewrite",
    "RunInfo",
    "Scope",
    "Scoping",
    "Selection",
    "Selector",
    "SourceLine",
    "Span",
    "StaleCause",
    "StubTemplate",
    "SubjectLocation",
    "SubjectView",
    "Symbol",
    "Syntax",
    "TestBody",
    "TestCommand",
    "TestPlan",
    "TestResult",
    "TestRun",
    "TestRunner",
    "TestSource",
    "TestStanding",
    "TestTrace",
    "TokenRole",
    "TomlServer",
    "Touch",
    "Transition",
    "TreeSitterFramework",
    "TreeSitterLanguage",
    "Trigger",
    "UnreadFile",
    "Workspace",
    "blank",
    "covers_path",
    "get_argument",
    "get_arguments",
    "get_children",
    "get_field",
    "get_parent",
    "hookimpl",
    "is_group",
    "nested",
    "require_api",
    "seconds_in",
    "source_text",
    "standard_server",
]

_EXPORTS_BY_MODULE = {
    "api.checkers": "Affirmation Checker ClaimView Finding ImportView SubjectView "
    "TestStanding seconds_in",
    "api.claims": (
        "Claim ClaimStatus RecordedEvidence StaleCause SubjectLocation Transition Trigger"
    ),
    "api.clients": "Client Edit HookEvent Moment Programs Touch",
    "api.commands": "Command",
    "api.coverage": "CoverageIngester FileCoverage FunctionEntry LineRange",
    "api.dependencies": "DependencyRules",
    "api.errors": "AmbiguousError CredentialError InvalidArgumentError NotFoundError "
    "OrvenError ReadOnlyError",
    "api.eviction": "EvictionPolicy Frame",
    "api.fact_collector": "FactCollector HTTP_METHODS",
    "api.frameworks": "Framework",
    "api.hookspecs": "API_VERSION hookimpl require_api",
    "api.languages": "Definition Files Language Naming Parse StubTemplate",
    "api.links": "Binding Fact Import Links Reference Scope Scoping",
    "api.nodes": "get_argument get_arguments get_children get_field get_parent",
    "api.overflow": "OverflowDict",
    "api.queries": "EdgeEnd Entrypoint QueryResult UnreadFile",
    "api.reports": "Ingester NO_RECORD_VARIABLE Outcome RunInfo TestResult",
    "api.repository": "Repository",
    "api.runners": "DeclaredTest FileReader Invocation Selection TestBody TestCommand TestPlan "
    "TestRunner TestSource",
    "api.selector": "Selector",
    "api.semantics": "ContextSpan MarkedToken TokenRole",
    "api.symbols": "Body Symbol",
    "api.traces": "Execution Instrumentation Rewrite SourceLine TestTrace",
    "api.workspace": "Record TestRun Workspace",
    "code.file_groups": "covers_path is_group",
    "edits.hooks": "JsonHooks",
    "edits.servers": "JsonServer TomlServer standard_server",
    "edits.text": "Block OwnFile",
    "treesitter.syntax": "Match Span",
    "treesitter": "Syntax TreeSitterFramework TreeSitterLanguage blank nested source_text",
}
_MODULES = {name: module for module, names in _EXPORTS_BY_MODULE.items() for name in names.split()}

if not TYPE_CHECKING:  # A type checker would accept any name from a module with `__getattr__`.

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
