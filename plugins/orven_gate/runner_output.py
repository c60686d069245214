"""Parsing of the summary lines that test runners print."""

import re

COLOR_PATTERN = re.compile(r"\x1b\[[\d;]*m|\r")
SUMMARY_PATTERN = re.compile(
    r"""^(?:
        =*\ ?(?:\d+\ [a-z\ ]+,\ )*(?:\d+\ [a-z\ ]+|no\ tests\ ran)\ in\ [\d.]+s.*  # pytest
      | Ran\ \d+\ tests?\ in\ .* | (?:OK|FAILED)\ \((?:[a-z\ ]+=\d+,?\ ?)+\)       # unittest
      | \ *Tests:?\ +\d+\ .*                                   # Jest, Vitest, PHPUnit
      | \ +\d+\ (?:passing|pending)\b.*                        # Mocha
      | [\#\u2139]\ (?:tests|skipped|todo)\ \d+                # node --test
      | test\ result:\ .*                                      # Cargo
      | (?:\[\w+\]\ )?Tests\ run:\ .*Skipped:\ \d+             # Maven
      | (?:Passed|Failed|Skipped)!\ .*                         # dotnet
      | \d+\ (?:examples?|runs),\ .*                           # RSpec, Minitest
    )$""",
    re.MULTILINE | re.VERBOSE,
)
SKIP_COUNT_PATTERN = re.compile(
    r"(?:skipped[=:]?|todo|incomplete:|expected failures=) *(\d+)(?! [a-z])"
    r"|(\d+) (?:skipped|xfailed|todo|pending|ignored|skips)\b",
    re.IGNORECASE,
)
SKIP_LINE_PATTERN = re.compile(
    r"^(?: *--- SKIP: |ok \d+\b.*# *(?i:skip|todo)|1\.\.0\b|ok\s.*\[no tests to run\])",
    re.MULTILINE,
)
NO_TESTS_PATTERN = re.compile(r"Ran 0 tests|no tests ran|^ +0 passing|tests 0$|^0 (examples|runs)")


def parse_summary(output: str) -> tuple[bool, int]:
    """Return whether `output` has a summary line, and the number of skipped tests.

    A run without tests counts as one skip.
    """
    text = COLOR_PATTERN.sub("", output)
    lines = SUMMARY_PATTERN.findall(text)
    counts = (int("".join(groups)) for line in lines for groups in SKIP_COUNT_PATTERN.findall(line))
    skip_count = max(sum(counts), len(SKIP_LINE_PATTERN.findall(text)))
    return bool(lines), skip_count + sum(bool(NO_TESTS_PATTERN.search(line)) for line in lines)
