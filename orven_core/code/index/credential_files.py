"""Recognition of the files that exist to store credentials. Their content is never served."""

import re

CREDENTIAL_PATH_PATTERN = (
    r"(?i)(?:/\.env(?:rc)?(?:[._~-][^/]*)?|\.env(?:\.(?:local|bak|backup|old|orig))?~?"
    r"|\.env\.(?:dev|development|staging|prod|production)"
    r"|/(?:credentials\.json|secrets\.toml|\.kube/config|\.docker/config\.json)"
    r"|/\.(?:flaskenv|dev\.vars|pgpass|pypirc|htpasswd|git-credentials|aws/credentials)|/[._]netrc"
    r"|/id_(?:rsa|dsa|ecdsa|ed25519)|\.(?:key|ppk|p8|p12|pfx|jks|keystore)"
    r"|\.tfvars(?:\.json)?|\.tfstate(?:\.backup)?)$"
)
SAMPLE_NAME_PATTERN = r"(?i)(?:^|[._-])(?:example|sample|template|dist)(?:$|\.env$)"
CREDENTIAL_TEXT_PATTERNS = (
    # The encoded key must follow, after any headers, since a manual may quote the first line.
    rb"PRIVATE KEY(?: BLOCK)?-----(?s:.){0,200}?[A-Za-z0-9+/]{40}",
    rb":_authToken=[^$\s]",
)
SETTINGS_EXTENSION_PATTERN = r"\.(?:ya?ml|json[c5]?|toml|ini|cfg|cnf|conf|properties)"
SECRET_WORD_PATTERN = r"(?:secret|credential|password)s?"
SECRETS_PATH_PATTERN = (
    rf"(?i)(?:[/._-]{SECRET_WORD_PATTERN}(?:[._-][^/]*)?|/\.?(?:secrets|credentials)/[^/]+)"
    rf"(?:{SETTINGS_EXTENSION_PATTERN}|\.txt)$|(?:\.{SECRET_WORD_PATTERN}|/\.?secrets/[\w-]+)$"
)
PROSE_PATH_PATTERN = r"/(?:docs?|templates)/.*\.txt$"
"""A manual or a message about passwords, which has none."""
PASSWORD_SETTING_PATTERN = (
    rb"""(?im)(?:passw(?:or)?d|passphrase|secret|token|(?:api|access|secret)[_-]?key)["']?"""
    rb"""[ \t]*[:=][ \t]*["']?([^\s"'$<{%!*&|>\[/~.][^\s"',]{3,200})(?:["',]|[ \t]*(?:#|\r?$))"""
)
"""A setting with a literal value: not a variable, a template, a path or a sentence."""
PASSWORD_VALUE_PATTERN = rb"(?=.*[A-Za-z])(?=.*\d)[^(]{6,}$"
"""Excludes labels and numbers, as in translations and limits."""


def has_credential_name(path: str) -> bool:
    """Return whether `path` names a dotenv file, a key or a password file, and not a sample."""
    is_match = re.search(CREDENTIAL_PATH_PATTERN, f"/{path}")
    return bool(is_match) and not _is_sample(path)


def has_credential_text(source: bytes) -> bool:
    """Return whether `source` contains a private key or a package registry's token."""
    return any(re.search(pattern, source) for pattern in CREDENTIAL_TEXT_PATTERNS)


def has_plain_password(path: str, source: bytes, *, has_symbols: bool = False) -> bool:
    """Return whether `path` is a file of secrets, or of settings with a password in `source`.

    A file with symbols, such as a manifest, counts only if both its name and its text indicate so.
    """
    if re.search(PROSE_PATH_PATTERN, f"/{path}"):
        return False
    is_named_secret = re.search(SECRETS_PATH_PATTERN, f"/{path}")
    is_settings = not has_symbols and re.search(f"(?i){SETTINGS_EXTENSION_PATTERN}$", path)
    if not (is_named_secret or is_settings) or _is_sample(re.sub(r"\.\w+$", "", path)):
        return False
    values = re.findall(PASSWORD_SETTING_PATTERN, source)
    if is_named_secret:
        return not has_symbols or bool(values)
    return any(re.match(PASSWORD_VALUE_PATTERN, value) for value in values)


def may_have_credentials(path: str, source: bytes) -> bool:
    """Return False if `path` is no credential file, whatever its language and its symbols."""
    return (
        has_credential_name(path) or has_credential_text(source) or has_plain_password(path, source)
    )


def _is_sample(path: str) -> bool:
    return bool(re.search(SAMPLE_NAME_PATTERN, path.rpartition("/")[2]))
