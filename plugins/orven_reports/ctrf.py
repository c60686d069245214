"""The Common Test Report Format. Test names follow the convention of the producing runner."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

from orven_core import Ingester, Outcome, RunInfo, TestResult
from orven_reports.aliases import make_aliases, make_pytest_aliases, split_path, split_qualifier
from orven_reports.environments import format_environment
from orven_reports.parsing import JsonDocument, has_json_key, parse_epoch_time

_RESULTS_PATTERN = re.compile(rb'"results"\s*:\s*\{\s*"(tool|summary|tests|environment)"')


class Ctrf(Ingester):
    name = "ctrf"

    def recognises(self, head: bytes) -> bool:
        has_results = has_json_key(head, b"results")
        return has_results and bool(_RESULTS_PATTERN.search(head) or b'"CTRF"' in head)

    def read(self, report: BinaryIO) -> Iterator[TestResult | RunInfo]:
        document = JsonDocument(report)
        start_time = document.require_value("results.summary").get("start") or 0
        # The format specifies milliseconds, but some producers write seconds.
        yield RunInfo(parse_epoch_time(start_time / 1000 if start_time > 1e11 else start_time))
        for environment in document.iter_values("results.environment"):
            yield RunInfo(environment=format_environment(environment.get("osPlatform") or ""))
        for test in document.iter_values("results.tests.item"):
            name, file, suite = test["name"], test.get("filePath") or "", test.get("suite") or ()
            suites = tuple(suite.split(" > ") if isinstance(suite, str) else suite)
            suites = tuple(title for title in suites if not f"/{file}".endswith(f"/{title}"))
            test_id = " > ".join(filter(None, (file, *suites, name)))
            aliases = _list_aliases(name, suites, file)
            is_expected_failure = test.get("rawStatus") == "xfailed"
            yield TestResult(test_id, _get_outcome(test), aliases, file, None, is_expected_failure)


def _list_aliases(name: str, suites: tuple[str, ...], file: str) -> list[tuple[str, ...]]:
    if ".py::" in name:
        return make_pytest_aliases(name)
    # A full name repeats the titles of its suites.
    title = name.removeprefix(" ".join(suites) + " ")
    aliases = make_aliases(split_path(file) + suites, title)
    if len(suites) == 1 and len(qualifier := split_qualifier(suites[0])) > 1:
        aliases += make_aliases(qualifier, title)
    return aliases


def _get_outcome(test: Mapping[str, Any]) -> Outcome:
    """Return the outcome of `test`. A pass after a retry counts as a failure."""
    if test["status"] != "passed":
        return "fail" if test["status"] == "failed" else "skip"
    has_failed = any(retry.get("status") == "failed" for retry in test.get("retryAttempts") or ())
    return "fail" if has_failed or test.get("flaky") or test.get("retries") else "pass"
