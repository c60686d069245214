"""The files of swap entries: each has a JSON header line, then the unchanged text."""

import hashlib
import json
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

from orven_core.api.errors import OrvenError
from orven_core.common.filesystem import write_atomically
from orven_core.common.token_count import estimate_tokens
from orven_core.git.repository import GitRepository

FORMAT_VERSION = 1
MAX_ENTRY_BYTES = 50_000_000
MAX_HEADER_BYTES = 10_000
DIGEST_LENGTH = 100


class SwapEntry(NamedTuple):
    """The header of a swap file. The field names are part of the file format."""

    id: str
    kind: str
    """`note`, `text`, or `damaged` for a file whose header cannot be parsed."""
    digest: str
    """The start of the text, on one line."""
    lines: int
    tokens: int
    written: float
    session: str = ""
    """The writer: a server's session id or a command's principal. Empty if there are several."""

    def is_written_by_person(self) -> bool:
        return self.session.startswith("human:")


def check_entry_size(data: bytes) -> None:
    if len(data) > MAX_ENTRY_BYTES:
        message = f"a note or swap entry may have at most {MAX_ENTRY_BYTES // 1_000_000} MB"
        raise OrvenError("too-large", message, "Split it, or store only the relevant part.")


def lock_directory(directory: Path) -> AbstractContextManager[object]:
    from filelock import FileLock  # noqa: PLC0415

    directory.mkdir(exist_ok=True)  # Another process may have removed it after a move.
    return FileLock(directory.with_suffix(".lock"))


def move_entries(source: Path, target: Path) -> None:
    """Move the files that git does not track from `source` to `target`, then remove `source`."""
    repository = GitRepository.find_repository(source.parents[2])
    tracked_paths = repository.list_tracked_files(f":(literal){source}") if repository else ()
    tracked_names = {Path(path).name for path in tracked_paths}
    for path in sorted(filter(is_regular_file, source.glob("*.txt"))):
        if path.name not in tracked_names:
            _merge_file(path, target / path.name)
            path.unlink()
    source.rmdir()


def _merge_file(source: Path, target: Path) -> None:
    """Copy `source` to `target`. If both exist and differ, the older text gets another id."""
    if target.exists() and read_header(source).kind == "damaged":
        target = target.with_stem(hash_file(source)[:24])
    if not target.exists() or target.read_bytes() == source.read_bytes():
        write_atomically(target, source.read_bytes(), durable=True)
        return
    (old_entry, old_text), (entry, text) = sorted(
        ((read_header(path), read_text(path)) for path in (source, target)),
        key=lambda pair: pair[0].written,
    )
    if old_text == text:
        entry = entry._replace(session=merge_writers(old_entry, entry.session))
    else:
        copy_to_unused_id(target.parent, old_entry.id, old_entry, old_text)
    write_entry(target.parent, entry, text)


def copy_to_unused_id(directory: Path, entry_id: str, entry: SwapEntry, text: str) -> SwapEntry:
    suffix = f"~{hash_text(text)[:6]}"
    entry_id += suffix
    while (path := directory / get_file_name(entry_id)).exists() and read_text(path) != text:
        entry_id += suffix
    writer = merge_writers(read_header(path), entry.session) if path.exists() else entry.session
    kind = "text" if entry.kind == "text" else "note"
    return write_entry(directory, create_entry(entry_id, kind, text, writer), text)


def create_entry(entry_id: str, kind: str, text: str, writer: str) -> SwapEntry:
    digest = " ".join(text.lstrip()[: 4 * DIGEST_LENGTH].split())[:DIGEST_LENGTH]
    line_count = text.count("\n") + (not text.endswith("\n"))
    return SwapEntry(entry_id, kind, digest, line_count, estimate_tokens(text), time.time(), writer)


def write_entry(directory: Path, entry: SwapEntry, text: str) -> SwapEntry:
    header = json.dumps({"format": FORMAT_VERSION, **entry._asdict()}).encode()
    content = header + b"\n" + encode_text(text)
    write_atomically(directory / get_file_name(entry.id), content, durable=True)
    return entry


def get_file_name(entry_id: str) -> str:
    # Hashed, since ids may contain characters that a file name cannot, or differ only in case.
    return f"{hashlib.sha256(entry_id.encode()).hexdigest()[:24]}.txt"


def merge_writers(entry: SwapEntry, writer: str) -> str:
    """Return the `session` of `entry` after `writer` has stored the same text."""
    if entry.session == writer or entry.is_written_by_person():
        return entry.session
    return writer if entry._replace(session=writer).is_written_by_person() else ""


def read_header(path: Path) -> SwapEntry:
    with path.open("rb") as file:
        line = file.readline(MAX_HEADER_BYTES)
    with suppress(ValueError, KeyError, TypeError):
        header = json.loads(line)
        entry = SwapEntry._make(header[field] for field in SwapEntry._fields)
        if list(map(type, entry)) == list(SwapEntry.__annotations__.values()):
            return entry
    return SwapEntry(path.stem, "damaged", "", 0, 0, 0.0)


def read_text(path: Path) -> str:
    """Return the text after the header, or the whole file if the header is damaged."""
    data, is_damaged = path.read_bytes(), read_header(path).kind == "damaged"
    return (data if is_damaged else data.partition(b"\n")[2]).decode(errors="replace")


def is_regular_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def hash_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def hash_text(text: str) -> str:
    return hashlib.sha256(encode_text(text)).hexdigest()


def encode_text(text: str) -> bytes:
    check_entry_size(data := text.encode(errors="replace"))
    return data
