"""Offline detection of credentials in free text, based on Kingfisher's rules."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from orven_core.api.errors import CredentialError, OrvenError
from orven_core.common.paths import LOCAL_DIRECTORY, ProjectPaths
from orven_core.git.repository import GitRepository

if TYPE_CHECKING:
    from kingfisher_sdk import Finding, Scanner

RULES_DIRECTORY = f"{LOCAL_DIRECTORY}/credential-rules"
HASH_PATTERN = r"(?i)(?:0x|sha\d*-)?[0-9a-f.+-]+"
# Sequences that do not occur in words: digits among letters, or irregular capitals.
RANDOM_PATTERN = (
    r"[A-Za-z]\d+[A-Za-z]+\d|\d[A-Za-z]+\d+[A-Za-z]|[a-z][A-Z]{2}|[A-Z]{2}[a-z]|[A-Z\d]{12}"
)
TOKEN_PATTERN = r"[\w+/=.~-]{16,}"
URL_PASSWORD_PATTERN = r"://[^\s/]*:[^\s/]+@"
PLACEHOLDER_PATTERN = r"(?i)(?:my|your|[a-z]+[_-])?(?:pass(?:word|wd)?|pwd?|secret|token|key)"
# Kingfisher's rules expect source code, where a token ends at a quote or a space.
PUNCTUATION_PATTERN = r"[.,:!?)\]}>*]+(?=\s|$)|[(),<>\[\]*|\u2018-\u201d]"

# Kingfisher reports these only given a nearby finding, a file name, an exact length or a checksum.
FALLBACK_PATTERNS = {
    "aws-access-key-id": r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "private-key": r"-----BEGIN[ A-Z0-9]* PRIVATE KEY(?: BLOCK)?-----(?:\s*[A-Za-z0-9+/]{16,})+",
    "github-token": r"\bgh[pousr]_(?![xX]{8})[A-Za-z0-9]{36}",
    "openai-key": r"\bsk-(?:proj|svcacct|admin)-(?=[\w-]*[A-Z])(?=[\w-]*\d)[\w-]{40}",
    "anthropic-key": r"\bsk-ant-[a-z]+\d\d-(?![xX]{8})[\w-]{32}",
    "telegram-bot-token": r"(?<!\d)\d{8,10}:AA[\w-]{33}(?![\w-])",
    "azure-storage-key": r"\bAccountKey=[A-Za-z0-9+/]{86}==",
    "basic-authorization": r"(?i:authorization)\W{1,4}Basic (?=\w*[A-Z]\w*[A-Z])[\w+/]{16}",
}
# Each match extends to the end of its token, so that it identifies the credential.
FALLBACK_REGEXES = {
    kind: re.compile(rf"{pattern}[\w+/-]*") for kind, pattern in FALLBACK_PATTERNS.items()
}
ASSIGNMENT_PATTERN = (
    r"(?i)(password|passwd|secret|token|bearer|(?:api|access|secret|private)[_ -]?key)"
    r"[\"'`]?(\s*[:=]\s*|\s+is\s+|(?<=bearer) )[\"'`]?([\w+/~!@#%^&*-]{10,})"
)
ACRONYM_PATTERN = r"(?i:sha\d+|base64|oauth2?|utf8|md5|x509|url|uri|api|jwt|rsa|aes)"
WORD_PATTERN = rf"{ACRONYM_PATTERN}|[A-Z]?[a-z]{{3,}}|[A-Z]{{4,}}(?![a-z])|[_/-]"

_scanners: list[Scanner] = []


class Credential(NamedTuple):
    kind: str
    value: str


def find_credential(
    text: str, get_cache_directory: Callable[[], Path | None] = lambda: None
) -> str | None:
    """Return the kind of a credential in `text`, or None.

    `get_cache_directory` returns the directory for the compiled rules, or None for no cache.
    """
    return next(
        (credential.kind for credential in iter_credentials(text, get_cache_directory)), None
    )


def iter_credentials(
    text: str, get_cache_directory: Callable[[], Path | None]
) -> Iterator[Credential]:
    """Yield every credential in `text`, the most certain first. See `find_credential`."""
    tokens = re.findall(TOKEN_PATTERN, text)
    # Loading the rules takes a third of a second, so skip it for ordinary sentences.
    if any(map(_is_random_token, tokens)) or re.search(URL_PASSWORD_PATTERN, text):
        scanner = _get_scanner(get_cache_directory)
        variants = {text, re.sub(PUNCTUATION_PATTERN, " ", text)}
        findings = [
            finding
            for variant in variants
            for finding in scanner.scan(variant.encode(errors="replace"))
        ]
        findings.sort(key=lambda match: (match.confidence == "high", match.rule_id), reverse=True)
        for finding in findings:
            if _is_credential(finding, text):
                yield Credential(re.split("[./]", finding.rule_id)[-1], finding.secret)
    for kind, regex in FALLBACK_REGEXES.items():
        for value in regex.findall(text):
            yield Credential(kind, value)
    yield from _iter_assigned_credentials(text)


def build_credential_error(name: str, kind: str) -> CredentialError:
    hint = "State where it is stored instead. If it is real and was exposed, revoke it."
    return CredentialError(f"the {name} contains a credential ({kind})", hint)


def get_rules_directory(root: Path) -> Path | None:
    """Return the cache directory for the compiled rules, or None if it is unsafe or read-only."""
    # Native code loads the compiled rules, so files that came with a repository are never used.
    try:
        repository = GitRepository.open_repository(root)
        is_tracked = repository and repository.list_tracked_files(LOCAL_DIRECTORY)
    except OrvenError:
        return None
    paths = ProjectPaths(root)
    if is_tracked or not paths.is_writable():
        return None
    return paths.ensure_local_directory(Path(RULES_DIRECTORY).name)


def _is_credential(finding: Finding, text: str) -> bool:
    if finding.rule_id.endswith("credential-uri"):
        is_default = f"://{finding.secret}:{finding.secret}@" in text  # As in guest:guest.
        return not (is_default or re.fullmatch(PLACEHOLDER_PATTERN, finding.secret))
    return finding.visible and _is_random_token(finding.secret)


def _is_random_token(token: str) -> bool:
    # Hexadecimal tokens are exempt: no rule can distinguish such a key from a hash.
    is_hash = re.fullmatch(HASH_PATTERN, token.strip("."))
    return not is_hash and bool(re.search(RANDOM_PATTERN, token))


def _iter_assigned_credentials(text: str) -> Iterator[Credential]:
    """Yield each random value that `text` labels, as in `password = VALUE`."""
    for name, operator, value in re.findall(ASSIGNMENT_PATTERN, text):
        can_be_hash = name.lower() == "token" or "is" in operator
        is_hash = can_be_hash and re.fullmatch(HASH_PATTERN, value)
        is_identifier = len("".join(re.findall(WORD_PATTERN, value))) > 0.6 * len(value)
        is_random = re.search(RANDOM_PATTERN, value) and len(set(value)) > 8
        if is_random and not (is_hash or is_identifier):
            yield Credential(re.sub("[_ -]?key", "-key", name.lower()), value)


def _get_scanner(get_cache_directory: Callable[[], Path | None]) -> Scanner:
    """Return the process's only scanner, which the first project that needs it creates."""
    if not _scanners:
        from kingfisher_sdk import Rules, Scanner  # noqa: PLC0415

        directory = get_cache_directory()
        _scanners.append(Scanner(Rules(cache=directory is not None, cache_dir=directory)))
    return _scanners[0]
