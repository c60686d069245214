"""Conformance checks for each kind of plugin. The plugin's author supplies a small sample."""

import io
import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from orven_core import EvictionPolicy, Frame, Ingester, RunInfo, TestResult
from orven_testing.scratch import Scratch

CORRUPTION_COUNT = 8
OUTCOMES_BY_SEVERITY = ("fail", "skip", "pass")


def check_language(
    project: Scratch, path: str, source: str, *, symbol: str, edit: tuple[str, str]
) -> None:
    """Check the language of `path` on `source`, which must define `symbol`.

    `edit` is an old and a new text. Replacing one with the other must change the symbol's meaning.
    """
    selector = f"{path}#{symbol}"
    project.write(path, source)
    (shown,) = project("show", selector)["symbols"]
    lines = source.splitlines()[shown["line"] - 1 : shown["end_line"]]
    body_lines = shown["body"].splitlines()[shown["line"] - shown["body_line"] :]
    assert body_lines[0].strip() in lines[0], "`line` is wrong"
    assert body_lines[-1].strip() in lines[-1], "`end_line` is wrong"
    table = project("map", path, "--budget", 0)
    assert _propose_claim(project, selector)["status"] == "active"

    project.write(path, "\ufeff" + source.replace("\n", "\r\n"))
    assert project("map", path, "--budget", 0) == table, "CRLF or a BOM changes the symbols"
    assert _recall_claim(project)["status"] == "active", "CRLF or a BOM makes the claim stale"
    project.write(path, f"\n\n{source}\n")
    assert _recall_claim(project)["status"] == "active", "leading blank lines make the claim stale"
    project.edit(path, *edit)
    assert _recall_claim(project)["status"] == "stale", f"{edit!r} does not make the claim stale"

    for corrupted in _iter_corruptions(source.encode()):
        project.write(path, corrupted)
        assert not project("status")["broken_plugins"], f"the language raises on {corrupted!r}"


def check_ingester(ingester: Ingester, report: bytes, counts: Mapping[str, int]) -> None:
    """Check `ingester` on `report`, whose distinct tests have `counts` of each outcome."""
    assert ingester.recognises(report[:65536])
    for non_report in (b"", b"\0\xff", b"All 3 tests went well.\n", b"{}", b"<html></html>"):
        assert not ingester.recognises(non_report), f"recognises() accepts {non_report!r}"
    assert _count_outcomes(ingester, report) == Counter(counts)
    crlf_report = report.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
    assert _count_outcomes(ingester, crlf_report) == Counter(counts), "CRLF changes the counts"
    for corrupted in _iter_corruptions(report):
        with suppress(ValueError):  # The only exception that may reject a report.
            _count_outcomes(ingester, corrupted)


def check_checker(
    project: Scratch,
    condition: str,
    subjects: Sequence[str],
    *,
    edit: tuple[str, str, str],
    warrant: Callable[[str], object] = lambda claim_id: None,
) -> None:
    """Check that `condition` holds for `subjects` after `warrant(claim_id)`, and not after `edit`.

    `edit` is a path, an old text and a new text.
    """
    warrant(_propose_claim(project, *subjects, condition=condition)["id"])
    assert _recall_claim(project)["status"] == "active", _recall_claim(project)["reason"]
    path, original_text = edit[0], project.read(edit[0])
    project.edit(*edit)
    assert _recall_claim(project)["status"] == "stale"
    assert _recall_claim(project)["reason"], "the finding has no reason"
    project.write(path, original_text)
    assert _recall_claim(project)["status"] == "active", "the claim stays stale after a revert"

    name = condition.partition(":")[0]
    for malformed in (name, f"{name}:(", f"{name}:-1=ü"):
        project.run(*_build_propose_command(subjects, malformed))
        assert not project("status")["broken_plugins"], f"the checker raises on {malformed!r}"


def check_eviction(policy: EvictionPolicy) -> None:
    """Check that `policy` returns a deterministic order of the frames that it is given."""
    rng = random.Random(0)
    for frame_count in (0, 1, 2, 40):
        frames = tuple(
            Frame(
                f"a.x#f{number}",
                rng.choice(["symbol", "note"]),
                "",
                rng.choice([0, 1, 5000]),
                rng.choice([0.0, 1e9]),
                rng.randint(1, 9),
            )
            for number in range(frame_count)
        )
        order = list(policy.order(frames))
        assert len(set(order)) == len(order), "order() returns a frame twice"
        assert set(order) <= set(frames), "order() returns a frame that it was not given"
        assert list(policy.order(frames)) == order, "order() is not deterministic"
    assert order, "order() returns no frame"


def _build_propose_command(subjects: Sequence[str], condition: str) -> list[str]:
    options = ["--kind=invariant", "--statement=It holds.", f"--check={condition}", "--verify"]
    return ["theory", "propose", *(f"--subject={subject}" for subject in subjects), *options]


def _propose_claim(project: Scratch, *subjects: str, condition: str = "unchanged") -> Any:
    return project(*_build_propose_command(subjects, condition))["claims"][0]


def _recall_claim(project: Scratch) -> Any:
    return project("theory", "recall", "--status", "all")["claims"][0]


def _iter_corruptions(data: bytes) -> Iterator[bytes]:
    """Yield `data` truncated, or with invalid bytes inserted, at several offsets."""
    for index in range(CORRUPTION_COUNT):
        offset = len(data) * index // CORRUPTION_COUNT
        yield data[:offset] if index % 2 == 0 else data[:offset] + b"\xe9(" + data[offset:]


def _count_outcomes(ingester: Ingester, report: bytes) -> Counter[str]:
    outcomes: dict[str, str] = {}
    for entry in ingester.read(io.BytesIO(report)):
        assert isinstance(entry, TestResult | RunInfo)
        if isinstance(entry, TestResult):
            previous = outcomes.get(entry.id, "pass")
            outcomes[entry.id] = min(previous, entry.outcome, key=OUTCOMES_BY_SEVERITY.index)
    return Counter(outcomes.values())
