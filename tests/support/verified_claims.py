"""Adding a claim to a project, for tests whose subject is not the theory."""

from typing import Any

from orven_testing import Scratch


def add_verified_claim(
    project: Scratch,
    subject: str,
    *options: str,
    kind: str = "invariant",
    statement: str = "It holds.",
) -> Any:
    """Propose and verify a claim on `subject`, and return its JSON object."""
    fields = ("--kind", kind, "--subject", subject, "--statement", statement)
    (claim,) = project("theory", "propose", *fields, "--verify", *options)["claims"]
    return claim
