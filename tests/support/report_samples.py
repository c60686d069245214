"""The committed test reports, nearly all written by a real runner, and helpers to read reports."""

from pathlib import Path

from orven_core.theory.evidence.reports import ReportedRun, read_reports
from orven_reports import orven_ingesters
from support.paths import CHECKOUT_ROOT

REPORTS_DIRECTORY = CHECKOUT_ROOT / "tests" / "data" / "reports"
REPORT_NAMES = sorted(path.name for path in REPORTS_DIRECTORY.iterdir())


def ingest_reports(*paths: Path, format_name: str | None = None) -> ReportedRun:
    """Read `paths` with the built-in ingesters. Detect the format if `format_name` is None."""
    return read_reports(paths, orven_ingesters(), format_name)


def write_report(directory: Path, content: str | bytes, name: str = "report") -> Path:
    path = directory / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
