"""The content of the working tree's text files, for searches that read all of them."""

import codecs
import os
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

import attrs

from orven_core.code.index.credential_files import may_have_credentials
from orven_core.code.index.file_parser import READ_ERROR_PREFIX
from orven_core.code.snapshots import FileOpener
from orven_core.code.symbols import BINARY_PROBE_BYTES, is_binary, normalize_source
from orven_core.common import filesystem
from orven_core.git.tracked_files import find_placeholder_reason

MAX_CACHED_BYTES = 64_000_000
MAX_FILE_BYTES = 200_000_000
WIDE_BYTE_ORDER_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


@attrs.frozen(slots=False)
class TextFile:
    path: str
    data: bytes = b""
    """As from `normalize_source`. Empty for a binary file, a symbolic link or a deleted file."""
    skip_reason: str | None = None

    @cached_property
    def may_have_credentials(self) -> bool:
        return bool(self.data) and may_have_credentials(self.path, self.data)


class TextCache:
    """Reads files below `root`, and keeps them until they change.

    When it is full it adds no more, since a scan of all files would defeat any eviction.
    """

    def __init__(self, root: Path, find_changed_paths: filesystem.ChangeDetector) -> None:
        self._root = root
        self._find_changed_paths = find_changed_paths
        self._files: dict[str, TextFile] = {}
        self._stamps: dict[str, int] = {}
        self._free_bytes = MAX_CACHED_BYTES

    def iter_files(self, paths: Collection[str]) -> Iterator[TextFile]:
        """Yield the current content of each of `paths`."""
        stamps = self._stamps
        if len(paths) < len(stamps) // 2:
            stamps = {path: stamps[path] for path in paths if path in stamps}
        for path in self._find_changed_paths(stamps):
            del self._stamps[path]
            self._free_bytes += len(self._files.pop(path).data)
        open_file = FileOpener(self._root)
        for path in paths:
            yield self._files.get(path) or self._load_file(path, open_file)

    def _load_file(self, path: str, open_file: FileOpener) -> TextFile:
        absolute_path = os.path.join(self._root, path)
        # The stamp is taken first, so that the next check detects an edit during the read.
        stamp = filesystem.get_stamp(absolute_path)
        try:
            file = _read_text_file(path, open_file)
        except OSError as error:
            is_omitted = os.path.islink(absolute_path) or os.path.isdir(absolute_path)
            if is_omitted or isinstance(error, FileNotFoundError | NotADirectoryError):
                return TextFile(path)
            return TextFile(path, skip_reason=f"{READ_ERROR_PREFIX}{error.strerror}")
        # A file that a sparse checkout omits is always absent, whatever its content.
        if stamp != filesystem.ABSENT and len(file.data) <= self._free_bytes:
            self._files[path], self._stamps[path] = file, stamp
            self._free_bytes -= len(file.data)
        return file


def _read_text_file(path: str, open_file: FileOpener) -> TextFile:
    with open_file(path) as stream:
        data = stream.read(BINARY_PROBE_BYTES)
        if reason := find_placeholder_reason(data):
            return TextFile(path, skip_reason=reason)
        if is_binary(data) and not data.startswith(WIDE_BYTE_ORDER_MARKS):
            return TextFile(path)
        if len(data) == BINARY_PROBE_BYTES:
            if stream.seek(0, os.SEEK_END) > MAX_FILE_BYTES:
                return TextFile(path, skip_reason=f"over {MAX_FILE_BYTES:,} bytes")
            stream.seek(0)
            data = stream.read()
    data = normalize_source(data)
    return TextFile(path, b"" if is_binary(data) else data)
