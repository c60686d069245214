"""A scratch project with sample code, and the `orven theory` commands that tests repeat."""

import json
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import pytest

from orven_testing import Scratch

DATA_DIRECTORIES = (".orven", ".git/orven")
DAY_SECONDS = 86_400
EVIDENCE_SUMMARY = "All green."
REFUND_SELECTOR = "pay.py#apply_refund"
ROUNDING_SELECTOR = "pay.py#round_cents"
REFUND_TEST_ID = "test_pay.py::test_once"
PAYMENT_SOURCE = '''\
def apply_refund(order, amount):
    """Take a refund off an order."""
    if order.refunded:
        return order.total
    order.total -= round_cents(amount)
    order.refunded = True
    return order.total


def round_cents(amount):
    return int(amount * 100 + 0.5) / 100
'''
PAYMENT_TEST_SOURCE = """\
from pay import apply_refund


def test_once(order):
    assert apply_refund(order, 5) == apply_refund(order, 5)
"""


class Sample(NamedTuple):
    """Source files by path, with the default subject and test for claims about them."""

    files: Mapping[str, str]
    subject: str
    test_id: str


PAYMENT_SAMPLE = Sample(
    {"pay.py": PAYMENT_SOURCE, "test_pay.py": PAYMENT_TEST_SOURCE}, REFUND_SELECTOR, REFUND_TEST_ID
)


class TheoryProject(Scratch):
    """A scratch project in which tests make claims about `sample`."""

    def __init__(self, root: Path | str, sample: Sample = PAYMENT_SAMPLE) -> None:
        super().__init__(root)
        self.sample = sample

    def write_sample_files(self) -> Self:
        for path, source in self.sample.files.items():
            self.write(path, source)
        return self

    def write_refund_version(self, version: int) -> None:
        """Write `pay.py` with a body of `apply_refund` unique to `version`. 0 is the original."""
        self.write("pay.py", PAYMENT_SOURCE.replace("= True", f"= {version or True}"))

    def write_proposals(self, proposals: Iterable[object], path: str = "claims.jsonl") -> Path:
        """Write `proposals` as input for `theory propose --from`, and return the file."""
        return self.write(path, "".join(f"{json.dumps(proposal)}\n" for proposal in proposals))

    def clone(self, directory: Path, *options: str) -> Self:
        self.git("clone", "-q", *options, ".", str(directory))
        return type(self)(directory, self.sample)

    def build_proposal(
        self, *options: str, statement: str = "A refund applies once.", subject: str | None = None
    ) -> tuple[str, ...]:
        """Return the command line that proposes an invariant, followed by `options`."""
        fields = ("--subject", subject or self.sample.subject, "--statement", statement)
        return ("theory", "propose", "--kind", "invariant", *fields, *options)

    def propose_claim(self, *options: str, **fields: str) -> str:
        """Propose and verify a claim, and return its id. Takes what `build_proposal` takes."""
        (claim,) = self(*self.build_proposal("--verify", *options, **fields))["claims"]
        return str(claim["id"])

    def attest_claim(self, claim_id: str, *options: str) -> Any:
        """Run `theory attest`, and return the claim as the command reports it."""
        return self("theory", "attest", claim_id, *options)["claims"][0]

    def record_outcome(self, outcome: str) -> Any:
        """Record a CI run in which the sample's test had `outcome`, and return the result."""
        fields = ("--kind", "ci-run", "--source", "ci", "--summary", EVIDENCE_SUMMARY)
        return self("theory", "evidence", *fields, "--test", f"{self.sample.test_id}={outcome}")

    def record_document(self, summary: str = "The ledger manual says so.") -> str:
        """Record evidence of the kind `document`, and return its id."""
        fields = ("--kind", "document", "--source", "wiki", "--summary", summary)
        return str(self("theory", "evidence", *fields)["id"])

    def create_derivation_chain(self) -> list[str]:
        """Return the ids of a new document and three new claims, each derived from the last."""
        record_ids = [self.record_document()]
        for statement, subject in (
            ("Root.", REFUND_SELECTOR),
            ("Child.", ROUNDING_SELECTOR),
            ("Leaf.", ROUNDING_SELECTOR),
        ):
            options = ("--derived-from", record_ids[-1])
            record_ids.append(self.propose_claim(*options, statement=statement, subject=subject))
        return record_ids

    def get_claims(self, key: str = "id") -> dict[str, Any]:
        """Return the claims of every status, indexed by their field `key`."""
        claims = self("theory", "recall", "--status", "all", "--budget", "0")["claims"]
        return {claim[key]: claim for claim in claims}

    def get_claim(self, claim_id: str) -> Any:
        return self.get_claims()[claim_id]

    def get_status(self, claim_id: str) -> str:
        return str(self.get_claim(claim_id)["status"])

    def get_reason(self, claim_id: str) -> str:
        return str(self.get_claim(claim_id)["reason"])

    def list_store_files(self, directory: str = "*") -> set[Path]:
        """Return the shared store's files in `directory`: `log`, `records` or, by default, both."""
        return set(self.root.glob(f".orven/theory/{directory}/*/*.json"))

    def find_record_file(self, record_id: str) -> Path:
        return next(self.root.glob(f".orven/**/{record_id}.json"))

    def list_cache_files(self) -> list[Path]:
        return list(self.root.glob(".orven/local/theory.db*"))

    def delete_cache(self) -> None:
        for file in self.list_cache_files():
            file.unlink()


def summarize_transitions(result: Mapping[str, Any]) -> list[tuple[str | None, str | None, str]]:
    """Return the old status, new status and trigger of each transition in a command's `result`."""
    return [
        (transition["from"], transition["to"], transition["trigger"])
        for transition in result["transitions"]
    ]


def list_ids(records: Iterable[Mapping[str, Any]]) -> list[str]:
    return [record["id"] for record in records]


def set_principal(monkeypatch: pytest.MonkeyPatch, principal: str) -> None:
    """Run later commands as `principal`, such as `agent:a` or `human:h`."""
    monkeypatch.setenv("ORVEN_AGENT_ID", principal)


def advance_clock(monkeypatch: pytest.MonkeyPatch, days: int) -> None:
    get_time = time.time
    monkeypatch.setattr(time, "time", lambda: get_time() + days * DAY_SECONDS)
