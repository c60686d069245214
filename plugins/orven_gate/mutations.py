"""Mutated versions of the work, on which an effective check must fail."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from orven_core import Definition, Language, Selector, StubTemplate, Workspace
from orven_gate.checkouts import Overlay
from orven_gate.records import FileContent, is_same_text
from orven_gate.subjects import find_definitions

WIDE_ENCODINGS = ("utf-16", "utf-32")


class Replacement(NamedTuple):
    """New `text` for a byte range. By default the range is deleted."""

    start: int
    end: int
    text: bytes = b""


def stub_subjects(before: Workspace, after: Workspace, subjects: Iterable[Selector]) -> Overlay:
    """Return the files of `after` with each function in `subjects` replaced by a stub.

    A subject that is not a function and contains none is deleted.
    """
    edits_by_path: dict[str, list[Replacement]] = defaultdict(list)
    for subject in subjects:
        members = [
            Selector(subject.path, symbol.name)
            for symbol in after.symbols(subject.path)
            if not subject.name or f"{symbol.name}.".startswith(f"{subject.name}.")
        ]
        stubs = {member: _stub_symbol(before, after, member) for member in members}
        edits = [edit for member_edits in stubs.values() for edit in member_edits]
        # The change, such as a new base class, may be outside all of the stubbed members.
        covers_change = any(_is_changed(before, after, key) for key in members if stubs[key])
        if not edits or (_is_changed(before, after, subject) and not covers_change):
            edits = [Replacement(part.start, part.end) for part in find_definitions(after, subject)]
        file_size = len(_read_source(after, subject.path))
        edits_by_path[subject.path] += edits or [Replacement(0, file_size)]
    return {path: _apply_edits(after, path, edits) for path, edits in edits_by_path.items()}


def revert_subjects(
    before: Workspace, after: Workspace, locations: Mapping[Selector, Selector]
) -> Overlay:
    """Return the files of `after` with the subjects' source taken from `before`.

    `locations` maps each subject's selector in `after` to its selector in `before`.
    """
    edits_by_path: dict[str, list[Replacement]] = defaultdict(list)
    files: dict[str, FileContent | None] = {}
    for subject, old_subject in locations.items():
        if subject.name:
            edits = [Replacement(part.start, part.end) for part in find_definitions(after, subject)]
            edits[0] = edits[0]._replace(text=_read_symbol(before, old_subject))
            edits_by_path[subject.path] += edits
        else:
            content = before.read(old_subject.path)
            files[subject.path] = None if content is None else FileContent.from_bytes(content)
    return {path: _apply_edits(after, path, edits) for path, edits in edits_by_path.items()} | files


def _stub_symbol(before: Workspace, after: Workspace, selector: Selector) -> list[Replacement]:
    """Return the edits that stub a function, or that delete a changed symbol without members."""
    parts, path = find_definitions(after, selector), selector.path
    if parts[0].kind in ("function", "method"):
        source = _read_source(after, path)
        return [
            _stub_function(after.get_language(path), source, part) for part in parts if part.body
        ]
    # A value that the work changed may be all that the criterion checks.
    is_leaf = not any(symbol.name.startswith(f"{selector.name}.") for symbol in after.symbols(path))
    should_delete = is_leaf and _is_changed(before, after, selector)
    return [Replacement(part.start, part.end) for part in parts] if should_delete else []


def _stub_function(language: Language | None, source: bytes, definition: Definition) -> Replacement:
    """Return the edit that stubs `definition`, or deletes it if `language` has no stub."""
    template = language.stub_template if language else StubTemplate()
    if template.early_exit and source.startswith(template.opening.encode(), definition.body):
        offset = definition.body + len(template.opening.encode())
        return Replacement(offset, offset, template.early_exit.encode())
    if template.empty_body:
        return Replacement(definition.body, definition.end, template.empty_body.encode())
    return Replacement(definition.start, definition.end)


def _is_changed(before: Workspace, after: Workspace, selector: Selector) -> bool:
    if selector.name:
        return not is_same_text(_read_symbol(before, selector), _read_symbol(after, selector))
    old, new = before.read(selector.path), after.read(selector.path)
    return old is None or new is None or not is_same_text(old, new)


def _read_source(workspace: Workspace, path: str) -> bytes:
    """Return the file `path` in UTF-8, which the offsets of its symbols refer to."""
    source = workspace.read(path) or b""
    encoding = json.detect_encoding(source)
    return source.decode(encoding, "replace").encode() if encoding in WIDE_ENCODINGS else source


def _read_symbol(workspace: Workspace, selector: Selector) -> bytes:
    """Return the symbol's definitions, joined by newlines. All but the first keep their indent."""
    source, chunks = _read_source(workspace, selector.path), []
    for part in find_definitions(workspace, selector):
        line = source[source.rfind(b"\n", 0, part.start) + 1 : part.start]
        chunks.append(line[: len(line) - len(line.lstrip())] + source[part.start : part.end])
    return b"\n".join(chunks).lstrip()


def _apply_edits(workspace: Workspace, path: str, edits: Iterable[Replacement]) -> FileContent:
    """Return the file `path` with `edits` applied. Of overlapping edits, the outer one applies."""
    source, chunks, offset = _read_source(workspace, path), [], 0
    for edit in sorted(set(edits), key=lambda edit: (edit.start, -edit.end)):
        if edit.start >= offset:
            chunks += [source[offset : edit.start], edit.text]
            offset = edit.end
    return FileContent.from_bytes(b"".join([*chunks, source[offset:]]))
