"""Measure the HTML report and the pull request check on a store with many claims.

    python -m benchmarks.html_report PROJECT [--claims 10000]

Works on a copy of PROJECT, with the claims of `benchmarks.theory`. Also measures the page's load
time if Chromium is on the PATH.
"""

import os
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import print_row
from benchmarks.theory import AUTHOR, populate_store
from orven_core.project.project import open_project

BROWSER_OPTIONS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)


def measure_page_load(browser: str, url: str) -> float:
    """Return the milliseconds for `browser` to start, render `url` and exit: the best of three."""
    options = list(BROWSER_OPTIONS)
    if sys.platform != "win32" and os.geteuid() == 0:
        options.append("--no-sandbox")

    def load_page() -> None:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
            command = [browser, *options, f"--user-data-dir={profile}", "--screenshot", url]
            harness.run_process(Path(profile), command)

    return min(harness.measure_ms(load_page) for _ in range(3))


def run_benchmark(root: Path) -> None:
    def measure_command(label: str, *arguments: object) -> None:
        runs = [harness.run_orven(root, "theory", *arguments) for _ in range(2)]
        print_row(f"orven theory {label}, CPU", min(run.cpu_seconds for run in runs), "s")

    page = root.parent / "theory.html"
    print_row("floor", harness.measure_floor(root), "s")
    measure_command("render --html", "render", "--html", page)
    print_row("page size", page.stat().st_size / 1e6, "MB")
    if browser := shutil.which("chromium"):
        load_ms = measure_page_load(browser, page.as_uri())
        load_ms -= measure_page_load(browser, "about:blank")
        print_row("page load, minus that of an empty page", load_ms, "ms")
    measure_command("diff HEAD --fail-on stale", "diff", "HEAD", "--fail-on=stale")
    measure_command("suggest", "suggest")


def main() -> None:
    options = harness.create_parser(__doc__, claims=10_000).parse_args()
    with harness.create_checkout(options.project) as root:
        with closing(open_project(root, default_principal=AUTHOR)) as project:
            populate_store(project, options.claims, event_count=0)
        harness.commit_all(root)
        run_benchmark(root)


if __name__ == "__main__":
    main()
