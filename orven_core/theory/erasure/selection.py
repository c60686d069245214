"""Selecting the records that a forget erases, and the texts to search for afterwards."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import attrs

from orven_core.api.errors import InvalidArgumentError, NotFoundError, OrvenError
from orven_core.common.paths import SHARED_STORE
from orven_core.git.blob_reader import BlobReader
from orven_core.git.history import list_commits_changing
from orven_core.git.repository import GitRepository
from orven_core.git.sparse_checkout import find_sparse_checkout
from orven_core.theory.erasure import text_matcher
from orven_core.theory.erasure.text_matcher import TextMatcher, extract_prose, is_distinctive
from orven_core.theory.model.authorization import require_authority, require_human
from orven_core.theory.model.ids import abbreviate_id, normalize_prefix, select_by_prefix
from orven_core.theory.storage import erasure_queries
from orven_core.theory.storage.format import get_record_path
from orven_core.theory.storage.store import Store

MIN_MATCHING_LENGTH = 3


@attrs.frozen
class ErasureSelection:
    """The records to erase, and their texts."""

    requested_ids: set[str]
    records: dict[str, dict[str, Any]]
    """By id, the requested records and all that derive from them. An unreadable one is empty."""
    texts: set[str]
    """The texts that are long enough for any occurrence to be a quotation."""
    short_texts: set[str]
    unreadable_ids: list[str]
    """The requested records whose text is unknown, and so cannot be searched for."""
    phrases: list[str]
    """The text of `--matching`, if that made the selection, which then includes swap entries."""

    @cached_property
    def matcher(self) -> TextMatcher:
        """The search for remnants. Unlike the selection, it finds a long phrase inside a word."""
        texts = self.texts.union(filter(is_distinctive, self.phrases))
        return TextMatcher(texts, self.short_texts, self.phrases)


def select_records(
    store: Store,
    repository: GitRepository | None,
    principal: str,
    id_prefixes: Sequence[str],
    matching: str | None = None,
    author: str | None = None,
) -> ErasureSelection:
    """Select records by exactly one of `id_prefixes`, the text `matching` and `author`.

    Raise if `principal` may not forget one of them, or a record that derives from one.
    """
    criterion_count = sum((bool(id_prefixes), matching is not None, author is not None))
    if criterion_count != 1:
        message = f"expected exactly one of ids, --matching and --author, got {criterion_count}"
        raise InvalidArgumentError(message, "Give ids, or --matching TEXT, or --author PRINCIPAL.")
    if matching is not None:
        requested_ids = _find_by_text(store, matching)
    elif author is not None:
        requested_ids = _find_by_author(store, author)
    else:
        requested_ids = set().union(*(_resolve_prefix(store, prefix) for prefix in id_prefixes))
    record_ids = store.find_descendants(requested_ids)
    records = erasure_queries.load_text_fields(store, record_ids)
    for record_id in record_ids - records.keys():
        records[record_id] = _recover_record(store, repository, record_id)
    _require_permission(store, principal, records)
    _require_checked_out(store, record_ids)
    prose = {text for record in records.values() for text in extract_prose(record)}
    texts = set(filter(is_distinctive, prose | _find_unshared_sources(store, records)))
    phrases = [matching.strip()] if matching else []
    unreadable_ids = [] if matching else sorted(key for key in requested_ids if not records[key])
    return ErasureSelection(requested_ids, records, texts, prose - texts, unreadable_ids, phrases)


def _resolve_prefix(store: Store, prefix: str) -> set[str]:
    """Return the id that starts with `prefix`, even of a damaged or already forgotten record.

    The id of a result file stands for the evidence in it.
    """
    if evidence_ids := erasure_queries.find_result_evidence(store, normalize_prefix(prefix)):
        return evidence_ids
    record_ids = erasure_queries.find_ids_by_prefix(store, normalize_prefix(prefix))
    hint = "`orven theory export --local` lists the records."
    return {select_by_prefix(record_ids, prefix, "record that can be forgotten", hint)}


def _find_by_author(store: Store, author: str) -> set[str]:
    if record_ids := erasure_queries.find_ids_by_author(store, author):
        return record_ids
    hint = f"The authors are: {', '.join(erasure_queries.list_authors(store)[:20]) or 'none'}."
    raise NotFoundError(f"--author {author!r} matches no record", hint)


def _find_by_text(store: Store, text: str) -> set[str]:
    if (length := len(text_matcher.normalize_text(text))) < MIN_MATCHING_LENGTH:
        message = f"--matching must have at least {MIN_MATCHING_LENGTH} characters, got {length}"
        raise InvalidArgumentError(message, "Give a longer text, or give ids.")
    matcher, record_ids = TextMatcher((), phrases=[text]), set()
    for record_id, path, body in erasure_queries.iter_erasable_files(store):
        if body is None:
            with suppress(OSError):
                if matcher.matches_text(store.read_file(path).decode(errors="replace")):
                    record_ids.add(record_id)
        elif matcher.matches_text(body):
            record = json.loads(body)
            user_texts = extract_prose(record) + text_matcher.extract_labels(record)
            if any(map(matcher.matches_text, user_texts)):
                record_ids.add(record_id)
    return record_ids


def _recover_record(
    store: Store, repository: GitRepository | None, record_id: str
) -> dict[str, Any]:
    """Return the prose of a damaged or deleted record, from its file or else from git."""
    for path in erasure_queries.find_record_paths(store, record_id):
        with suppress(OSError, ValueError, TypeError, RecursionError):
            return {"text": extract_prose(dict(json.loads(store.read_file(path))))}
    if repository:
        reader, path = BlobReader(repository), get_record_path(record_id)
        for commit in ("", *list_commits_changing(repository, path)):  # "" is git's index.
            text = (reader.read_blob(f"{commit}:./{path}") or b"").decode(errors="replace")
            with suppress(ValueError, TypeError, RecursionError):
                return {"text": extract_prose(dict(json.loads(text)))}
    return {}


def _require_permission(store: Store, principal: str, records: Mapping[str, Any]) -> None:
    """Raise unless `principal` may erase `records`. Those with a tombstone need no permission."""
    record_ids = records.keys() - erasure_queries.list_tombstoned_ids(store)
    hidden_ids = record_ids & store.list_forgotten_ids()
    for record_id in sorted(record_ids):
        if record_id in hidden_ids:
            require_human(principal, f"forget the hidden record {abbreviate_id(record_id)}")
        elif "author" in records[record_id]:
            action = f"forget {abbreviate_id(record_id)},"
            require_authority(principal, records[record_id]["author"], action)
        else:
            require_human(principal, f"forget the damaged record {abbreviate_id(record_id)}")
    for history in store.load_histories(record_ids):
        if refutation := history.get_refutation():
            require_authority(principal, refutation.author, "forget the refutation in")


def _require_checked_out(store: Store, record_ids: Iterable[str]) -> None:
    for path in store.get_paths(record_ids).values() if find_sparse_checkout(store.root) else ():
        if path.startswith(SHARED_STORE) and not os.path.lexists(store.root / path):
            message = f"this sparse checkout omits {path}, so it cannot be deleted"
            raise OrvenError("write-failed", message, "Run `git sparse-checkout add .orven`.")


def _find_unshared_sources(store: Store, records: Mapping[str, Any]) -> set[str]:
    """Return the sources of the evidence in `records` that no other evidence has."""
    sources = {record["source"] for record in records.values() if record.get("type") == "evidence"}
    return sources - erasure_queries.list_evidence_sources(store, records) if sources else set()
