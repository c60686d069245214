"""`orven theory review`: the review queue, as a list or as an interactive session."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, redirect_stdout, suppress
from functools import partial
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from orven_cli import terminal
from orven_cli.command import Invocation, Output, command
from orven_core.api.claims import Claim
from orven_core.api.errors import OrvenError
from orven_core.operations.review import queue
from orven_core.operations.theory.attest import attest_claim
from orven_core.operations.theory.verify import WrittenClaims
from orven_core.project.project import Project, open_project
from orven_core.render import review as render
from orven_core.render.claims import format_kind, quote_text
from orven_core.render.text import format_count, to_single_line
from orven_core.theory.model.claim import needs_review
from orven_core.theory.model.ids import abbreviate_id

ACTIONS = {
    "y": "still true",
    "w": "reword",
    "n": "refute",
    "r": "retire",
    "p": "point elsewhere",
    "s": "skip",
    "q": "quit",
}
EXPAND_KEY = "a"
ANNOTATIONS_KEY = "t"
DIFF_STYLES = {"+": "green", "-": "red", "@": "dim", "…": "dim"}
RESERVED_LINES = 12
"""The lines of the screen that the claim and the menu take."""


@command
def run_review(
    project: Project,
    invocation: Invocation,
    limit: Annotated[int, typer.Option(min=0, help="Claims to list when not interactive.")] = 20,
) -> Output | None:
    """Review the stale and proposed claims one at a time, each with the diff of its subjects.

    Without a terminal, or with --json, it only lists them.
    """
    if invocation.json or not (sys.stdin.isatty() and invocation.stdout.isatty()):
        return Output(queue.build_review_queue(project, limit), render.format_queue)
    project.request.require_writable()
    claim_ids = queue.list_pending_claim_ids(project)
    # A second project makes each answer a separate operation, which is retried on its own.
    with closing(open_project(project.root)) as session_project, redirect_stdout(invocation.stdout):
        ReviewSession(session_project, terminal.create_console(invocation.stdout)).review_claims(
            claim_ids
        )
    return None


class ReviewSession:
    """An interactive review. Each answer is recorded at once, so quitting early loses none."""

    def __init__(self, project: Project, console: Console) -> None:
        self._project = project
        self._console = console
        self._action_counts: Counter[str] = Counter()

    def review_claims(self, claim_ids: list[str]) -> None:
        with suppress(KeyboardInterrupt, EOFError):
            for number, claim_id in enumerate(claim_ids, 1):
                if not self._review_claim(claim_id, f"{number} of {len(claim_ids)}"):
                    break
        answers = ", ".join(f"{action} {count}" for action, count in self._action_counts.items())
        summary = render.EMPTY_QUEUE_MESSAGE
        if pending_count := len(self._project.run(queue.list_pending_claim_ids)):
            summary = f"Still stale or proposed: {pending_count:,}."
        self._print_text(f"\nAnswered: {answers}. {summary}" if answers else summary, "bold")
        if self._action_counts.keys() - {"skip"}:
            self._print_text("Commit .orven/theory/ to share the answers.", "dim")

    def _review_claim(self, claim_id: str, position: str) -> bool:
        """Prompt until the claim is answered or skipped. Return False if the user quits."""
        while item := self._project.run(partial(queue.load_review_item, claim_id=claim_id)):
            self._print_item(item, position, truncate=True)
            actions, annotation_changes = dict(ACTIONS), {}
            if queue.has_only_annotation_changes(item.claim):
                annotation_changes = self._project.run(queue.find_annotation_changes)
                label = f"still true: all {len(annotation_changes):,} with only annotation changes"
                actions[ANNOTATIONS_KEY] = label
            while self._project.run(partial(queue.is_current, item=item)):
                key = self._read_key(actions)
                if key == "q":
                    return False
                if key == EXPAND_KEY:
                    self._print_item(item, position, truncate=False)
                elif key == ANNOTATIONS_KEY:
                    if self._affirm_all(annotation_changes):
                        return True
                elif key == "s" or self._record_answer(key, item):
                    self._action_counts[ACTIONS[key]] += 1
                    return True
            self._print_text("It changed after it was shown, so nothing was recorded.", "yellow")
        return True

    def _print_item(self, item: queue.ReviewItem, position: str, *, truncate: bool) -> None:
        claim, status_style = item.claim, terminal.STATUS_STYLES[item.claim.status]
        label = terminal.sanitize_text(
            f"{position} · {format_kind(claim)} {abbreviate_id(claim.id)} · "
        )
        title = Text.assemble(label, (claim.status, f"bold {status_style}"))
        rule_character = "-" if terminal.is_ascii() else "─"
        self._console.print()
        self._console.rule(title, align="left", style="dim", characters=rule_character)
        self._print_text(quote_text(claim.statement), "bold")
        details = f"by {claim.author}, while {', '.join(claim.conditions)}"
        self._print_text(to_single_line(details), "dim")
        self._print_text(to_single_line(claim.reason or ""), status_style)
        max_lines = max(5, (self._console.height - RESERVED_LINES) // (len(item.subjects) or 1))
        for diff in item.subjects:
            self._print_text(f"\n{render.format_diff_heading(diff)}", "cyan")
            for line in render.format_diff_lines(diff, max_lines) if truncate else diff.lines:
                self._print_text(line, DIFF_STYLES.get(line[:1], ""))
        if truncate and any(diff.lines[max_lines:] for diff in item.subjects):
            self._print_text(f"Press {EXPAND_KEY} to see it all.", "dim")

    def _read_key(self, actions: Mapping[str, str]) -> str:
        """Print the menu of `actions`, and return the first valid key that is pressed."""
        menu = (Text.assemble((key, "bold cyan"), f" {action}") for key, action in actions.items())
        self._console.print(Text("\n") + Text("  ").join(menu))
        while (key := typer.getchar().lower()) not in (*actions, EXPAND_KEY):
            if not key:
                raise EOFError
        return key

    def _affirm_all(self, changes: Mapping[str, Sequence[str]]) -> bool:
        """Affirm the claims in `changes`, and return whether any was affirmed."""
        try:
            count = self._project.run(partial(queue.affirm_annotation_changes, changes=changes))
        except OrvenError as error:
            terminal.print_error(error, sys.stdout)
            return False
        self._action_counts += Counter({ACTIONS["y"]: count})
        self._print_text(f"Affirmed {format_count(count, 'claim')}.", "green")
        return count > 0

    def _record_answer(self, key: str, item: queue.ReviewItem) -> bool:
        """Run the action of `key` on the claim of `item`, and return whether it was recorded."""
        operation = self._build_operation(key, item.claim)
        if not operation or not self._project.run(partial(queue.is_current, item=item)):
            return False
        try:
            result = self._project.run(operation)
        except OrvenError as error:
            terminal.print_error(error, sys.stdout)
            return False
        for claim in result.claims:
            status = f"{abbreviate_id(claim.id)} is {claim.closed or claim.status}"
            reason = f": {claim.reason}" if needs_review(claim) else ""
            style = "dim" if claim.closed else terminal.STATUS_STYLES[claim.status]
            self._print_text(to_single_line(status + reason), style)
        for warning in result.warnings:
            terminal.print_note(warning)
        return True

    def _build_operation(self, key: str, claim: Claim) -> Callable[[Project], WrittenClaims] | None:
        """Prompt for the arguments of the action of `key`. Return None if the user cancels."""
        with suppress(KeyboardInterrupt):
            if key == "y":
                return partial(attest_claim, claim_id=claim.id)
            if key in "nr":
                note = _read_line("Why (optional; Ctrl-C goes back): ")
                return partial(attest_claim, claim_id=claim.id, verdict=ACTIONS[key], note=note)
            if key == "p" and (subjects := self._read_subjects(claim)):
                return partial(attest_claim, claim_id=claim.id, subjects=subjects)
            if key == "w":
                old_statement = to_single_line(claim.statement)
                statement = _read_line("New statement: ", old_statement)
                if statement not in ("", terminal.sanitize_text(old_statement)):
                    return partial(queue.rewrite_statement, claim=claim, statement=statement)
        self._print_text("\nNothing was recorded.", "dim")
        return None

    def _read_subjects(self, claim: Claim) -> list[str]:
        """Prompt for the missing subjects, or else for all. Return [] if none is replaced."""
        old_selectors, selectors = [subject.selector for subject in claim.subjects], []
        for subject in claim.subjects:
            answer = ""
            if not subject.selector or all(old_selectors):
                choices = {str(number): name for number, name in enumerate(subject.candidates, 1)}
                for number, candidate in choices.items():
                    self._print_text(f"  {number} {to_single_line(candidate)}", "cyan")
                answer = _read_line(f"In place of {to_single_line(subject.name)}: ")
                answer = choices.get(answer, answer)
            selectors.append(answer or subject.selector or "")
        return selectors if all(selectors) and selectors != old_selectors else []

    def _print_text(self, text: str, style: str) -> None:
        self._console.print(Text(terminal.sanitize_text(text), style), soft_wrap=True)


def _read_line(prompt: str, initial_text: str = "") -> str:
    """Return a line of input, which starts as `initial_text` if the terminal has line editing."""
    if sys.platform != "win32":
        with suppress(ImportError):
            import readline  # noqa: PLC0415

            readline.set_startup_hook(
                lambda: readline.insert_text(terminal.sanitize_text(initial_text))
            )
    # `input` edits lines only on file descriptor 1, and `sys.stdout` is redirected.
    with redirect_stdout(sys.__stdout__ if os.isatty(1) else sys.stdout):
        return input(terminal.sanitize_text(prompt)).strip()
