"""Reading many git objects through one process."""

import os
import threading
import weakref
from typing import TYPE_CHECKING

from orven_core.git.repository import GitRepository

if TYPE_CHECKING:
    from subprocess import Popen


class BlobReader:
    """A `git cat-file --batch` process, which starts on first use and ends with this object."""

    def __init__(self, repository: GitRepository) -> None:
        self._repository = repository
        self._process: Popen[bytes] | None = None
        self._lock = threading.Lock()

    def read_blob(self, name: str) -> bytes | None:
        """Return the object `name` (an id, or `commit:path`), or None if git does not have it."""
        with self._lock:
            if self._process is None:
                self._process = self._repository.start_process("cat-file", "--batch")
                weakref.finalize(self, self._process.communicate)
            stdin, stdout = self._process.stdin, self._process.stdout
            assert stdin is not None
            assert stdout is not None
            stdin.write(os.fsencode(f"{name}\n"))
            stdin.flush()
            if not (header := stdout.readline()):  # Git exits if it may not fetch the object.
                self._process = None
            size = header.rpartition(b" ")[2].strip()
            if not size.isdigit():
                return None
            data = stdout.read(int(size))
            stdout.read(1)  # The line feed after the object.
            return data
