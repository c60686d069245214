"""Measure the ranking quality and the speed of search.

    python -m benchmarks.search quality QUERIES CHECKOUTS [--verbose]
    python -m benchmarks.search speed PROJECT QUERY...

QUERIES is a directory of files NAME.json. Each has `root` and `queries`, a list of objects with a
`query` and its `relevant` paths. CHECKOUTS/NAME is that project, and `root` is the subdirectory to
index. The score is NDCG@10 over the first ten symbols; a relevant file counts at its best rank.

`speed` queries a warm server. The query that matches nothing shows the overhead of the protocol
and the freshness check.
"""

import argparse
import json
import math
import posixpath
import time
from collections.abc import Collection, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import mean, median

from benchmarks import harness
from benchmarks.harness import measure_cpu_ms, measure_ms, print_row
from orven_core.code.index.postings import build_document
from orven_core.code.search.query import SearchQuery
from orven_core.code.search.ranking import Searcher
from orven_core.code.symbols import get_short_name
from orven_core.operations.code.search import search_symbols
from orven_core.project.project import open_project

RESULT_LIMIT = 10
RUN_COUNT = 15


def compute_ndcg(paths: Sequence[str], relevant: Collection[str]) -> float:
    gain = sum(1 / math.log2(paths.index(path) + 2) for path in relevant if path in paths)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(RESULT_LIMIT, len(relevant))))


def score_project(labels_file: Path, checkout: Path, verbose: bool) -> float:
    """Return the mean NDCG of the queries in `labels_file`."""
    labels, scores = json.loads(labels_file.read_bytes()), []
    with closing(open_project(checkout / labels["root"])) as project:
        for case in labels["queries"]:
            results = project.run(
                partial(search_symbols, query=case["query"], limit=RESULT_LIMIT)
            ).results
            paths = [posixpath.join(labels["root"], symbol.path) for symbol in results]
            scores.append(compute_ndcg(paths, set(case["relevant"])))
            if verbose:
                top_selectors = [symbol.selector for symbol in results[:3]]
                print(f"  {scores[-1]:.2f} {case['query']}: {top_selectors}")
    return mean(scores)


def measure_quality(queries: Path, checkouts: Path, verbose: bool) -> None:
    scores = []
    for labels_file in sorted(queries.glob("*.json")):
        scores.append(score_project(labels_file, checkouts / labels_file.stem, verbose))
        print(f"{labels_file.stem:20} {scores[-1]:.3f}")
    print(f"{'mean':20} {mean(scores):.3f}")


def measure_speed(project: Path, queries: Sequence[str]) -> None:
    with harness.create_checkout(project) as root:
        harness.run_orven(root, "init")
        print_row("all caches on disk", harness.get_size_mb(root / ".orven"), "MB", 30)
        floor_ratio = measure_term_extraction(root) / harness.measure_floor(root)
        print_row("CPU to extract the terms", floor_ratio, "x floor")
        print_row("CPU to rank a new query, median", measure_ranking(root, queries), "ms", 10)
        with harness.start_server(root) as call_tool:

            def measure_query(query: str, run_count: int = 1) -> float:
                return measure_ms(partial(call_tool, "orven_search", query=query), run_count)

            measure_query("start")  # Warm up.
            print_row("a query that matches nothing", measure_query("?", RUN_COUNT), "ms")
            first_durations = [measure_query(query) for query in queries]
            repeat_durations = [measure_query(query, RUN_COUNT) for query in queries]
            print_row("a new query, median", median(first_durations), "ms", 50)
            print_row("a new query, slowest", max(first_durations), "ms", 50)
            print_row("a repeated query, median", median(repeat_durations), "ms", 50)
            measure_grep(root, call_tool, queries[0])
            top_file = root / call_tool("orven_search", query=queries[0]).partition("#")[0]
            durations = []
            for _ in range(RUN_COUNT):
                harness.append_newline(top_file)
                durations.append(measure_query(queries[0]))
            print_row("a query after an edit of its top file, median", median(durations), "ms", 150)


def measure_grep(root: Path, call_tool: harness.ToolCaller, text: str) -> None:
    """Print the time to find the literal `text`: with git, over MCP and on the command line."""
    git_ms = measure_ms(partial(harness.run_git, root, "grep", "-IF", text), RUN_COUNT)
    server_ms = measure_ms(partial(call_tool, "orven_search", query=text, mode="text"), RUN_COUNT)
    command_ms = measure_ms(partial(harness.run_orven, root, "grep", "-F", text), RUN_COUNT)
    print_row("a literal with git grep, median", git_ms, "ms")
    print_row("a literal over MCP, median", server_ms, "ms", round(git_ms))
    print_row("a literal with orven grep, median", command_ms, "ms")


def measure_ranking(root: Path, queries: Sequence[str]) -> float:
    """Return the median CPU milliseconds to rank one of `queries`, without the freshness check."""
    searcher = Searcher()
    with closing(open_project(root)) as project:
        codebase = project.open_codebase()

        def rank_query(query: str) -> None:
            searcher.search_symbols(codebase, SearchQuery(query), bool, {}, RESULT_LIMIT)

        rank_query("start")  # Warm up.
        return median(measure_cpu_ms(partial(rank_query, query)) for query in queries)


def measure_term_extraction(root: Path) -> float:
    """Return the CPU seconds to extract the search terms of every indexed file in `root`."""
    with closing(open_project(root)) as project:
        codebase = project.open_codebase()
        rows = codebase.get_rows()
        files = [codebase.read_source(path) for path, row in rows.items() if not row.skip_reason]
    inputs = [
        (file.path, source, list(map(get_short_name, file.symbols))) for file, source in files
    ]
    start_time = time.process_time()
    for path, source, names in inputs:
        build_document(path, source, names)
    return time.process_time() - start_time


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    subparsers = parser.add_subparsers(required=True)
    quality_parser = subparsers.add_parser("quality")
    quality_parser.add_argument("queries", type=Path)
    quality_parser.add_argument("checkouts", type=Path)
    quality_parser.add_argument("--verbose", action="store_true")
    quality_parser.set_defaults(run=measure_quality)
    speed_parser = subparsers.add_parser("speed")
    speed_parser.add_argument("project", type=Path)
    speed_parser.add_argument("queries", nargs="+")
    speed_parser.set_defaults(run=measure_speed)
    arguments = vars(parser.parse_args())
    arguments.pop("run")(**arguments)


if __name__ == "__main__":
    main()
