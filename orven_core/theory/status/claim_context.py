"""A claim matched against one state of the code: its subjects' locations, and its `ClaimView`."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from orven_core.api.checkers import Affirmation, ImportView, SubjectView, TestStanding
from orven_core.api.claims import SubjectLocation, Trigger
from orven_core.api.queries import EdgeEnd, Entrypoint, QueryResult
from orven_core.api.selector import Selector
from orven_core.api.symbols import Symbol
from orven_core.code.file_groups import WHOLE_PROJECT, list_group_files
from orven_core.code.identity import groups
from orven_core.code.identity.fingerprint_encoding import hash_tokens
from orven_core.code.identity.fingerprints import Fingerprint, compute_interface_fingerprint
from orven_core.code.identity.subjects import Doubt, Location, Subject
from orven_core.code.queries.definitions import CALLERS, ENTRYPOINTS, FILES
from orven_core.code.roles import get_file_role
from orven_core.code.symbol_text import read_text
from orven_core.code.symbols import SourceFile, get_short_name
from orven_core.common.paths import ORVEN_DIRECTORY
from orven_core.theory.model.history import (
    ClaimBaseline,
    ClaimHistory,
    extract_fingerprints,
    format_fingerprint,
    is_same_code,
)
from orven_core.theory.model.records import parse_timestamp
from orven_core.theory.status.evaluation_context import EvaluationContext, is_unchanged_in_place
from orven_core.theory.status.input_keys import ALL_FILES, FILE_PREFIX, GROUP_PREFIX, QUERY_PREFIX
from orven_core.theory.status.outcomes import TestOutcomes

DOUBT_REASONS: Mapping[str, str] = {
    Doubt.SWAPPED: "{old} and {new} have swapped names",
    Doubt.COPIED: "{old} is gone, and {new} may be a copy that existed beside it",
    Doubt.RENAMED: "{old} is now {new}, and its name has behaviour",
}


class SubjectMatch(NamedTuple):
    """A subject as in the claim's baseline, as last recorded, and as located in the code."""

    subject: Subject
    last_seen: Subject
    location: Location
    is_rebound: bool = False
    """Whether a name that it imports now refers to other code, and not to code that moved."""

    @property
    def doubt(self) -> str:
        """The `Doubt` about a move since the baseline, or "" if there is none."""
        symbol = self.location.symbol
        has_moved = symbol and symbol.selector != self.subject.selector
        return (self.location.doubt or self.last_seen.doubt) if has_moved else ""

    @property
    def fingerprint(self) -> Fingerprint | None:
        """The current fingerprint. With a `doubt` or `is_rebound`, no earlier one matches it."""
        symbol, fingerprint = self.location.symbol, self.location.fingerprint
        if not symbol or not fingerprint or not (self.doubt or self.is_rebound):
            return fingerprint
        salt = [symbol.name, fingerprint.origins]
        digest, text = (
            hash_tokens([salt, [item]]) for item in (fingerprint.digest, fingerprint.text)
        )
        return Fingerprint(fingerprint.method, digest, text)

    @property
    def changed(self) -> bool:
        """Whether the subject is missing, or its code differs from the baseline."""
        fingerprint = self.fingerprint
        return fingerprint is None or not fingerprint.matches(self.subject.fingerprint)

    @property
    def is_up_to_date(self) -> bool:
        """Whether `last_seen` still has the subject's selector and code."""
        return is_unchanged_in_place(self.last_seen, self.location)

    def to_subject_location(self) -> SubjectLocation:
        selector = symbol.selector if (symbol := self.location.symbol) else None
        return SubjectLocation(selector, self.subject.selector, self.location.candidates)


class ClaimContext:
    """One baseline of a claim, matched against the code.

    It implements the plugin API's `ClaimView`, which documents the methods that checkers call.
    """

    def __init__(
        self,
        history: ClaimHistory,
        claim_baseline: ClaimBaseline,
        matches: list[SubjectMatch],
        evaluation_context: EvaluationContext,
    ) -> None:
        self.history = history
        self.claim_baseline = claim_baseline
        self.matches = matches
        self.evaluation_context = evaluation_context
        self.now = evaluation_context.now
        self.baseline: Mapping[str, str] = {}
        """The state that was saved by the checker that is running."""
        self.input_keys: set[str] = set()
        """The inputs that the evaluation has read so far."""
        self._codebase = evaluation_context.codebase
        self._test_outcomes: dict[str, TestOutcomes] = {}

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        """The located subjects by selector, with its files in place of each group."""
        return {
            symbol.selector: symbol
            for match in self.matches
            for symbol in self._list_symbols(match)
        }

    @cached_property
    def fingerprints(self) -> list[str]:
        """The subjects' current fingerprints; empty if a subject is missing."""
        fingerprints = list(filter(None, (match.fingerprint for match in self.matches)))
        is_complete = len(fingerprints) == len(self.matches)
        return list(map(format_fingerprint, fingerprints)) if is_complete else []

    @cached_property
    def subjects(self) -> list[SubjectView]:
        pairs = zip(self.matches, self.fingerprints, strict=True)
        return [view for pair in pairs for view in self._iter_views(*pair)]

    def find_unavailable_subject(self) -> tuple[str, str] | None:
        """Return a trigger and a reason if a subject is missing, unreadable or does not parse."""
        for _, last_seen, location, _ in self.matches:
            if location.symbol is None:
                candidates = ", ".join(location.candidates[:3])
                suggestion = f"; it may now be {candidates}" if candidates else ""
                predicate = "matches no file" if last_seen.is_group else f"is missing{suggestion}"
                missing = Trigger.SUBJECT_MISSING, f"{last_seen.selector} {predicate}"
                return self.evaluation_context.get_unreadable_reason(last_seen) or missing
            if last_seen.is_group:
                is_read = location.fingerprint != groups.EXISTENCE_FINGERPRINT
                if is_read and (
                    reason := groups.find_unavailable_reason(self._codebase, last_seen)
                ):
                    return Trigger.CONTENT_UNAVAILABLE, reason
                continue
            file = self._codebase.get_file(location.symbol.path)
            if file and not file.content_id:
                return Trigger.CONTENT_UNAVAILABLE, f"{file.path} is skipped: {file.skip_reason}"
            if file and file.has_conflict:
                return Trigger.SYNTAX_ERROR, f"{file.path} has conflict markers"
            if any(part.broken for part in location.symbol.parts):
                return Trigger.SYNTAX_ERROR, f"{location.symbol.selector} does not parse"
        return None

    def find_subject_problem(self) -> tuple[str, str] | None:
        """Return a trigger and a reason if the subjects make the claim stale under any condition.

        After a move with a doubt, that lasts until an affirmation; with tests, until they pass.
        """
        if problem := self.find_unavailable_subject():
            return problem
        for match in self.matches:
            if match.doubt and not self.history.list_test_names():
                template = DOUBT_REASONS.get(match.doubt, "{old} may now be {new}")
                new_selector = match.to_subject_location().selector
                return Trigger.CODE_CHANGED, template.format(
                    old=match.subject.selector, new=new_selector
                )
        return None

    def list_moved_matches(self) -> list[SubjectMatch]:
        """Return the subjects that moved or changed since last recorded; files if they moved."""
        return [
            match
            for match in self.matches
            if (symbol := match.location.symbol) and not match.is_up_to_date
            if symbol.name or symbol.selector != match.last_seen.selector
            if not self.find_unavailable_subject()
        ]

    def describe_moves(self, subjects: Mapping[str, Subject]) -> dict[str, dict[str, Any]]:
        """Return the `moved` field of an event. `subjects` describe the new symbols."""
        return {
            match.subject.selector: subjects[symbol.selector]._replace(doubt=match.doubt).to_json()
            for match in self.list_moved_matches()
            if (symbol := match.location.symbol)
        }

    def get_test_outcomes(self, name: str) -> TestOutcomes:
        if name not in self._test_outcomes:
            # A bound method would create a reference cycle, which delays freeing this context.
            lookup = partial(_read_fingerprint, self.evaluation_context, self.input_keys)
            self._test_outcomes[name] = TestOutcomes(
                self.history,
                name,
                self.fingerprints,
                lookup,
                self.evaluation_context.run_context,
                self.input_keys,
            )
        return self._test_outcomes[name]

    def same(self, one: str, other: str) -> bool:
        return is_same_code([one], [other])

    def text(self, subject: SubjectView) -> str:
        # A new claim may name a group, and must not probe the credential files in it.
        codebase = self._codebase.served_view if subject.group else self._codebase
        return read_text(codebase, self.symbols[subject.selector])

    def interface(self, subject: SubjectView) -> str:
        symbol = self.symbols[subject.selector]
        return format_fingerprint(compute_interface_fingerprint(self._codebase, symbol))

    def callees(self, subject: SubjectView, depth: int = 1) -> Mapping[str, str]:
        return self.evaluation_context.get_fingerprints(self._find_callees(subject, depth))

    def fingerprint_declarations(self, subject: SubjectView, depth: int = 1) -> Mapping[str, str]:
        symbols = self.symbols[subject.selector], *self._find_callees(subject, depth)
        return self.evaluation_context.fingerprint_declarations(symbols)

    def imports(self, subject: SubjectView) -> Sequence[ImportView] | None:
        self._depend_on_all_files(subject)
        language = self._codebase.get_language(subject.path)
        if subject.group and (not language or language.sparse):
            return []  # A directory also has images and data.
        return self.evaluation_context.list_imports(subject.path)

    def list_qualified_names(self, subject: SubjectView) -> Sequence[ImportView]:
        return self.evaluation_context.list_qualified_names(subject.path)

    def find_callers(self, subject: SubjectView | str) -> QueryResult[EdgeEnd]:
        selector = subject if isinstance(subject, str) else subject.selector
        if selector not in self.symbols and not self._find_symbol(selector):
            raise ValueError(f"no symbol or file has the selector {selector!r}")
        self.input_keys.add(f"{QUERY_PREFIX}{CALLERS}:{selector}")
        return self.evaluation_context.get_queries().find_callers(selector)

    def find_entrypoints(self, scope: str = "") -> QueryResult[Entrypoint]:
        self.input_keys.add(f"{QUERY_PREFIX}{ENTRYPOINTS}:{scope}")
        return self.evaluation_context.get_queries().find_entrypoints(scope)

    def list_files(self, glob: str = "") -> list[str]:
        glob = _normalize_relative_path(glob)
        self.input_keys.add(f"{QUERY_PREFIX}{FILES}:{glob}")
        return self.evaluation_context.get_queries().list_files(glob)

    def read_file(self, path: str) -> str | None:
        file = self._find_file(_normalize_relative_path(path))
        return read_text(self._codebase.served_view, file.file_symbol) if file else None

    def read_symbol(self, selector: str) -> str | None:
        symbol = self._find_symbol(selector)
        return read_text(self._codebase.served_view, symbol) if symbol else None

    def get_file_role(self, path: str) -> str:
        return get_file_role(path)

    def test(self, name: str) -> TestStanding:
        return self.get_test_outcomes(name).standing

    def list_test_details(self, name: str) -> Sequence[str]:
        return self.get_test_outcomes(name).list_details()

    def affirmations(self) -> list[Affirmation]:
        return [
            Affirmation(
                parse_timestamp(step.at),
                step.event.get("lasts"),
                not is_same_code(extract_fingerprints(step.event["subjects"]), self.fingerprints),
            )
            for step in self.history.get_human_affirmations()
        ]

    def _find_file(self, path: str) -> SourceFile | None:
        if ORVEN_DIRECTORY in path.split("/"):  # Only a revision would have these files.
            return None
        self.input_keys.add(FILE_PREFIX + path)
        return self._codebase.served_view.get_file(path)

    def _find_symbol(self, selector: str) -> Symbol | None:
        for path, name in Selector.iter_splits(selector):
            if file := self._find_file(_normalize_relative_path(path)):
                return file.get_symbol(name)
        return None

    def _list_symbols(self, match: SubjectMatch) -> list[Symbol]:
        """Return the symbol of `match`, or the files of its group."""
        if not match.subject.is_group:
            return [match.location.symbol] if match.location.symbol else []
        self.input_keys.add(GROUP_PREFIX + match.subject.selector)
        return list_group_files(self._codebase, match.subject.selector)

    def _iter_views(self, match: SubjectMatch, fingerprint: str) -> Iterator[SubjectView]:
        symbols, subject, changed = self._list_symbols(match), match.subject, match.changed
        group, file_fingerprints = subject.selector if subject.is_group else "", {}
        if group and (reason := groups.find_absent_submodule(self._codebase, subject)):
            raise ValueError(reason)
        if group and match.fingerprint != groups.EXISTENCE_FINGERPRINT:
            file_fingerprints = self.evaluation_context.get_fingerprints(symbols)
        current = match.fingerprint
        annotations_only = bool(
            current and current.differs_only_in_annotations(subject.fingerprint)
        )
        for symbol in symbols:
            yield SubjectView(
                symbol.selector,
                symbol.path,
                symbol.kind,
                symbol.signature,
                file_fingerprints.get(symbol.selector, fingerprint),
                changed,
                renamed=symbol.short_name != get_short_name(subject.name),
                group=group,
                annotations_only=annotations_only,
            )

    def _find_callees(self, subject: SubjectView, depth: int) -> list[Symbol]:
        self._depend_on_all_files(subject)
        return self.evaluation_context.find_callees(self.symbols[subject.selector], depth)

    def _depend_on_all_files(self, subject: SubjectView) -> None:
        # A page-in evaluates a claim with `ALL_FILES` again, which costs too much for a group.
        self.input_keys.add(GROUP_PREFIX + WHOLE_PROJECT if subject.group else ALL_FILES)


def _normalize_relative_path(path: str) -> str:
    """Return `path` as the index spells it. Raise `ValueError` if it leaves the project."""
    normalized = posixpath.normpath(path.replace("\\", "/"))
    if PureWindowsPath(normalized).anchor or normalized.partition("/")[0] == "..":
        raise ValueError(f"path must be relative to the project's root and inside it, got {path!r}")
    return normalized


def _read_fingerprint(
    context: EvaluationContext, input_keys: set[str], selector: str
) -> str | None:
    """Return the current fingerprint of `selector`, and add the files it reads to `input_keys`."""
    for path, name in Selector.iter_splits(selector):
        input_keys.add(FILE_PREFIX + path)
        if file := context.codebase.get_file(path):
            symbol = file.get_symbol(name)
            return context.get_fingerprints([symbol])[symbol.selector] if symbol else None
    return None
