"""Masking of the passwords in a file that is served, such as a manifest or a shell script."""

import re
from collections.abc import Iterable

from orven_core.api.languages import Definition
from orven_core.code.symbols import CALLABLE_KINDS, SourceFile, decode_text

MASK = "[withheld]"
SECRET_NAME_PATTERN = (
    r"(?:(?<![A-Za-z])|(?=[A-Z]))"
    r"(?i:pass(?:w(?:or)?d|phrase)|secret|token|(?:api|access|secret|private)[_-]?key)"
)
LITERAL_PATTERN = (
    r"(?!(?i:true|false|null|none|read|write|string|password|token)\b(?!-))"
    r"""(?:(?<=["'])(?![${])[!#-&(-~]+(?=["'])|(?<!["'])[A-Za-z0-9_+@][^\s"',;}\]]*)"""
)
"""A value that is not a keyword, a variable, a template, a path or a quoted sentence."""
SECRET_VALUE_PATTERN = (
    rf"""((?:{SECRET_NAME_PATTERN}["']?(?:[ \t]*=|:|,?\s+"?value"?:)(?!-)[ \t]*"""
    rf"""|(?:--|\bENV )[\w-]{{0,40}}?{SECRET_NAME_PATTERN}[ \t]+"""
    rf"""|Authorization: (?:Basic|Bearer) )["']?)(?:{LITERAL_PATTERN})"""
    r"|(://[^\s:/@]{0,100}:)[^\s/@$]+(?=@)"
)
SETTING_PATTERN = rf"""(?<=[\w"'])((?::|[ \t]*=)[ \t]*["']?)({LITERAL_PATTERN})"""


def decode_masked_text(file: SourceFile, source: bytes) -> str:
    """Return the text of `source`, masked if the language of `file` reports secret values."""
    text = decode_text(source)
    return mask_secret_values(text, file.definitions) if file.has_secret_values else text


def mask_secret_values(text: str, definitions: Iterable[Definition] = ()) -> str:
    """Return `text`, with the same line numbers, and `MASK` for each password or token.

    Of the `definitions` that are named as secrets, only the searchable values remain.
    """
    lines = re.sub(SECRET_VALUE_PATTERN, rf"\1\2{MASK}", text).split("\n")
    for part in definitions:
        is_named_secret = re.search(rf"{SECRET_NAME_PATTERN}(?:\.|$)", part.name)
        if part.secret and is_named_secret and part.kind not in CALLABLE_KINDS:
            span = slice(part.line - 1, part.end_line)
            lines[span] = [_mask_settings(line, part) for line in lines[span]]
    return "\n".join(lines)


def _mask_settings(line: str, part: Definition) -> str:
    public_text = f"{part.name} {part.signature} {part.doc} {part.keywords}"
    return re.sub(
        SETTING_PATTERN,
        lambda match: match[0] if match[2] in public_text else match[1] + MASK,
        line,
    )
