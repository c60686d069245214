"""The content that a checkout would give tracked files. No filter is run, and nothing fetched."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from pathlib import Path

from orven_core.api.errors import OrvenError
from orven_core.git.blob_reader import BlobReader
from orven_core.git.index_entries import IndexEntry, list_index_entries
from orven_core.git.repository import SUBMODULE_MODE, GitRepository, TreeEntry, select_blobs

BUILT_IN_CONVERSIONS = ("ident", "working-tree-encoding")
"""The attributes that git applies itself. Line endings are omitted: no status depends on them."""
LFS_POINTER_PATTERN = rb"version https://git-lfs\S+\r?\noid sha256:((\w\w)(\w\w)\w{60})\r?\n"
LFS_REASON = "its content is in Git LFS; run `git lfs pull`"
ENCRYPTED_PREFIX = b"\0GITCRYPT\0"
ENCRYPTED_REASON = "it is encrypted; run `git-crypt unlock`"
FILTER_REASON = "only git's filter {} can decode this version, and Orven runs no filter"
SUBMODULE_REASON = "the submodule is not checked out; run `git submodule update --init`"
SUBMODULE_COMMIT_REASON = "the submodule lacks the commit {}; run `git fetch` in it"
UNFETCHED_REASON = "this partial clone has not fetched it; add it with `git sparse-checkout add`"


class UnavailableFileError(OSError):
    """A tracked file exists, but its content cannot be determined. `strerror` is the reason."""

    def __init__(self, reason: str) -> None:
        super().__init__(0, reason)


class TrackedFiles:
    """The files of the entries that were added, with those in submodules.

    `list_unfetched_blobs` returns the blobs that are expected to be missing from a partial clone.
    """

    def __init__(
        self, repository: GitRepository, list_unfetched_blobs: Callable[[], Collection[str]] = tuple
    ) -> None:
        self._repository = repository
        self._list_unfetched_blobs = list_unfetched_blobs
        self._blob_reader = BlobReader(repository)
        self._filters: dict[str, str] = {}
        self._converted_paths: set[str] = set()
        self._submodule_commits: dict[str, str] = {}
        self._submodules: dict[str, TrackedFiles | str] = {}
        """By path, the files of each submodule, or the reason why they are unavailable."""
        self.blob_ids: dict[str, str] = {}

    def add_entries(self, entries: Mapping[str, TreeEntry]) -> None:
        blob_ids = select_blobs(entries)
        self.blob_ids |= blob_ids
        for path, name, value in self._repository.list_attributes(blob_ids):
            if name == "filter" and value in self._filter_names:
                self._filters[path] = value
            elif name in BUILT_IN_CONVERSIONS and value != "unset":
                self._converted_paths.add(path)
            if name == "filter" and value != "unset":
                self._converted_paths.add(path)
        for path, (mode, commit) in entries.items():
            if mode == SUBMODULE_MODE:
                self._submodule_commits[path] = commit
                self._submodules[path] = files = _open_submodule(self._repository, path, commit)
                if isinstance(files, TrackedFiles):
                    self.blob_ids |= {f"{path}/{name}": id_ for name, id_ in files.blob_ids.items()}

    def get_object_id(self, path: str) -> str | None:
        """Return the blob of `path`, or else the commit of an unavailable submodule above it."""
        if path in self.blob_ids or not (submodule := find_ancestor(path, self._submodules)):
            return self.blob_ids.get(path)
        if isinstance(files := self._submodules[submodule], TrackedFiles):
            return files.get_object_id(path.removeprefix(f"{submodule}/"))
        return self._submodule_commits[submodule]

    def is_plain_blob(self, path: str) -> bool:
        """Return whether the content of the existing `path` is its blob, unconverted."""
        if submodule := find_ancestor(path, self._submodules):
            files, name = self._submodules[submodule], path.removeprefix(f"{submodule}/")
            return isinstance(files, TrackedFiles) and files.is_plain_blob(name)
        is_unfetched = self.blob_ids[path] in self._list_unfetched_blobs()
        return not is_unfetched and path not in self._converted_paths

    def read_file(self, path: str) -> bytes:
        """Return the content of the existing `path`, or raise `UnavailableFileError`."""
        if submodule := find_ancestor(path, self._submodules):
            if isinstance(files := self._submodules[submodule], str):
                raise UnavailableFileError(files)
            return files.read_file(path.removeprefix(f"{submodule}/"))
        if self.blob_ids[path] in self._list_unfetched_blobs():
            raise UnavailableFileError(UNFETCHED_REASON)
        if (data := self._blob_reader.read_blob(self.blob_ids[path])) is None:
            message = f"git does not have the blob {self.blob_ids[path][:10]} of {path}"
            hint = (
                "Orven fetches nothing. In a partial clone, `git diff --stat REVISION` fetches the "
                "files that differ, and `git sparse-checkout add DIRECTORY` those in DIRECTORY."
            )
            raise OrvenError("git-failed", message, hint)
        return self._convert_blob(path, data) if path in self._converted_paths else data

    def _convert_blob(self, path: str, data: bytes) -> bytes:
        if pointer := re.match(LFS_POINTER_PATTERN, data):
            names = map(bytes.decode, pointer.group(2, 3, 1))
            file = self._repository.get_common_directory().joinpath("lfs", "objects", *names)
            if file.is_file():
                return file.read_bytes()
        if path in self._filters:
            data = self._read_checked_out_file(path)
        elif not pointer:  # Git has no command for this file, so it only converts it.
            option = f"--path={self._repository.get_prefix()}{path}"
            data = self._repository.read_bytes("cat-file", "--filters", option, self.blob_ids[path])
        if reason := find_placeholder_reason(data):
            raise UnavailableFileError(reason)
        return data

    def _read_checked_out_file(self, path: str) -> bytes:
        """Return the working tree's file `path` if git filtered it from, or to, this blob."""
        entry, file = self._index_entries.get(path), self._repository.root / path
        if entry and entry.tree_entry.object_id == self.blob_ids[path] and entry.matches_file(file):
            return file.read_bytes()
        raise UnavailableFileError(FILTER_REASON.format(self._filters[path]))

    @cached_property
    def _index_entries(self) -> dict[str, IndexEntry]:
        return list_index_entries(self._repository)

    @cached_property
    def _filter_names(self) -> set[str]:
        """The filters for which git's configuration has a command that runs on checkout."""
        options = "-z", "--name-only", "--get-regexp", r"^filter\..*\.(smudge|process)$"
        keys = self._repository.read_fields("config", *options, ok=(0, 1))
        return {key.removeprefix("filter.").rpartition(".")[0] for key in keys}


def find_placeholder_reason(data: bytes) -> str | None:
    """Return a reason if `data` stands in for a file's content because a filter has not run."""
    if data.startswith(ENCRYPTED_PREFIX):
        return ENCRYPTED_REASON
    return LFS_REASON if re.match(LFS_POINTER_PATTERN, data) else None


def find_ancestor(path: str, directories: Collection[str]) -> str | None:
    """Return the one of `directories` that contains `path`."""
    while directories and (path := path.rpartition("/")[0]):
        if path in directories:
            return path
    return None


def _open_submodule(parent: GitRepository, path: str, commit: str) -> TrackedFiles | str:
    """Return the files of the submodule `path` at `commit`, or why they are unavailable."""
    root = Path(parent.root, path)
    is_checked_out = ".." not in root.parts and os.path.exists(root / ".git")
    if not is_checked_out or not (repository := GitRepository.find_repository(root)):
        return SUBMODULE_REASON
    if not repository.resolve_commit(commit):
        return SUBMODULE_COMMIT_REASON.format(commit[:10])
    files = TrackedFiles(repository)
    files.add_entries(repository.list_tree(commit))
    return files
