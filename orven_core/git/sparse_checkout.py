"""The tracked files that a sparse checkout omits from the working tree."""

from collections.abc import Collection
from functools import cache, lru_cache
from pathlib import Path

from orven_core.common.filesystem import get_file_state
from orven_core.common.git_layout import find_git_layout
from orven_core.common.paths import ORVEN_DIRECTORY
from orven_core.git.index_entries import list_index_entries
from orven_core.git.repository import SUCCESS_OR_NOT_FOUND, GitRepository, select_blobs
from orven_core.git.tracked_files import TrackedFiles

MAX_CACHED_CHECKOUTS = 4


class SparseCheckout:
    """The omitted files for one state of git's index. A file on the disk overrides its entry."""

    def __init__(self, repository: GitRepository) -> None:
        self._repository = repository
        entries = list_index_entries(repository).items()
        omitted_entries = {path: entry.tree_entry for path, entry in entries if entry.is_sparse}
        self._blob_ids = select_blobs(omitted_entries)
        self.list_unfetched_blobs = cache(self._list_unfetched_blobs)
        self.files = TrackedFiles(repository, self.list_unfetched_blobs)
        self.files.add_entries(omitted_entries)

    def _list_unfetched_blobs(self) -> Collection[str]:
        """Return the blobs that a partial clone lacks. Orven's own files must not be skipped."""
        options = "--objects", "--missing=print", "--quiet", "--no-walk", "HEAD", "--"
        lines = self._repository.read_text("rev-list", *options, ok=SUCCESS_OR_NOT_FOUND).split()
        return {line[1:] for line in lines if line.startswith("?")} & {
            blob_id
            for path, blob_id in self._blob_ids.items()
            if not path.startswith(f"{ORVEN_DIRECTORY}/")
        }


def find_sparse_checkout(root: Path) -> SparseCheckout | None:
    """Return None, without starting git, unless `root` is in a checkout that is or was sparse."""
    if not (layout := find_git_layout(root)) or not layout.has_sparse_patterns():
        return None
    files = layout.git_directory / "index", layout.common_directory / "objects/pack"
    return _load_sparse_checkout(root, tuple(map(get_file_state, files)))


def read_omitted_file(root: Path, path: str) -> bytes | None:
    """Return the content of `path` if a sparse checkout omits it."""
    checkout = find_sparse_checkout(root)
    return checkout.files.read_file(path) if checkout and path in checkout.files.blob_ids else None


@lru_cache(MAX_CACHED_CHECKOUTS)
def _load_sparse_checkout(root: Path, _file_states: object) -> SparseCheckout | None:
    repository = GitRepository.find_repository(root)
    return SparseCheckout(repository) if repository else None
