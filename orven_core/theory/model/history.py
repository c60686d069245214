"""The events of one claim in causal order. Timestamps are not used for ordering."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar, cast

from orven_core.api.claims import ClaimStatus
from orven_core.code.identity.fingerprints import Fingerprint
from orven_core.code.identity.subjects import Subject
from orven_core.theory.model.authorization import is_human
from orven_core.theory.model.records import ClaimRecord, Event, EventType, LogEntry, hash_json

TEST_PREFIX = "test:"
EVIDENCE_EVENTS = (EventType.OUTCOME, EventType.CITE)

Fields = TypeVar("Fields", ClaimRecord, Event)


class HistoryStep(NamedTuple):
    """An event with its position in a claim's history, which is a partial order."""

    event: Event
    author: str
    at: str
    bit: int
    """A power of two that identifies this step."""
    ancestor_bits: int
    """The union of the bits of all steps that precede it."""
    is_committed: bool = True
    """False for a local result, and for one from the evidence branch."""

    def is_after(self, step: "HistoryStep") -> bool:
        return bool(self.ancestor_bits & step.bit)

    def is_before_any(self, steps: Iterable["HistoryStep"]) -> bool:
        return any(step.is_after(self) for step in steps)


class ClaimBaseline(NamedTuple):
    """The state of the code for which a claim was proposed or affirmed."""

    subjects: list[Subject]
    checker_baselines: Mapping[str, Mapping[str, str]]
    step: HistoryStep | None
    """The affirmation, or None for the proposal."""


class ClaimHistory:
    """A claim's record and events, with the `records` that they refer to.

    `read_errors` describe the files that concern the claim and cannot be read.
    """

    def __init__(
        self,
        claim_id: str,
        record: ClaimRecord,
        entries: Iterable[LogEntry],
        records: Mapping[str, Mapping[str, Any]],
        read_errors: Sequence[str] = (),
        local: bool = False,
    ) -> None:
        self.id = claim_id
        self.record = record
        self.records = records
        self.read_errors = read_errors
        self.local = local
        # Evidence that was forgotten or set aside has no effect, but that must not undo a failure.
        self.steps = [
            step
            for step in _sort_topologically(entries)
            if step.event["type"] not in EVIDENCE_EVENTS
            or step.event["record"] in records
            or step.event.get("outcome") == "fail"
        ]
        for adoption in self.filter_steps(EventType.ADOPT):
            self.record = _apply_adoption(self.record, adoption.event)
            self.steps = [
                step._replace(event=_apply_adoption(step.event, adoption.event))
                if not step.is_after(adoption)
                else step
                for step in self.steps
            ]

    def filter_steps(self, *event_types: str) -> list[HistoryStep]:
        return [step for step in self.steps if step.event["type"] in event_types]

    def get_human_affirmations(self) -> list[HistoryStep]:
        """Return the latest affirmation by a human. Merged branches may each have one."""
        affirmations = self.filter_steps(EventType.AFFIRM)
        return filter_latest([step for step in affirmations if is_human(step.author)])

    def get_refutation(self) -> HistoryStep | None:
        """Return the last refutation that no affirmation by a human follows."""
        return _find_unrevoked(self.filter_steps(EventType.REFUTE), self.get_human_affirmations())

    def get_closure(self) -> HistoryStep | None:
        """Return the last supersession, or else the last retirement that no affirmation follows."""
        if supersessions := self.filter_steps(EventType.SUPERSEDE):
            return supersessions[-1]
        retirements = self.filter_steps(EventType.RETIRE)
        return _find_unrevoked(retirements, self.filter_steps(EventType.AFFIRM))

    def get_baselines(self) -> list[ClaimBaseline]:
        """Return the baseline of each latest affirmation, or else that of the proposal."""
        steps = filter_latest(self.filter_steps(EventType.AFFIRM))
        baselines = [_build_baseline(step.event, step) for step in reversed(steps)]
        return baselines or [_build_baseline(self.record, None)]

    def get_last_locations(self, baseline: ClaimBaseline) -> list[list[Subject]]:
        """Return each subject of `baseline` as its latest moves recorded it, or else unchanged."""
        moves = self.filter_steps(EventType.MOVE)
        moves = [step for step in moves if not (baseline.step and baseline.step.is_after(step))]
        locations = []
        for subject in baseline.subjects:
            steps = [step for step in moves if subject.selector in step.event["moved"]]
            targets = (step.event["moved"][subject.selector] for step in filter_latest(steps))
            locations.append(list(map(Subject.from_json, targets)) or [subject])
        return locations

    def list_subject_names(self, selector: str) -> list[str]:
        """Return all selectors of the subject last affirmed as `selector`, the oldest first."""
        names = {subject["selector"]: [subject["selector"]] for subject in self.record["subjects"]}
        for step in self.steps:
            for origin, subject in step.event.get("moved", {}).items():
                names.setdefault(origin, [origin]).append(subject["selector"])
            if affirmed := [subject["selector"] for subject in step.event.get("subjects", ())]:
                chains = {chain[-1]: chain for chain in names.values()}
                removed = [chain for chain in names.values() if chain[-1] not in affirmed]
                added = [name for name in affirmed if name not in chains]
                if len(removed) == len(added) == 1:  # One subject replaced by another is a rename.
                    chains[added[0]] = removed[0] + added
                names = {name: chains.get(name, [name]) for name in affirmed}
        return names.get(selector, [selector])

    def list_cited_evidence(self) -> list[str]:
        """Return the ids of the cited evidence records that still exist."""
        events = (step.event for step in self.filter_steps(EventType.CITE))
        record_ids = self.record["evidence"] + [event["record"] for event in events]
        return [record_id for record_id in record_ids if record_id in self.records]

    def get_conditions(self) -> list[str]:
        """Return the claim's conditions, with the tests and time limit that affirmations set."""
        conditions, affirmations = self.record["conditions"], self.filter_steps(EventType.AFFIRM)
        if steps := [step for step in affirmations if step.event.get("record") in self.records]:
            tests = [name for step in filter_latest(steps) for name in self._get_tests(step)]
            conditions = replace_tests(conditions, tests)
        conditions = conditions or ["unchanged"]
        events = (step.event for step in self.get_human_affirmations())
        durations = [event["lasts"] for event in events if "lasts" in event]
        if durations and not any(condition.startswith("attested:") for condition in conditions):
            return [*conditions, f"attested:{min(durations)}s"]
        return conditions

    def list_test_names(self) -> list[str]:
        return extract_test_names(self.get_conditions())

    def get_test_names_by_hash(self) -> dict[str, str]:
        """Return the claim's current and original tests, by the hashes that events use for them."""
        names = extract_test_names([*self.record["conditions"], *self.get_conditions()])
        return {hash_json(name): name for name in names}

    def get_recorded_statuses(self) -> list[str]:
        """Return the status of the latest transition. Merged branches may each have one."""
        steps = filter_latest(self.filter_steps(EventType.TRANSITION))
        return sorted({step.event["status"] for step in steps}) or [ClaimStatus.PROPOSED.value]

    def get_note(self, step: HistoryStep) -> str:
        return str(self.records.get(step.event.get("note", ""), {}).get("text", ""))

    def _get_tests(self, affirmation: HistoryStep) -> list[str]:
        tests = self.records[affirmation.event["record"]].get("tests")
        return tests if isinstance(tests, list) else []


def filter_latest(steps: Sequence[HistoryStep]) -> list[HistoryStep]:
    """Return those of `steps` that precede no other of them."""
    ancestor_bits = 0
    for step in steps:
        ancestor_bits |= step.ancestor_bits
    return [step for step in steps if not step.bit & ancestor_bits]


def extract_test_names(conditions: Iterable[str]) -> list[str]:
    return [text.removeprefix(TEST_PREFIX) for text in conditions if text.startswith(TEST_PREFIX)]


def replace_tests(conditions: Iterable[str], test_names: Iterable[str]) -> list[str]:
    """Return `conditions` with conditions for `test_names` in place of its test conditions."""
    other_conditions = [text for text in conditions if not text.startswith(TEST_PREFIX)]
    return [*dict.fromkeys(TEST_PREFIX + name for name in test_names), *other_conditions]


def format_fingerprint(fingerprint: Fingerprint) -> str:
    """Return `fingerprint` in the form that events store, which omits its `origins`."""
    method, digest, text_digest, plain, untyped, portable, _ = fingerprint
    if not plain:
        return f"{digest}:{text_digest}:{method}"
    # To an older release, this is a fingerprint of encoding 1 with an unknown method.
    return f"{plain}:{text_digest}:{method}:{digest}:{untyped}:{portable}"


def parse_fingerprint(formatted: str) -> Fingerprint:
    plain, text_digest, method = formatted.split(":", 2)
    if method.startswith("1 ") or method.count(":") < 3:
        return Fingerprint(method, plain, text_digest)
    method, digest, untyped, portable = method.rsplit(":", 3)
    return Fingerprint(method, digest, text_digest, plain, untyped, portable)


def adopt_fingerprint(old: str, new: str) -> str:
    """Return `new` if `old` is a fingerprint of the same code in encoding 1, and else `old`."""
    are_fingerprints = old.count(":") >= 2 and new.count(":") >= 2
    is_outdated = are_fingerprints and not parse_fingerprint(old).plain
    return new if is_outdated and is_same_code([old], [new]) else old


def is_same_code(first: Sequence[str], second: Sequence[str]) -> bool:
    """Return whether two lists of formatted fingerprints match pairwise."""
    return len(first) == len(second) and all(
        left == right or parse_fingerprint(left).matches(parse_fingerprint(right))
        for left, right in zip(first, second, strict=True)
    )


def extract_fingerprints(subjects: Iterable[dict[str, Any]]) -> list[str]:
    """Return the formatted fingerprint of each of the serialized `subjects`."""
    return [format_fingerprint(Fingerprint.from_json(item["fingerprint"])) for item in subjects]


def _apply_adoption(fields: Fields, adoption: Event) -> Fields:
    """Return `fields` with the fingerprints of `adoption`, if they describe the same code."""
    new_code = [
        format_fingerprint(Fingerprint.from_json(item)) for item in adoption["fingerprints"]
    ]
    result: dict[str, Any] = dict(fields)
    old_code = result.get("code") or extract_fingerprints(result.get("subjects", ()))
    if not is_same_code(old_code, new_code):
        return fields
    code = list(map(adopt_fingerprint, old_code, new_code))
    if "subjects" not in result:
        return cast(Fields, result | {"code": code})
    rows = zip(result["subjects"], adoption["fingerprints"], old_code, code, strict=True)
    result["subjects"] = [
        subject if new == old else subject | {"fingerprint": fingerprint}
        for subject, fingerprint, old, new in rows
    ]
    result["baselines"] = {
        condition_hash: {
            key: adopt_fingerprint(
                value, adoption["baselines"].get(condition_hash, {}).get(key, "")
            )
            for key, value in values.items()
        }
        for condition_hash, values in result["baselines"].items()
    }
    return cast(Fields, result)


def _build_baseline(fields: Event | ClaimRecord, step: HistoryStep | None) -> ClaimBaseline:
    subjects = list(map(Subject.from_json, fields["subjects"]))
    return ClaimBaseline(subjects, fields["baselines"], step)


def _find_unrevoked(steps: list[HistoryStep], revokers: list[HistoryStep]) -> HistoryStep | None:
    """Return the last of `steps` that none of `revokers` follows."""
    return next((step for step in reversed(steps) if not step.is_before_any(revokers)), None)


def _sort_topologically(entries: Iterable[LogEntry]) -> list[HistoryStep]:
    """Return the steps of `entries`, each after those that it follows, and otherwise by log id."""
    pending = {entry.log_id: entry for entry in entries}
    bits_by_log: dict[str, int] = {}
    steps: list[HistoryStep] = []
    stack = sorted(pending, reverse=True)
    while stack:
        if (entry := pending.get(stack[-1])) is None:
            stack.pop()
            continue
        # A log id is a hash that covers the ids of its parents, so there is no cycle.
        parent_ids = entry.parent_ids
        if pending_parent_ids := [log_id for log_id in parent_ids if log_id in pending]:
            stack += pending_parent_ids
            continue
        ancestor_bits = 0
        for log_id in parent_ids:
            ancestor_bits |= bits_by_log.get(log_id, 0)
        for event in entry.events:
            bits = 1 << len(steps), ancestor_bits
            steps.append(HistoryStep(event, entry.author, entry.at, *bits, entry.is_committed))
            ancestor_bits |= steps[-1].bit
        bits_by_log[entry.log_id] = ancestor_bits
        del pending[entry.log_id]
    return steps
