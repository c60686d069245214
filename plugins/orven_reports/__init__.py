"""The built-in ingesters of test reports."""

from orven_core import Ingester, hookimpl
from orven_reports.coverage import COVERAGE_INGESTERS
from orven_reports.ctrf import Ctrf
from orven_reports.go import GoJson
from orven_reports.jest import JestJson
from orven_reports.junit import JUnit
from orven_reports.libtest import Libtest
from orven_reports.mocha import MochaJson
from orven_reports.nunit import NUnit
from orven_reports.pytest import PytestJson, PytestReportLog
from orven_reports.pytest_trace import PytestTrace
from orven_reports.rspec import RSpecJson
from orven_reports.tap import Tap
from orven_reports.trx import Trx


@hookimpl
def orven_ingesters() -> list[Ingester]:
    xml_ingesters = [JUnit(), NUnit(), Trx()]
    pytest_ingesters = [PytestTrace(), PytestReportLog(), PytestJson()]
    json_ingesters = [*pytest_ingesters, JestJson(), Ctrf(), MochaJson(), RSpecJson(), GoJson()]
    return [*xml_ingesters, *json_ingesters, *COVERAGE_INGESTERS, Libtest(), Tap()]
