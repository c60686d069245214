"""The credential check that every file passes before it enters the shared store or is published."""

import base64
import json
import re
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

from orven_core.git.repository import GitRepository
from orven_core.theory.credentials import (
    build_credential_error,
    get_rules_directory,
    iter_credentials,
)
from orven_core.theory.storage.format import SerializedRecord

HASHES_PATTERN = re.compile(r"[0-9a-f -]*|[0-9T:.+-]*")
"""Ids, salts, digests and timestamps, which are most of a record's strings."""
WORDS_PATTERN = re.compile(r"\??[A-Za-z_.]*")
BASE64_PATTERN = re.compile(r"(?:[A-Za-z0-9+/]{4}){4,}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")

KeyPath = tuple[str, ...]


def check_files(root: Path, files: Iterable[SerializedRecord]) -> None:
    """Raise `CredentialError` if one of `files` has a credential that HEAD does not."""
    locations: dict[str, KeyPath] = {}
    dependency_paths: set[str] = set()
    for file in files:
        if file.content:
            record = json.loads(file.content, object_hook=_remove_computed_texts)
            _collect_texts(record, (record["type"],), locations)
            entries = record.get("dependency_entries", ())
            dependency_paths.update(path for entry in entries for path in entry)
    # A set has thousands of paths, and one that looks random would make the rules load.
    for path in dependency_paths & _list_committed_paths(root) if dependency_paths else ():
        del locations[path]
    get_cache_directory = cache(partial(get_rules_directory, root))
    findings = [
        (credential, key_path)
        for text, key_path in locations.items()
        for credential in iter_credentials(text, get_cache_directory)
    ]
    # Git searches by line, and a private key has several.
    words = {word for credential, _ in findings for word in credential.value.split()}
    repository = GitRepository.find_repository(root) if words else None
    committed_words = repository.filter_committed_strings(words) if repository else set()
    for credential, (record_type, *keys) in findings:
        if not committed_words.issuperset(credential.value.split()):
            location = f"field {' > '.join(keys)} of the " if keys else ""
            raise build_credential_error(f"{location}{record_type} record", credential.kind)


def _list_committed_paths(root: Path) -> set[str]:
    """Return the files of HEAD, and their directories with a trailing `/`."""
    repository = GitRepository.find_repository(root)
    commit = repository and repository.resolve_commit()
    paths = set(repository.list_blobs(commit)) if repository and commit else set()
    return paths | {path[: match.end()] for path in paths for match in re.finditer("/", path)}


def _remove_computed_texts(fields: dict[str, Any]) -> dict[str, Any]:
    """Drop the texts that only look like random tokens, for which the rules would have to load.

    They are a subject's sketches, which are hashes in base64, and the names of symbols in a
    dependency entry that have no digit, such as `UUIDParameterType`.
    """
    if "content" in fields and "digest" in fields:
        for extent in fields.keys() & ("only", "except"):
            if isinstance(names := fields[extent], list):
                fields[extent] = [name for name in names if not WORDS_PATTERN.fullmatch(str(name))]
    if "lookalikes" in fields and "fingerprint" in fields:
        return fields | {"sketch": "", "prose": ""}
    return fields


def _collect_texts(value: object, key_path: KeyPath, locations: dict[str, KeyPath]) -> None:
    """Add each key and string in `value` to `locations`, with its first location.

    A key precedes its value, so an error names a key only after that key has passed the check.
    """
    if isinstance(value, str):
        if not HASHES_PATTERN.fullmatch(value):
            # A key can label its value as a password.
            locations.setdefault(f"{key_path[-1]}: {value}", key_path)
            if BASE64_PATTERN.fullmatch(value):
                # A binary file. Without its NUL bytes, a token in UTF-16 reads as ASCII.
                text = base64.b64decode(value).replace(b"\0", b"").decode("latin-1")
                locations.setdefault(text, key_path)
    elif isinstance(value, dict):
        for key, item in value.items():
            locations.setdefault(key, key_path)
            if item and not isinstance(item, int):
                _collect_texts(item, (*key_path, key), locations)
    elif isinstance(value, list):
        for item in value:
            _collect_texts(item, key_path, locations)
