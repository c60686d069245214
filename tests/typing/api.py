"""Every public name in a typical use. CI checks this file with `mypy --strict`; nothing runs it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, assert_type

import orven_core as orven

orven.require_api(orven.API_VERSION)


# The library


def query_code(path: str | Path) -> None:
    with orven.Workspace.find(path) as workspace:
        symbol = assert_type(workspace.search_symbols("refund", limit=1)[0], orven.Symbol)
        callers = assert_type(workspace.find_callers(symbol), orven.QueryResult[orven.EdgeEnd])
        assert_type(callers.incomplete[0], orven.UnreadFile)
        assert_type(orven.Selector.parse(workspace.find_callees("refund")[0].selector).path, str)
        assert_type(workspace.show(symbol.selector), orven.Body)
        assert_type(workspace.repository, orven.Repository)
        assert_type(workspace.records("todo.item"), list[orven.Record])


def propose_claim(workspace: orven.Workspace) -> orven.StaleCause | None:
    try:
        claim = assert_type(workspace.propose("invariant", "It holds.", ["refund"]), orven.Claim)
    except (orven.AmbiguousError, orven.NotFoundError, orven.InvalidArgumentError) as error:
        raise orven.OrvenError("bad-subject", error.message, error.hint) from error
    except (orven.CredentialError, orven.ReadOnlyError):
        return None
    assert_type(claim.subjects[0], orven.SubjectLocation)
    return claim.stale_cause if claim.status == orven.ClaimStatus.STALE else None


def record_run(workspace: orven.Workspace, report: Path) -> Sequence[orven.Transition]:
    run = assert_type(workspace.begin_test_run(), orven.TestRun)
    plan = assert_type(workspace.plan_tests(run.test_names), orven.TestPlan)
    assert_type(plan.runner_commands[0], orven.TestCommand)
    assert_type({orven.NO_RECORD_VARIABLE: "1"}, dict[str, str])
    return assert_type(run.record([report], source="CI"), orven.RecordedEvidence).transitions


# Checkers, commands and eviction policies


class SampleChecker(orven.Checker):
    name = "sample"
    pure = True

    def check(self, claim: orven.ClaimView, argument: str) -> orven.Finding:
        subject = assert_type(claim.subjects[0], orven.SubjectView)
        assert_type(claim.find_callers(subject)[0], orven.EdgeEnd)
        assert_type(claim.find_entrypoints()[0], orven.Entrypoint)
        assert_type(claim.read_file(claim.list_files("*.toml")[0]), str | None)
        assert_type(claim.imports(subject), Sequence[orven.ImportView] | None)
        assert_type(claim.test(argument), orven.TestStanding)
        if orven.is_group(argument) and not orven.covers_path(argument, subject.path):
            return orven.Finding("fails", "it moved", orven.Trigger.CODE_CHANGED)
        affirmation = assert_type(claim.affirmations()[0], orven.Affirmation)
        return orven.Finding("holds", until=affirmation.at + orven.seconds_in("30d"))


@dataclass
class SearchArguments:
    query: str


def search_selectors(workspace: orven.Workspace, arguments: SearchArguments) -> Mapping[str, Any]:
    return {"selectors": workspace.search(arguments.query)}


@orven.hookimpl
def orven_commands() -> list[orven.Command]:
    return [orven.Command("theory find", SearchArguments, search_selectors, str)]


class LargestFirstPolicy(orven.EvictionPolicy):
    name = "largest-first"

    def order(self, frames: Sequence[orven.Frame]) -> Iterable[orven.Frame]:
        return sorted(frames, key=lambda frame: -frame.tokens)


# Languages and frameworks


class SampleLanguage(orven.Language):
    name = "sample"
    files = ("*.sample",)
    scoping = orven.Scoping(instance=["self"])
    naming = orven.Naming(special_names="main")
    stub_template = orven.StubTemplate(early_exit="return")

    def parse(self, path: str, source: bytes) -> orven.Parse:
        links = orven.Links(
            references=[orven.Reference("call", "cart.total", 0, 1)],
            imports=[orven.Import("cart", "", "cart", 0, 1)],
            bindings=[orven.Binding("order", "Order()", 0)],
            facts=[orven.Fact("main", "main", "", 0, 1)],
            scopes=[orven.Scope(0, len(source))],
        )
        return orven.Parse([orven.Definition("main", "function", 0, len(source), 1, 1)], links)

    def tokens(
        self, path: str, source: bytes, definitions: Sequence[orven.Definition]
    ) -> list[list[str]]:
        words = orven.source_text(orven.blank(source[:4]) + source[4:]).split()
        return [[str(token) for token in orven.nested("body", words)] for _ in definitions]

    def find_context_spans(self, path: str, source: bytes) -> Sequence[orven.ContextSpan]:
        return [orven.ContextSpan("directive", 0, 4)]

    def resolve_import(self, module: str, importer: str, files: orven.Files) -> Sequence[str]:
        return [module] if module in files.paths() else files.declaring(module)


@orven.hookimpl
def orven_languages() -> list[orven.Language]:
    return [SampleLanguage(), orven.TreeSitterLanguage(Path(__file__).parent)]


class SampleFramework(orven.Framework):
    name = "sample"
    languages = ("python",)
    markers = ("sample",)

    def collect_facts(self, collector: orven.FactCollector) -> None:
        for node in collector.find_names("route"):
            call = orven.get_parent(node, "call")
            method = collector.get_text(orven.get_argument(call, 0, "method"))
            if method in orven.HTTP_METHODS and orven.get_children(
                orven.get_field(call, "function")
            ):
                collector.add_route(
                    method, collector.evaluate_string(orven.get_arguments(call)[1]), node
                )


@orven.hookimpl
def orven_frameworks() -> list[orven.Framework]:
    return [SampleFramework(), orven.TreeSitterFramework(Path(__file__).parent)]


def inspect_syntax(syntax: orven.Syntax, token: orven.MarkedToken) -> None:
    assert_type(syntax.matches["definitions"][0], orven.Match)
    assert_type(syntax.errors[0], orven.Span)
    assert_type(token.role, orven.TokenRole)
    assert_type(orven.DependencyRules(lock_files=["sample.lock"]).lock_files, Sequence[str])


# Test runners and their reports


class SampleRunner(orven.TestRunner):
    name = "sample"

    def recognises(self, path: str, read: orven.FileReader) -> bool:
        return read(path) is not None

    def list_tests(
        self, file: orven.TestSource, read: orven.FileReader
    ) -> Iterable[orven.DeclaredTest]:
        return [orven.DeclaredTest(file.path, (part.name,)) for part in file.definitions]

    def list_invocations(
        self, selections: Sequence[orven.Selection], read: orven.FileReader
    ) -> Iterable[orven.Invocation]:
        return [orven.Invocation(["sample", item.tests[0].path]) for item in selections]

    def inspect_body(self, test: orven.DeclaredTest, file: orven.TestSource) -> orven.TestBody:
        return orven.TestBody(is_empty=test.body is None)


class SampleIngester(orven.Ingester):
    name = "sample"

    def recognises(self, head: bytes) -> bool:
        return head.startswith(b"sample")

    def read(self, report: BinaryIO) -> Iterator[orven.TestResult | orven.RunInfo]:
        outcome: orven.Outcome = "pass" if report.read() else "skip"
        function: orven.SourceLine = "cart.sample", 1
        trace = orven.TestTrace(orven.Execution(functions=[function]))
        rewrite: orven.Rewrite = "cart.sample", (1, 2), (3, 4)
        yield orven.RunInfo(duration=0.5, rewrites=[rewrite])
        yield orven.TestResult("test_total", outcome, trace=trace)


class SampleCoverageIngester(orven.CoverageIngester):
    name = "sample-coverage"

    def recognises(self, head: bytes) -> bool:
        return head.startswith(b"covered")

    def read_coverage(self, report: BinaryIO) -> Iterator[orven.FileCoverage]:
        functions = [orven.FunctionEntry("main", 1, is_entered=True)]
        yield orven.FileCoverage("a.sample", [orven.LineRange(1, 2, is_executed=True)], functions)


def prepare_run(ingester: orven.Ingester, root: Path, counts: orven.OverflowDict[int]) -> None:
    assert_type(ingester.instrument(root, [], [], root), orven.Instrumentation | None)
    assert_type(counts["test_total"], int)


# Clients


class SampleClient(orven.Client):
    name = "sample"

    def edits(self, programs: orven.Programs) -> Sequence[orven.Edit]:
        return [
            orven.standard_server(programs.server),
            orven.JsonServer("sample.json", "servers", {"command": programs.server}),
            orven.TomlServer("sample.toml", "servers", {"command": programs.server}),
            orven.JsonHooks("hooks.json", {"start": {"command": f"{programs.cli} hook start"}}),
            orven.Block("AGENTS.md", "Use Orven."),
            orven.OwnFile("rules/orven.md", "Use Orven."),
        ]

    def read_hook(self, event: str, payload: Mapping[str, Any]) -> orven.HookEvent | None:
        moment: orven.Moment = "edit" if event == "write" else "read"
        return orven.HookEvent(moment, payload["session"], [orven.Touch(payload["path"])])
