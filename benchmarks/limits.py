"""Measure the largest inputs that Orven accepts, under memory and CPU time limits.

    python -m benchmarks.limits [swap] [note] [report] [source] [--shrink 10]

The test suite checks that larger inputs are rejected.
"""

import argparse
import json
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from benchmarks import project_generator, reports
from benchmarks.harness import start_server
from benchmarks.scale import prepare_repository
from benchmarks.survey import Survey
from orven_core.common.config import Config
from orven_core.context.swap_files import MAX_ENTRY_BYTES
from orven_core.theory.evidence.reports import MAX_REPORT_BYTES

MARGIN_BYTES = 1000
LOG_ENTRY = 'File "long.py", line {0}, in step_{0}\n  failed after {0} ms: the pool is exhausted\n'


def fill_file(
    file: Path, chunks: Iterable[str], max_bytes: int, header: str = "", footer: str = ""
) -> str:
    """Write as many `chunks` to `file` as fit in `max_bytes`, and return its path."""
    with file.open("w") as stream:
        remaining_bytes = max_bytes - MARGIN_BYTES - stream.write(header)
        for chunk in chunks:
            if (remaining_bytes := remaining_bytes - len(chunk)) < 0:
                break
            stream.write(chunk)
        stream.write(footer)
    return str(file)


def measure_swap(survey: Survey, divisor: int) -> None:
    templates = {"a log": LOG_ENTRY, "one line": "word_{0} ", "short lines": "ab\n" * 99}
    for label, template in templates.items():
        chunks = map(template.format, count())
        path = fill_file(survey.root / "in.log", chunks, MAX_ENTRY_BYTES // divisor)
        output = survey.run_command(f"swap add, {label}", "swap", "add", path, "--json")
        entry_id = json.loads(output)["id"]
        survey.run_command(f"swap show, {label}", "swap", "show", entry_id)
        grep_option = ("--grep", r"\b1234\b")
        survey.run_command(f"swap show --grep, {label}", "swap", "show", entry_id, *grep_option)
        with start_server(survey.root) as call_tool:
            survey.run_tool(call_tool, "orven_inspect_swap", label, id=entry_id)


def measure_note(survey: Survey, divisor: int) -> None:
    path = fill_file(
        survey.root / "in.log", map(LOG_ENTRY.format, count()), MAX_ENTRY_BYTES // divisor
    )
    with start_server(survey.root) as call_tool:
        survey.run_tool(call_tool, "orven_write_scratch", key="plan", text=Path(path).read_text())
        survey.run_tool(call_tool, "orven_inspect_swap", id="plan")
        survey.run_tool(call_tool, "orven_inspect_swap", "overview")


def measure_reports(survey: Survey, divisor: int) -> None:
    """Record a report of tiny tests in one file for each format, then one of captured output."""
    max_bytes, file = MAX_REPORT_BYTES // divisor, survey.root / "report"
    arguments = ("theory", "evidence", "--report", str(file))
    reports.add_claims(survey.root, reports.GeneratedTests(10))
    for report_format in reports.GENERATORS:
        test_count = write_largest_report(file, report_format, max_bytes)
        reports.edit_subject(survey.root, report_format)
        label = f"{report_format}, {test_count:,} tests in {file.stat().st_size / 1e6:.0f} MB"
        output = survey.run_command(label, *arguments, "--json")
        assert not output or json.loads(output)["tests"]["pass"] >= test_count
        (survey.root / ".orven/local/tests.db").unlink(missing_ok=True)
    case = f'<testcase name="test_{{0}}"><system-out>{LOG_ENTRY * 1000}</system-out></testcase>\n'
    fill_file(file, map(case.format, count()), max_bytes, "<testsuite>", "</testsuite>")
    survey.run_command("junit, all output", *arguments)


def write_largest_report(file: Path, report_format: str, max_bytes: int) -> int:
    """Write a report just under `max_bytes`, and return its test count.

    Test names get longer as the count grows, so this takes a few iterations.
    """
    test_count = max_bytes // 1000
    while True:
        reports.write_report(file, report_format, reports.GeneratedTests(test_count, test_count))
        size_ratio = file.stat().st_size / max_bytes
        if 0.98 < size_ratio <= 1:
            return test_count
        test_count = int(0.995 * test_count / size_ratio)


def measure_source_files(survey: Survey, divisor: int) -> None:
    chunks_by_path = {
        "valid.py": map(project_generator.format_function, count()),
        "broken.py": map("def broken_{0}(item:\n    return [item\n\n".format, count()),
        "broken.ts": map("function f{0}(a: A<B<C) {{ return a < (b ? {{\n".format, count()),
        "broken.cpp": map("template <a<b{0} (c ? d::e {{\n".format, count()),
    }
    for path, chunks in chunks_by_path.items():
        fill_file(survey.root / path, chunks, Config().max_file_bytes // divisor)
        is_skipped = path in survey.run_command(f"status with {path}", "status")
        survey.run_command(f"  again; {path} is {'skipped' if is_skipped else 'parsed'}", "status")
        (survey.root / path).unlink()


SCENARIOS = {
    "swap": measure_swap,
    "note": measure_note,
    "report": measure_reports,
    "source": measure_source_files,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=SCENARIOS)
    parser.add_argument("--shrink", type=int, default=1, help="divide each size by this number")
    options = parser.parse_args()
    for run_scenario in [SCENARIOS[name] for name in options.scenarios]:
        with prepare_repository(project_generator.generate_long_file(100), claim_count=10) as root:
            run_scenario(Survey(root), options.shrink)


if __name__ == "__main__":
    main()
