"""Compare Orven's symbols and call edges with a reference tool, or time graph queries.

    python -m benchmarks.graph definitions python|typescript PROJECT
    python -m benchmarks.graph calls python|typescript PROJECT [--sample N] [--cache FILE]
    python -m benchmarks.graph speed PROJECT SELECTOR

The reference tools are `ast` and Jedi for Python, and the compiler (on NODE_PATH) for TypeScript.
"""

import argparse
import ast
import importlib
import json
import random
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import harness
from benchmarks.harness import JsonObject, measure_cpu_ms, measure_ms, print_row
from orven_core.code.codebase import Codebase
from orven_core.code.graph.adjacent_symbols import find_adjacent_symbols
from orven_core.code.graph.edges import Edge
from orven_core.code.symbol_lookup import resolve_selector
from orven_core.operations.code.graph import find_callers, open_graph
from orven_core.project.project import Project, open_project
from orven_core.render.graph import format_references

SUFFIXES = {"python": (".py",), "typescript": (".ts", ".tsx")}
CONSTRUCTOR_NAMES = ("__init__", "__new__", "constructor")
TYPESCRIPT_SCRIPT = Path(__file__).parent / "reference_parsers/typescript.cjs"


def query_typescript(mode: str, root: Path, paths: Sequence[str]) -> list[JsonObject]:
    command = ["node", str(TYPESCRIPT_SCRIPT), mode, str(root)]
    output = subprocess.check_output(command, input="\n".join(paths), encoding="utf-8")
    return list(map(json.loads, output.splitlines()))


def parse_python_files(root: Path, paths: Sequence[str]) -> Iterator[tuple[str, ast.Module]]:
    for path in paths:
        try:
            yield path, ast.parse((root / path).read_bytes())
        except SyntaxError:
            print(f"ast cannot parse {path}")


def iter_ast_definitions(path: str, parent: ast.AST, prefix: str = "") -> Iterator[JsonObject]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            name = prefix + node.name
            line = min(part.lineno for part in (node, *node.decorator_list))
            yield {"path": path, "name": name, "line": line, "end_line": node.end_lineno}
            yield from iter_ast_definitions(path, node, f"{name}.")
        elif not isinstance(node, ast.expr):
            yield from iter_ast_definitions(path, node, prefix)


def query_jedi(root: Path, paths: Sequence[str], sample_size: int) -> Iterator[JsonObject]:
    """Yield Jedi's result for each call on `sample_size` random lines.

    `declarations` lists where the callee's name is declared. `targets` adds its inferred values.
    """
    jedi = importlib.import_module("jedi")
    # Jedi fails when its parser evicts a module from a full cache.
    vars(importlib.import_module("parso.cache"))["_CACHED_SIZE_TRIGGER"] = len(paths) + 10_000
    offsets: dict[tuple[str, int], list[int]] = defaultdict(list)
    for path, tree in parse_python_files(root, paths):
        for node in ast.walk(tree):
            callees = [node.func] if isinstance(node, ast.Call) else []
            for callee in getattr(node, "decorator_list", callees):
                if isinstance(callee, ast.Name | ast.Attribute):
                    offsets[path, callee.end_lineno or 0].append(callee.end_col_offset or 0)

    def get_location(definition: Any) -> tuple[str, int, str]:
        file = definition.module_path or Path("/")
        path = file.relative_to(root).as_posix() if file.is_relative_to(root) else ""
        return path, definition.line, definition.name

    sample = random.Random(0).sample(sorted(offsets), min(sample_size, len(offsets)))
    for path, line in sorted(sample):
        script = jedi.Script(path=root / path, project=jedi.Project(root))
        line_bytes = (root / path).read_bytes().splitlines()[line - 1]
        for offset in offsets[path, line]:
            column = len(line_bytes[:offset].decode())
            declarations = list(map(get_location, script.goto(line, column, follow_imports=True)))
            targets = declarations + list(map(get_location, script.infer(line, column)))
            yield {"path": path, "line": line, "declarations": declarations, "targets": targets}


def check_definitions(codebase: Codebase, definitions: list[JsonObject]) -> None:
    """Print how many of the reference `definitions` are symbols with the same lines."""
    counts: Counter[str] = Counter()
    for definition in definitions:
        symbol = codebase.get_symbol(f"{definition['path']}#{definition['name']}")
        spans = [(part.line, part.end_line) for part in symbol.parts] if symbol else []
        is_correct = (definition["line"], definition["end_line"]) in spans
        outcome = "correct" if is_correct else "different lines" if symbol else "missing"
        counts[outcome] += 1
        if not is_correct:
            print(outcome, definition, spans)
    print(f"{len(definitions):,} definitions: {dict(counts)}")


def find_selectors(codebase: Codebase, calls: Iterable[JsonObject], key: str) -> set[str]:
    """Return the selectors of the symbols at the locations that `calls` list under `key`."""
    return {
        f"{path}#{part.name}"
        for call in calls
        for path, line, name in call[key]
        if path and line and (file := codebase.get_file(path))
        for part in file.definitions
        if part.line <= line <= part.end_line and part.name.rpartition(".")[2] == name
    }


def check_calls(project: Project, reference_calls: list[JsonObject]) -> None:
    """Print the precision of resolved edges and the recall of `callers`."""
    codebase = project.open_codebase()
    graph = open_graph(project, codebase)
    calls_by_path: dict[str, dict[int, list[JsonObject]]] = defaultdict(lambda: defaultdict(list))
    for call in reference_calls:
        calls_by_path[call["path"]][call["line"]].append(call)
    counts: Counter[str] = Counter()
    sites_by_target: dict[str, set[tuple[str, int]]] = defaultdict(set)
    for path, calls_by_line in calls_by_path.items():
        edges = [
            edge
            for edge in graph.find_callees(resolve_selector(codebase, path))
            if edge.kind == "call"
        ]
        for line, calls in calls_by_line.items():
            expected = find_selectors(codebase, calls, "targets")
            for edge in (edge for edge in edges if edge.line == line and edge.basis == "resolved"):
                outcome = classify_edge(edge, expected, all(call["targets"] for call in calls))
                counts[outcome] += 1
                if outcome == "wrong":
                    print(f"wrong {path}:{line} {edge.target}; expected {sorted(expected)}")
            for target in find_selectors(codebase, calls, "declarations"):
                sites_by_target[target].add((path, line))
    for target, sites in sites_by_target.items():
        incoming_edges = reversed(graph.find_callers(resolve_selector(codebase, target)))
        basis_by_site = {(edge.path, edge.line): edge.basis for edge in incoming_edges}
        counts.update(f"true, {basis_by_site.get(site, 'missed')}" for site in sites)
        for path, line in sites - basis_by_site.keys():
            print(f"missed {path}:{line} {target}")
    precision = counts["correct"] / (counts["correct"] + counts["wrong"])
    recall = 1 - counts["true, missed"] / sum(map(len, sites_by_target.values()))
    print(f"{len(reference_calls):,} calls: {dict(sorted(counts.items()))}")
    print_row("resolved edges correct", 100 * precision, "%")
    print_row("true calls found by `callers`", 100 * recall, "%")


def classify_edge(edge: Edge, expected_targets: set[str], is_complete: bool) -> str:
    """Return "correct", "wrong" or "unverified" for `edge`.

    An edge is wrong only if `is_complete`: the reference tool resolved every call on its line.
    """
    if edge.target in expected_targets:
        return "correct"
    # A call of a class also has an edge to its constructor, which reference tools do not report.
    is_implicit = is_constructor(edge.target) and not any(map(is_constructor, expected_targets))
    return "wrong" if is_complete and not is_implicit else "unverified"


def is_constructor(selector: str) -> bool:
    return selector.rpartition(".")[2] in CONSTRUCTOR_NAMES


def measure_callers(label: str, measure_query: Callable[[], float], file: Path) -> None:
    """Print the result of `measure_query` when cold, when warm, and after an edit of `file`."""
    print_row(f"callers, {label}: first", measure_query(), "ms")
    print_row(f"callers, {label}: warm", median(measure_query() for _ in range(21)), "ms", 50)
    durations = []
    for _ in range(5):
        harness.append_newline(file)
        durations.append(measure_query())
    print_row(f"callers, {label}: after an edit of its file", median(durations), "ms", 150)


def measure_speed(root: Path, selector: str) -> None:
    """Time graph queries, including the freshness check. CPU time is less sensitive to load."""
    harness.run_orven(root, "init")
    project = open_project(root)
    symbol = resolve_selector(project.open_codebase(), selector)
    selector, edited_file = symbol.selector, root / symbol.path
    with harness.start_server(root) as call_tool:
        query_server = partial(call_tool, "orven_graph", question="callers", symbol=selector)
        measure_callers("server", partial(measure_ms, query_server), edited_file)
    measure_in_process = partial(
        measure_cpu_ms, lambda: format_references(find_callers(project, selector))
    )
    measure_callers("CPU", measure_in_process, edited_file)
    codebase = project.open_codebase()
    files = filter(None, map(codebase.get_file, sorted(codebase.list_source_paths())))
    source_files = (file for file in files if file.role == "source")
    symbols = [symbol for file in source_files for symbol in file.symbols.values()]
    sample = random.Random(0).sample(symbols, min(200, len(symbols)))
    for label in ("first", "again"):
        durations = [
            measure_ms(partial(find_adjacent_symbols, project.open_codebase(), symbol))
            for symbol in sample
        ]
        print_row(f"a body's neighbours, {label}", median(durations), "ms")


def check_accuracy(project: Project, language: str, options: argparse.Namespace) -> None:
    paths = sorted(
        path
        for path in project.open_codebase().list_source_paths()
        if path.endswith(SUFFIXES[language])
    )
    if options.cache and options.cache.exists():
        expected = json.loads(options.cache.read_bytes())
    elif language == "typescript":
        expected = query_typescript(options.mode, project.root, paths)
    elif options.mode == "calls":
        expected = list(query_jedi(project.root, paths, options.sample))
    else:
        trees = parse_python_files(project.root, paths)
        expected = [entry for path, tree in trees for entry in iter_ast_definitions(path, tree)]
    if options.cache:
        options.cache.write_text(json.dumps(expected), "utf-8")
    if options.mode == "calls":
        return check_calls(project, expected)
    return check_definitions(project.open_codebase(), expected)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("mode", choices=["definitions", "calls", "speed"])
    parser.add_argument("operands", nargs=2)
    parser.add_argument("--sample", type=int, default=2000, help="lines to resolve with Jedi")
    parser.add_argument("--cache", type=Path, help="file that caches the reference tool's results")
    options = parser.parse_args()
    if options.mode == "speed":
        directory, selector = options.operands
        with harness.create_checkout(Path(directory)) as root:
            return measure_speed(root, selector)
    language, directory = options.operands
    with harness.create_checkout(Path(directory)) as root:
        return check_accuracy(open_project(root), language, options)


if __name__ == "__main__":
    main()
