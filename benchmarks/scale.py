"""Measure every command, tool and hook on large or pathological projects, and servers under load.

    python -m benchmarks.scale survey|clients|first-index|endurance [PROJECT] [--claims N]
    python -m benchmarks.scale growth [--lines 5000000] [--claims 100000] [--keep DIRECTORY]
    python -m benchmarks.scale shapes [--shape NAME]... [--shrink 10]

Without PROJECT, a project of `--lines` lines is generated. `--keep` caches generated projects and
their claims in DIRECTORY for later runs.
"""

import argparse
import gc
import multiprocessing
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path

from benchmarks import harness, load, theory
from benchmarks.project_generator import SHAPES, Files, generate_large_project, write_files
from benchmarks.survey import Survey
from orven_core.project.project import open_project

LINES_PER_CLAIM = 50
EVENTS_PER_CLAIM = 3
MAX_GROWTH_RATIO = 12
MAX_PAGE_IN_GROWTH_RATIO = 1.5
READY_TAG = "ready-to-measure"
# A server's CPU time has a resolution of 10 ms, so shorter baselines would give noisy ratios.
MIN_CPU_SECONDS = 0.03

SCENARIOS: dict[str, Callable[[Path], object]] = {
    "survey": lambda root: Survey(root).run_all(),
    "clients": load.measure_concurrent_clients,
    "first-index": load.measure_first_index,
    "endurance": load.measure_endurance,
}


@contextmanager
def prepare_repository(
    source: Path | Files, claim_count: int, directory: Path | None = None
) -> Iterator[Path]:
    """Yield a repository with `source` and `claim_count` claims committed, and no caches.

    Generated files go in `directory` if it is given, and a finished repository there is reused.
    """
    with ExitStack() as stack:
        if isinstance(source, Path):
            root = stack.enter_context(harness.create_checkout(source))
        else:
            root = (directory or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        if not (root / ".git/refs/tags" / READY_TAG).exists():
            build_repository(root, source, claim_count)
        harness.run_git(root, "reset", "--hard", READY_TAG)
        harness.run_git(root, "clean", "-ffdx")
        yield root


def build_repository(root: Path, source: Path | Files, claim_count: int) -> None:
    if not isinstance(source, Path):
        if root.exists() and any(root.iterdir()):
            raise SystemExit(f"{root} is not a finished project: delete it or change --keep")
        write_files(root, source)
        harness.init_repository(root)
    if claim_count:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
            executor.submit(add_claims, root, claim_count).result()
        harness.commit_all(root)
    harness.run_git(root, "tag", READY_TAG)


def prepare_large_repository(
    line_count: int, claim_count: int, cache_directory: Path | None
) -> AbstractContextManager[Path]:
    print(f"\n{line_count:,} lines, {claim_count:,} claims", flush=True)
    directory = cache_directory and cache_directory / f"{line_count}-lines-{claim_count}-claims"
    return prepare_repository(generate_large_project(line_count), claim_count, directory)


def add_claims(root: Path, claim_count: int) -> None:
    gc.set_threshold(100_000)
    with closing(open_project(root, default_principal=theory.AUTHOR)) as project:
        theory.populate_store(project, claim_count, EVENTS_PER_CLAIM * claim_count)


def measure_growth(line_count: int, claim_count: int, cache_directory: Path | None) -> None:
    """Print each survey row's CPU time at full size, relative to a tenth of that size."""
    with prepare_large_repository(line_count // 10, claim_count // 10, cache_directory) as root:
        small_runs = Survey(root).run_all()
    with prepare_large_repository(line_count, claim_count, cache_directory) as root:
        large_runs = Survey(root).run_all()
    print("\nCPU time at ten times the size")
    for label, run in large_runs.items():
        ratio = run.cpu_seconds / max(small_runs[label].cpu_seconds, MIN_CPU_SECONDS)
        target = MAX_PAGE_IN_GROWTH_RATIO if label == "orven_page_in warm" else MAX_GROWTH_RATIO
        harness.print_row(label, ratio, "x", target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", choices=[*SCENARIOS, "growth", "shapes"])
    parser.add_argument("project", type=Path, nargs="?")
    parser.add_argument("--lines", type=int, default=5_000_000)
    parser.add_argument("--claims", type=int, help="default: one per 50 generated lines, else 100")
    parser.add_argument("--shape", choices=SHAPES, action="append")
    parser.add_argument("--shrink", type=int, default=1, help="divide each shape's size by this")
    parser.add_argument("--keep", type=Path, metavar="DIRECTORY", help="cache generated projects")
    options = parser.parse_args()
    claim_count = options.claims
    if claim_count is None:
        is_large = not options.project and options.scenario != "shapes"
        claim_count = options.lines // LINES_PER_CLAIM if is_large else 100
    if options.scenario == "growth":
        measure_growth(options.lines, claim_count, options.keep)
    elif options.scenario == "shapes":
        for name in options.shape or SHAPES:
            generate_files, size = SHAPES[name]
            print(f"\nShape `{name}`, {claim_count:,} claims")
            with prepare_repository(generate_files(size // options.shrink), claim_count) as root:
                Survey(root).run_all()
    else:
        with (
            prepare_repository(options.project, claim_count)
            if options.project
            else prepare_large_repository(options.lines, claim_count, options.keep)
        ) as root:
            SCENARIOS[options.scenario](root)


if __name__ == "__main__":
    main()
