"""After any writes, merges and restores, no query returns forgotten text, and a write erases it."""

import re
import shutil
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from support.theory import DATA_DIRECTORIES, REFUND_SELECTOR, TheoryProject

CLONE_INDEXES = st.sampled_from([0, 1])
CHOICES = st.integers(0, 99)
MARKER_PATTERN = re.compile(rb"marker\d+x")


def find_markers(content):
    return {marker.decode() for marker in MARKER_PATTERN.findall(content)}


class ModeledClone(TheoryProject):
    """A clone, with the markers of the claims that it should have received and forgotten."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.received_markers, self.forgotten_markers = set(), set()
        self.hidden_markers = set()
        """Of local claims that derive from a claim that the other clone forgot."""
        self.backups = []


class ErasureMachine(RuleBasedStateMachine):
    """Two clones whose claims each contain a unique marker that identifies their text."""

    def __init__(self, parent_directory):
        super().__init__()
        self.directory = Path(tempfile.mkdtemp(dir=parent_directory))
        origin = ModeledClone(self.directory / "first").write_sample_files()
        origin.git("init", "-q", "-b", "main")
        origin.commit()
        self.clones = [origin, origin.clone(self.directory / "second")]
        self.claim_ids, self.parent_markers, self.local_markers = {}, {}, set()

    @initialize()
    def share_first_claim(self):
        self.propose_claim(0, None, is_local=False)
        self.create_backup(0)
        self.pull_changes(1)

    @rule(index=CLONE_INDEXES, parent_choice=st.none() | CHOICES, is_local=st.booleans())
    def propose_claim(self, index, parent_choice, is_local):
        clone, marker = self.clones[index], f"marker{len(self.claim_ids)}x"
        parent = None if parent_choice is None else self.choose_marker(clone, parent_choice)
        options = ["--derived-from", self.claim_ids[parent]] if parent else []
        if is_local or parent in self.local_markers:
            options.append("--local")
            self.local_markers.add(marker)
        self.claim_ids[marker] = clone.propose_claim(*options, statement=f'Für "{marker}" <only>.')
        self.parent_markers[marker] = parent
        clone.received_markers.add(marker)
        self.assert_files_match_model(clone)

    @rule(index=CLONE_INDEXES, choice=CHOICES, by_text=st.booleans())
    def forget_claim(self, index, choice, by_text):
        clone = self.clones[index]
        if marker := self.choose_marker(clone, choice):
            selection = ("--yes", "--matching", marker) if by_text else (self.claim_ids[marker],)
            assert clone("theory", "forget", *selection)["verified"] is True
            clone.forgotten_markers.add(marker)
            self.assert_files_match_model(clone)

    @rule(index=CLONE_INDEXES, choice=CHOICES)
    def attest_claim(self, index, choice):
        clone = self.clones[index]
        if marker := self.choose_marker(clone, choice):
            clone.attest_claim(self.claim_ids[marker], "--note", f"I checked {marker}.")
            self.assert_files_match_model(clone)

    @rule(index=CLONE_INDEXES)
    def create_backup(self, index):
        clone = self.clones[index]
        clone("theory", "anchor")
        self.assert_files_match_model(clone)
        clone("theory", "render")
        backup = Path(tempfile.mkdtemp(dir=self.directory), "copy")
        for path in DATA_DIRECTORIES:
            shutil.copytree(clone.root / path, backup / path)
        clone.backups.append(backup)

    @rule(
        index=CLONE_INDEXES,
        choice=CHOICES,
        path=st.sampled_from([".orven/theory", *DATA_DIRECTORIES, ""]),
    )
    def restore_backup(self, index, choice, path):
        clone = self.clones[index]
        if clone.backups and (backup := clone.backups[choice % len(clone.backups)] / path).exists():
            shutil.copytree(backup, clone.root / path, dirs_exist_ok=True)
            self.assert_queries_match_model(clone)

    @rule(index=CLONE_INDEXES)
    def pull_changes(self, index):
        clone, remote = self.clones[index], self.clones[1 - index]
        clone.commit()
        remote.commit()
        clone.git("pull", "-q", "--no-rebase", "--no-edit", str(remote.root), "main")
        visible_local_markers = self.get_expected_markers(clone) & self.local_markers
        clone.received_markers |= remote.received_markers - self.local_markers
        clone.forgotten_markers |= remote.forgotten_markers - self.local_markers
        clone.hidden_markers |= visible_local_markers - self.get_expected_markers(clone)
        self.assert_queries_match_model(clone)

    def teardown(self):
        for index, clone in enumerate(self.clones):
            self.pull_changes(index)
            clone("theory", "verify")
            self.assert_files_match_model(clone)
            if hidden_ids := [self.claim_ids[marker] for marker in clone.hidden_markers]:
                clone("theory", "forget", *hidden_ids)
                clone.hidden_markers.clear()
                self.assert_files_match_model(clone)
            assert clone("theory", "check")["problems"] == []

    def is_erased(self, clone, marker):
        """Return whether `clone` forgot the claim with `marker` or one of its ancestors."""
        return marker is not None and (
            marker in clone.forgotten_markers or self.is_erased(clone, self.parent_markers[marker])
        )

    def get_expected_markers(self, clone):
        return {marker for marker in clone.received_markers if not self.is_erased(clone, marker)}

    def choose_marker(self, clone, choice):
        markers = sorted(self.get_expected_markers(clone))
        return markers[choice % len(markers)] if markers else None

    def assert_files_match_model(self, clone):
        paths = (path for name in DATA_DIRECTORIES for path in (clone.root / name).rglob("*"))
        files = filter(Path.is_file, paths)
        content = b"".join(file.read_bytes() for file in files)
        assert find_markers(content) == self.get_expected_markers(clone) | clone.hidden_markers

    def assert_queries_match_model(self, clone):
        expected_markers = self.get_expected_markers(clone)
        assert find_markers(str(clone.get_claims()).encode()) == expected_markers
        files = clone.list_store_files()
        anchor_id = min(file.stem for file in files if b'"anchor"' in file.read_bytes())
        results = [
            clone("theory", "export", "--local"),
            clone("theory", "diff", anchor_id),
            clone("theory", "diff", "HEAD~", "HEAD"),
            clone("show", REFUND_SELECTOR),
        ]
        assert find_markers(str(results).encode()) <= expected_markers


def test_forgotten_text_never_reappears(tmp_path):
    run_state_machine_as_test(
        lambda: ErasureMachine(tmp_path),
        settings=settings(
            max_examples=6,
            stateful_step_count=14,
            deadline=None,
            derandomize=True,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
