"""`read_reports`: format detection, limits, merging and the start time of a run."""

import os
import time
from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest

from orven_core import Ingester, OrvenError
from orven_core.api import overflow
from orven_core.api import reports as reports_api
from orven_core.theory.evidence import reports
from orven_core.theory.evidence.reports import read_reports
from orven_reports import orven_ingesters
from support.report_samples import REPORT_NAMES, REPORTS_DIRECTORY, ingest_reports, write_report

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC).timestamp()


@pytest.mark.parametrize("name", REPORT_NAMES)
def test_read_reports_over_memory_limit_returns_same_run(name, monkeypatch):
    paths = REPORTS_DIRECTORY / name, REPORTS_DIRECTORY / "pytest.xml"
    in_memory_run = ingest_reports(*paths)
    monkeypatch.setattr(overflow, "MAX_MEMORY_BYTES", 700)
    assert ingest_reports(*paths) == in_memory_run


@pytest.mark.parametrize(
    ("content", "expected_cause"),
    [
        ("", "empty"),
        ("All 5 tests passed", "not recognised"),
        ("<html><testsuite/></html>", "not recognised"),
        (b"\x89PNG\0\xff", "not recognised"),
        ('{"numTotalTests": 1, "testResults": [7]}', "KeyError"),
    ],
)
def test_read_reports_rejects_unreadable_content(content, expected_cause, tmp_path):
    path = write_report(tmp_path, content)
    with pytest.raises(OrvenError) as error_info:
        ingest_reports(path)
    assert error_info.value.code == "bad-report"
    assert str(path) in error_info.value.message
    assert expected_cause in error_info.value.message


def test_read_reports_rejects_unknown_format(tmp_path):
    with pytest.raises(OrvenError, match="cucumber") as error_info:
        ingest_reports(write_report(tmp_path, "1..0"), format_name="cucumber")
    assert error_info.value.code == "unknown-format"


def test_read_reports_rejects_report_over_size_limit(monkeypatch):
    monkeypatch.setattr(reports, "MAX_REPORT_BYTES", 100)
    with pytest.raises(OrvenError, match=r"pytest\.xml") as error_info:
        ingest_reports(REPORTS_DIRECTORY / "pytest.xml")
    assert error_info.value.code == "too-large"


def test_read_reports_keeps_worst_outcome_in_any_order(tmp_path):
    first_path = write_report(tmp_path, "1..2\nnot ok - a\nok - b\n", "first")
    second_path = write_report(tmp_path, "1..2\nok - a\nok - b # SKIP\n", "second")
    for paths in ((first_path, second_path), (second_path, first_path)):
        assert ingest_reports(*paths).get_totals() == {"pass": 0, "fail": 1, "skip": 1}


def test_read_reports_skips_ingester_that_raises():
    class BrokenIngester(Ingester):
        name = "broken"
        recognises = read = None

    run = read_reports([REPORTS_DIRECTORY / "perl.tap"], [BrokenIngester(), *orven_ingesters()])
    assert run.formats == ["tap"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("declared_encoding", ["UTF-8", "utf-16"])
def test_third_party_ingester_receives_utf8(encoding, declared_encoding, tmp_path):
    class CheckIngester(Ingester):
        name = "check"

        def recognises(self, head):
            return head.startswith(b"<?xml") and b"<check " in head

        def read(self, report):
            yield reports_api.TestResult(ElementTree.parse(report).getroot().get("id"), "pass")

    text = f'<?xml version="1.0" encoding="{declared_encoding}"?><check id="größe"/>'
    run = read_reports([write_report(tmp_path, text.encode(encoding))], [CheckIngester()])
    assert list(run.results) == ["größe"]


@pytest.fixture
def utc_plus_two():
    """Set the local time zone to UTC+2."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EAST-2")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs time.tzset to set the time zone")
@pytest.mark.usefixtures("utc_plus_two")
@pytest.mark.parametrize(
    ("attributes", "mtime", "expected_start"),
    [
        ('time="30"', NOON + 30, NOON),
        ('timestamp="2026-03-01T12:00:00.5+00:00" time="30"', NOON + 9999, NOON + 0.5),
        ('timestamp="2026-03-01T12:00:00Z" time="30"', NOON + 30.5, NOON + 0.5),
        ('timestamp="2026-03-01T12:00:30Z" time="30"', NOON + 30, NOON),
        ('timestamp="2026-03-01T12:00:00" time="30"', NOON + 40, NOON),
        ('timestamp="2026-03-01T14:00:00" time="30"', NOON + 40, NOON),
        ('timestamp="2026-03-01T14:00:00" time="30"', NOON + 99999, NOON),
        ('timestamp="yesterday" time="long"', NOON, NOON),
    ],
)
def test_read_reports_infers_start_time(attributes, mtime, expected_start, tmp_path):
    path = write_report(tmp_path, f"<testsuites><testsuite {attributes}/></testsuites>")
    os.utime(path, (mtime, mtime))
    assert ingest_reports(path).start_time == expected_start
