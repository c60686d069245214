"""Finding the files that a tool call accesses, from its arguments."""

import re
import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from itertools import groupby
from typing import Any

from orven_core import Touch

PATCHED_FILE_PATTERN = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$"
EXCERPT_KEYS = ("old_string", "oldString", "old_str", "new_string", "newString", "new_str")
FILE_READERS = ("bat", "cat", "head", "less", "nl", "sed", "tail", "get-content", "type")


def get_first_value(values: Mapping[str, Any], *keys: str) -> Any:
    """Return the first value for `keys` that is not None, or None."""
    return next((values[key] for key in keys if values.get(key) is not None), None)


def parse_file_accesses(arguments: object) -> list[Touch]:
    """Return the files in a tool's `arguments`: a path, a list, a patch or a shell command."""
    if isinstance(arguments, str):
        return list(map(Touch, re.findall(PATCHED_FILE_PATTERN, arguments) or [arguments]))
    if not isinstance(arguments, dict):
        return []
    if isinstance(path := get_first_value(arguments, "file_path", "filePath", "path"), str):
        # The file contains the old text before an edit, and the new text after it.
        texts = map(arguments.get, EXCERPT_KEYS)
        excerpts = [text for text in texts if isinstance(text, str) and text]
        return [Touch(path, _parse_line_range(arguments), excerpts)]
    if isinstance(items := get_first_value(arguments, "files", "replacements"), list):
        return [access for item in items for access in parse_file_accesses(item)]
    script = str(get_first_value(arguments, "command", "input"))
    return list(map(Touch, re.findall(PATCHED_FILE_PATTERN, script) or _find_read_paths(script)))


def _parse_line_range(arguments: Mapping[str, Any]) -> range | None:
    match arguments.get("view_range"):
        case [int(first_line), int(last_line)]:  # -1 stands for the end of the file.
            return range(first_line, sys.maxsize if last_line < 0 else last_line + 1)
    start_line = get_first_value(arguments, "offset", "startLine", "start_line")
    end_line, limit = get_first_value(arguments, "endLine", "end_line"), arguments.get("limit")
    with suppress(TypeError):
        if start_line or end_line or limit:
            end_line = end_line or (start_line or 0) + (limit or sys.maxsize)
            return range(start_line or 1, end_line + 1)
    return None


def _find_read_paths(script: str) -> list[str]:
    """Return all arguments of the `FILE_READERS` in `script`. Non-paths match no file later."""
    lexer = shlex.shlex(script.replace("\n", " ; "), posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.escape = True, ""
    with suppress(ValueError):
        commands = (words for _, words in groupby(lexer, lambda word: not word.strip(";&|()")))
        return [path for name, *paths in commands if name.lower() in FILE_READERS for path in paths]
    return []
