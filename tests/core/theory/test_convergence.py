"""Clones that diverge reach the same statuses, however they are merged."""

import shutil
import tempfile
import time
from itertools import count
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from orven_core.operations.evidence.outcomes import record_evidence
from orven_core.operations.theory.attest import attest_claim
from orven_core.operations.theory.check import check_store
from orven_core.operations.theory.proposals import Proposal
from orven_core.operations.theory.propose import propose_claims
from orven_core.operations.theory.recall import recall_claims
from orven_core.operations.theory.verify import verify_theory
from orven_core.theory.evidence.outcome_recorder import ObservedOutcome
from support.theory import DAY_SECONDS, REFUND_TEST_ID, TheoryProject

CLONE_INDEXES = st.integers(0, 2)


class ModelEvent(NamedTuple):
    number: int
    claim_id: str
    kind: str
    code_version: int
    ancestors: frozenset[int]
    """The numbers of all events that the clone had when it recorded this one."""


def filter_latest(events):
    return [
        event for event in events if all(event.number not in other.ancestors for other in events)
    ]


def count_flips(run, runs):
    """Return the flips up to `run` since three passes in a row, and the passes in a row."""
    parents = filter_latest([earlier for earlier in runs if earlier.number in run.ancestors])
    counts = {parent: count_flips(parent, runs) for parent in parents}
    pass_count = min((passes for _, passes in counts.values()), default=0) + 1
    pass_count = pass_count if run.kind == "pass" else 0
    flip_counts = (flips + (parent.kind != run.kind) for parent, (flips, _) in counts.items())
    return 0 if pass_count >= 3 else max(flip_counts, default=0), pass_count


class StatusModel:
    """A reference implementation of the rules in docs/claims.md, over a set of events."""

    def __init__(self):
        self.events = set()
        self.code_version = 0

    def add_event(self, number, claim_id, kind):
        ancestors = frozenset(event.number for event in self.events)
        self.events.add(ModelEvent(number, claim_id, kind, self.code_version, ancestors))

    def find_events(self, claim_id, *kinds):
        return [
            event for event in self.events if event.claim_id == claim_id and event.kind in kinds
        ]

    def list_claim_ids(self):
        """Return the ids of the claims in the order in which they were proposed."""
        events = sorted(self.events)
        return [event.claim_id for event in events if event.kind in ("untested", "tested")]

    def find_affirmed_events(self, claim_id):
        """Return the numbers of the events that precede an affirmation of `claim_id`."""
        affirmations = self.find_events(claim_id, "affirm")
        return {number for event in affirmations for number in event.ancestors}

    def is_refuted(self, claim_id):
        affirmed = self.find_affirmed_events(claim_id)
        return any(event.number not in affirmed for event in self.find_events(claim_id, "refute"))

    def get_test_outcome(self, claim_id):
        """Return `pass`, `fail` or `flaky` for the current code, or None if no test ran on it."""
        all_runs = self.find_events(claim_id, "pass", "fail")
        runs = [run for run in all_runs if run.code_version == self.code_version]
        cleared = {number for run in runs if run.kind == "pass" for number in run.ancestors}
        if any(run.kind == "fail" and run.number not in cleared for run in runs):
            return "fail"
        affirmed = self.find_affirmed_events(claim_id)
        unexcused_runs = [run for run in runs if run.number not in affirmed]
        if any(count_flips(run, unexcused_runs)[0] >= 2 for run in filter_latest(unexcused_runs)):
            return "flaky"
        return "pass" if runs else None

    def is_warranted(self, claim_id):
        if self.find_events(claim_id, "tested"):
            return self.get_test_outcome(claim_id) == "pass"
        baselines = self.find_events(claim_id, "untested", "affirm")
        superseded = {number for event in baselines for number in event.ancestors}
        versions = {event.code_version for event in baselines if event.number not in superseded}
        return self.code_version in versions

    def get_status(self, claim_id):
        if self.is_refuted(claim_id):
            return "refuted"
        if not self.find_events(claim_id, "activate"):
            return "proposed"
        return "active" if self.is_warranted(claim_id) else "stale"


def copy_store(source, target):
    store_path = ".orven/theory"
    shutil.copytree(source.root / store_path, target.root / store_path, dirs_exist_ok=True)


class ConvergenceMachine(RuleBasedStateMachine):
    """Three clones, each with a `StatusModel`, that write independently and copy stores."""

    def __init__(self):
        super().__init__()
        self.directory = tempfile.TemporaryDirectory()
        roots = [Path(self.directory.name, name) for name in "abc"]
        self.clones = [TheoryProject(root).write_sample_files() for root in roots]
        self.projects = [clone.project("human:h") for clone in self.clones]
        self.models = [StatusModel() for _ in self.clones]
        self.counter = count()
        self.last_index = 0
        self.propose_claim(0, is_tested=True)
        self.propose_claim(0, is_tested=False)
        self.pull_store(1, 0)
        self.pull_store(2, 0)

    def run_operation(self, index, operation, *arguments, **options):
        """Run `operation` in clone `index`. The clocks of the clones are a day apart."""
        self.last_index, get_time = index, time.time
        with patch("time.time", lambda: get_time() + (1 - index) * DAY_SECONDS):
            return self.projects[index].run(
                lambda project: operation(project, *arguments, **options)
            )

    def add_event(self, index, claim_id, kind):
        self.models[index].add_event(next(self.counter), claim_id, kind)

    def activate_warranted_claims(self, index, claim_ids):
        model = self.models[index]
        for claim_id in claim_ids:
            if model.get_status(claim_id) == "proposed" and model.is_warranted(claim_id):
                self.add_event(index, claim_id, "activate")

    def recall_claims(self, index):
        return self.run_operation(index, recall_claims, status="all", budget=0).claims

    @rule(index=CLONE_INDEXES, is_tested=st.booleans())
    def propose_claim(self, index, is_tested):
        test_ids = ["t"] if is_tested else []
        proposal = Proposal("invariant", str(next(self.counter)), ["apply_refund"], test_ids)
        (claim,) = self.run_operation(index, propose_claims, [proposal]).claims
        self.add_event(index, claim.id, "tested" if is_tested else "untested")

    @rule(index=CLONE_INDEXES, version=st.integers(0, 1))
    def edit_code(self, index, version):
        self.clones[index].write_refund_version(version)
        self.models[index].code_version, self.last_index = version, index

    @rule(index=CLONE_INDEXES)
    def verify_claims(self, index):
        self.run_operation(index, verify_theory)
        self.activate_warranted_claims(index, self.models[index].list_claim_ids())

    @rule(
        index=CLONE_INDEXES,
        claim_index=st.integers(0, 2),
        verdict=st.sampled_from(["affirm", "refute"]),
    )
    def attest_claim(self, index, claim_index, verdict):
        claim_ids = self.models[index].list_claim_ids()
        claim_id = claim_ids[claim_index % len(claim_ids)]
        self.run_operation(index, attest_claim, claim_id, verdict)
        self.add_event(index, claim_id, verdict)
        self.activate_warranted_claims(index, [claim_id])

    @rule(index=CLONE_INDEXES, outcomes=st.lists(st.sampled_from(["pass", "fail"]), max_size=3))
    def record_outcomes(self, index, outcomes):
        def record_outcome(project, outcome):
            fields = {"kind": "ci-run", "source": "ci", "summary": "-", "totals": {}}
            codebase, results = project.open_codebase(), {"t": ObservedOutcome(outcome)}
            stored = record_evidence(project, codebase, outcomes=results, store_all=True, **fields)
            return project.theory.open_store().find_citing_claims([stored.id])

        model = self.models[index]
        tested_ids = [
            claim_id for claim_id in model.list_claim_ids() if model.find_events(claim_id, "tested")
        ]
        for outcome in outcomes:
            recorded_ids = self.run_operation(index, record_outcome, outcome)
            for claim_id in tested_ids:
                if claim_id in recorded_ids:
                    self.add_event(index, claim_id, outcome)
                else:  # Only an outcome that adds nothing may be omitted.
                    assert model.get_test_outcome(claim_id) == outcome
            self.activate_warranted_claims(index, tested_ids)

    @rule(index=CLONE_INDEXES, source_index=CLONE_INDEXES)
    def pull_store(self, index, source_index):
        if index != source_index:
            copy_store(self.clones[source_index], self.clones[index])
            self.models[index].events |= self.models[source_index].events
            self.last_index = index

    @invariant()
    def assert_statuses_match_model(self):
        model = self.models[self.last_index]
        expected = {claim_id: model.get_status(claim_id) for claim_id in model.list_claim_ids()}
        assert {claim.id: claim.status for claim in self.recall_claims(self.last_index)} == expected

    def teardown(self):
        try:
            for index, source_index in ((1, 2), (0, 1), (2, 0), (1, 0)):
                self.pull_store(index, source_index)
                self.edit_code(index, 0)
            self.assert_statuses_match_model()
            assert self.recall_claims(0) == self.recall_claims(1) == self.recall_claims(2)
            assert self.run_operation(0, check_store).problems == []
        finally:
            for project in self.projects:
                project.close()
            self.directory.cleanup()


def test_clones_converge_to_model_statuses():
    options = settings(
        max_examples=8,
        stateful_step_count=25,
        deadline=None,
        derandomize=True,
        phases=[Phase.generate],
    )
    run_state_machine_as_test(ConvergenceMachine, settings=options)


def get_statuses(project):
    return {claim_id: claim["status"] for claim_id, claim in project.get_claims().items()}


@pytest.fixture(scope="module")
def diverged_branches(tmp_path_factory):
    """A project with branches `left` and `right`, and the statuses expected after their merge.

    Each branch has its own proposal, test outcome and attestation.
    """
    project = TheoryProject(tmp_path_factory.mktemp("diverged")).write_sample_files()
    project.git("init", "-q", "-b", "main")
    tested_id = project.propose_claim("--test", REFUND_TEST_ID)
    untested_id = project.propose_claim(statement="Untested.")
    project.commit()
    expected_statuses = {tested_id: "stale", untested_id: "refuted"}
    for branch, outcome, options in (("left", "pass", []), ("right", "fail", ["--refute"])):
        project.git("switch", "-qc", branch, "main")
        expected_statuses[project.propose_claim(statement=branch)] = "active"
        project.commit()
        project.record_outcome(outcome)
        project.attest_claim(untested_id, *options)
        project.commit()
    return project, expected_statuses


@pytest.mark.parametrize(("ours", "theirs"), [("left", "right"), ("right", "left")])
@pytest.mark.parametrize(
    "git_commands",
    [
        pytest.param(["merge --no-edit {}"], id="merge"),
        pytest.param(["merge --squash {}"], id="squash"),
        pytest.param(["rebase {}"], id="rebase"),
        pytest.param(["cherry-pick {}", "cherry-pick {}~"], id="cherry-pick-in-reverse"),
    ],
)
def test_git_combines_branches_without_conflict(
    diverged_branches, tmp_path, git_commands, ours, theirs
):
    project, expected_statuses = diverged_branches
    clone = project.clone(tmp_path / "clone", "-b", ours)
    clone.get_claims()  # Fills the cache, which must then notice the new files.
    for command in git_commands:
        clone.git(*command.format(f"origin/{theirs}").split())
        assert clone("theory", "check")["problems"] == []
    assert get_statuses(clone) == expected_statuses


def test_merge_in_bare_repository_can_be_reverted(diverged_branches, tmp_path):
    project, expected_statuses = diverged_branches
    bare = project.clone(tmp_path / "bare", "--bare")
    tree = bare.git("merge-tree", "--write-tree", "left", "right")
    merge_commit = bare.git("commit-tree", tree, "-p", "left", "-p", "right", "-m", "-")
    bare.git("branch", "merged", merge_commit)
    clone = bare.clone(tmp_path / "clone", "-b", "merged", "-c", "core.autocrlf=true")
    assert {b"\r\n" in file.read_bytes() for file in clone.list_store_files()} == {True}
    assert get_statuses(clone) == expected_statuses
    clone("theory", "verify")
    clone.commit()
    clone.git("revert", "--no-edit", "origin/right")
    assert set(get_statuses(clone).values()) == {"active"}
    assert clone("theory", "check")["problems"] == []


def test_git_detects_no_rename_between_similar_records(theory_project, tmp_path):
    # Git would infer a directory rename, and report a conflict for each file added there.
    theory_project.commit()
    proposal = {
        "kind": "intent",
        "statement": "Same.",
        "subjects": ["apply_refund"],
        "verify": True,
    }
    proposals_file = TheoryProject(tmp_path).write_proposals([proposal])
    for branch in ("left", "right"):
        theory_project.git("switch", "-qc", branch, "main")
        theory_project("theory", "propose", "--from", proposals_file)
        theory_project.record_outcome("pass")
        theory_project("theory", "anchor")
        theory_project.commit()
    assert theory_project.git("diff", "-M", "--diff-filter=R", "--name-only", "left", "right") == ""
