"""`orven theory propose`, `verify` and `attest`."""

import io
import sys
from functools import cache
from pathlib import Path
from typing import Annotated, TextIO, cast

from typer import Argument, Option

from orven_cli.command import Output, command
from orven_cli.theory.options import Text, Texts, build_output, reject_usage_if
from orven_core.api.claims import CLAIM_KINDS
from orven_core.operations.theory.attest import attest_claim
from orven_core.operations.theory.proposals import Proposal, read_proposals
from orven_core.operations.theory.propose import propose_claims
from orven_core.operations.theory.verify import verify_theory
from orven_core.project.project import Project
from orven_core.render import theory as render

MoreSubjects = Annotated[
    Texts, Argument(metavar="[SELECTOR]...", help="More subjects, after --subject.")
]


@command
def run_propose(
    project: Project,
    more_subjects: MoreSubjects = None,
    kind: Annotated[Text, Option(help=f"One of {', '.join(CLAIM_KINDS)}.")] = None,
    subject: Annotated[
        Texts, Option(metavar="SELECTOR...", help="Its symbols, files, directories or globs.")
    ] = None,
    statement: Annotated[Text, Option(help="The text of the claim.")] = None,
    test: Annotated[Texts, Option(metavar="ID", help="It holds while this test passes.")] = None,
    check: Annotated[Texts, Option(metavar="NAME[:ARG]", help="Another condition.")] = None,
    attested_for: Annotated[Text, Option(metavar="90d", help="A person must renew it.")] = None,
    evidence: Annotated[Texts, Option(metavar="ID", help="Evidence that it cites.")] = None,
    supersedes: Annotated[Text, Option(metavar="ID", help="A claim that it closes.")] = None,
    derived_from: Annotated[Texts, Option(metavar="ID", help="What it depends on.")] = None,
    local: Annotated[bool, Option("--local", help="Keep it out of git.")] = False,
    expires: Annotated[Text, Option(metavar="30d", help="Close it after this time.")] = None,
    verify: Annotated[bool, Option("--verify", help="Admit it now if it holds.")] = False,
    from_: Annotated[
        Text, Option("--from", metavar="FILE", help="Read claims as JSON Lines; - is stdin.")
    ] = None,
) -> Output:
    """Record a claim. Without a condition, it holds while its subjects are unchanged.

    One about a directory (DIR/), a glob or the whole project (.) holds while a file matches.
    """
    proposal = Proposal(
        kind=kind or "",
        statement=statement or "",
        subjects=[*(subject or ()), *(more_subjects or ())],
        tests=test or (),
        checks=check or (),
        attested_for=attested_for,
        evidence=evidence or (),
        supersedes=supersedes,
        derived_from=derived_from or (),
        local=local,
        expires=expires,
        verify=verify,
    )
    if from_ is None:
        message = "--kind, --subject and --statement are required without --from"
        reject_usage_if(kind is None or statement is None or not subject, message, "theory propose")
        proposals = [proposal]
    else:
        message = "--from can be combined only with --verify and --local"
        reject_usage_if(
            any(proposal._replace(local=False, verify=False)), message, "theory propose"
        )
        proposals = [
            entry._replace(verify=entry.verify or verify, local=entry.local or local)
            for entry in _read_input(project, from_)
        ]
    return build_output(propose_claims(project, proposals), render.format_written_claims)


@command
def run_verify(
    project: Project,
    strict: Annotated[
        bool,
        Option("--strict", help="Exit with 1 if a claim is stale, or a proposal's test fails."),
    ] = False,
) -> Output:
    """Admit the proposals that hold, and record changes of status and moved subjects."""
    result = verify_theory(project)
    failed = strict and bool(result.stale or result.failing_proposals)
    return build_output(result, render.format_verify_result, failed=failed)


@command
def run_attest(
    project: Project,
    claim: Annotated[str, Argument(metavar="ID")],
    more_subjects: MoreSubjects = None,
    refute: Annotated[bool, Option("--refute", help="Mark it as false.")] = False,
    retire: Annotated[bool, Option("--retire", help="Close it: its code was removed.")] = False,
    note: Annotated[Text, Option(help="The reason for the verdict.")] = None,
    for_: Annotated[Text, Option("--for", metavar="90d", help="The attestation period.")] = None,
    subject: Annotated[Texts, Option(metavar="SELECTOR...", help="Replace its subjects.")] = None,
    test: Annotated[Texts, Option(metavar="ID", help="Replace its tests.")] = None,
) -> Output:
    """Affirm a claim for the current code, or refute or retire it. Its tests must still pass."""
    reject_usage_if(refute and retire, "--refute cannot be combined with --retire", "theory attest")
    reject_usage_if(more_subjects and not subject, "attest takes one claim ID", "theory attest")
    verdict = "refute" if refute else "retire" if retire else "affirm"
    subjects = [*(subject or ()), *(more_subjects or ())]
    result = attest_claim(
        project, claim, verdict, note, duration=for_, subjects=subjects, tests=test or ()
    )
    return build_output(result, render.format_written_claims)


def _read_input(project: Project, name: str) -> list[Proposal]:
    """Read standard input for `-`, else the file `name` in the working directory or the root."""
    if name == "-":
        return _read_stream(sys.stdin)
    with (Path(name) if Path(name).exists() else project.root / name).open("rb") as stream:
        return read_proposals(stream, name)


@cache
def _read_stream(stream: TextIO) -> list[Proposal]:
    """Return the proposals in `stream`. They are cached, since the command may be retried."""
    return read_proposals(io.BufferedReader(cast("io.RawIOBase", stream.buffer)), "-")
