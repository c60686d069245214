"""Reading the text files that may be served. It needs no complete index."""

from collections.abc import Collection, Iterator

from orven_core.api.queries import UnreadFile
from orven_core.code.codebase import Codebase
from orven_core.code.index.text_cache import TextFile
from orven_core.code.symbols import CREDENTIAL_REASON

DEADLINE_REASON = "the call's time limit ended the search before this file and all later ones"


class TextScan:
    """Iterates over the text files among `paths`. It lists those it omits in `unread_files`."""

    def __init__(self, codebase: Codebase, paths: Collection[str]) -> None:
        self._codebase = codebase
        self._paths = paths
        self.unread_files: list[UnreadFile] = []

    def __iter__(self) -> Iterator[TextFile]:
        deadline = self._codebase.request.deadline
        deadline.start_step()
        for file in self._codebase.iter_text_files(self._paths):
            if file.skip_reason:
                self.unread_files.append(UnreadFile(file.path, file.skip_reason))
            elif file.may_have_credentials and self._is_withheld(file.path):
                # It is listed whether or not it matches, since a match would disclose content.
                self.unread_files.append(UnreadFile(file.path, CREDENTIAL_REASON))
            elif file.data and deadline.is_expired():
                self.unread_files.insert(0, UnreadFile(file.path, DEADLINE_REASON))
                return
            elif file.data:
                yield file

    def _is_withheld(self, path: str) -> bool:
        # A file that was skipped for another reason, such as its size, was not cleared either.
        file = self._codebase.get_file(path)
        return file is None or bool(file.skip_reason)
