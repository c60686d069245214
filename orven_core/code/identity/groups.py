"""Describing and locating a subject that is a file group. A group is never followed."""

from posixpath import basename

from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.file_groups import (
    build_group_symbol,
    covers_path,
    iter_group_paths,
    list_group_files,
    list_group_paths,
)
from orven_core.code.identity.fingerprint_encoding import hash_tokens
from orven_core.code.identity.fingerprints import Fingerprint, compute_local_fingerprints
from orven_core.code.identity.subjects import Location, Subject
from orven_core.git.tracked_files import SUBMODULE_REASON

EXISTENCE_FINGERPRINT = Fingerprint("group", hash_tokens([]), hash_tokens([]))
"""The fingerprint of any group for a claim whose conditions compare no fingerprints."""


def describe_group(codebase: Codebase, symbol: Symbol, *, with_content: bool) -> Subject:
    group = Subject(symbol.selector, "", symbol.kind, EXISTENCE_FINGERPRINT)
    return (
        group._replace(fingerprint=_fingerprint_files(codebase, group)) if with_content else group
    )


def locate_group(codebase: Codebase, group: Subject, *, with_content: bool) -> Location:
    """Return the location of `group`, which is missing if it has no file."""
    if not any(iter_group_paths(codebase, group.selector)):
        return Location()
    fingerprint = _fingerprint_files(codebase, group) if with_content else EXISTENCE_FINGERPRINT
    is_unchanged = fingerprint.matches(group.fingerprint)
    return Location(build_group_symbol(group.selector), fingerprint, is_unchanged)


def find_unavailable_reason(codebase: Codebase, group: Subject) -> str | None:
    """Return a reason if git's state hides the content of a file of `group`."""
    for path in list_group_paths(codebase, group.selector):
        if reason := codebase.snapshot.find_unavailable_reason(path):
            return f"{path} cannot be read: {reason}"
    return find_absent_submodule(codebase, group)


def find_absent_submodule(codebase: Codebase, group: Subject) -> str | None:
    """Return a reason if a submodule that is not checked out may have files of `group`."""
    for path, reason in codebase.get_discovery_skips().items():
        member = f"{path}/{basename(group.selector)}"
        if reason == SUBMODULE_REASON and covers_path(group.selector, member):
            return f"{path} cannot be read: {reason}"
    return None


def _fingerprint_files(codebase: Codebase, group: Subject) -> Fingerprint:
    """Return a fingerprint of the path and the code of each file of `group`."""
    files = list_group_files(codebase, group.selector)
    fingerprints = dict(sorted(compute_local_fingerprints(codebase, files).items()))
    methods = sorted({fingerprint.method for fingerprint in fingerprints.values()})
    return Fingerprint(
        f"group {hash_tokens([methods])}",
        hash_tokens([[path, item.digest] for path, item in fingerprints.items()]),
        hash_tokens([[path, item.text] for path, item in fingerprints.items()]),
    )
