"""Matching of paths and selectors against the glob in a `scope` argument."""

import re
from collections.abc import Callable
from fnmatch import translate
from functools import cache
from itertools import chain
from pathlib import Path

from orven_core.code.codebase import Codebase
from orven_core.code.file_groups import covers_path, is_group
from orven_core.common.paths import normalize_path


def compile_scope_filter(root: Path, scope: str | None) -> Callable[[str], object]:
    """Return a predicate for paths and selectors. A match on a container includes its members."""
    glob = normalize_path(root, scope or "") or "*"
    variants = {glob, glob.replace("**/", ""), glob.replace("[", "[[]")}
    patterns = (translate(variant + suffix) for variant in variants for suffix in ("", "[/#.]*"))
    return re.compile("|".join(patterns)).match


def compile_subject_filter(codebase: Codebase, scope: str) -> Callable[[str], object]:
    """Return a predicate for the selectors in `scope`, and for the groups with a file in it."""
    is_in_scope = compile_scope_filter(codebase.root, scope)
    scope_path = normalize_path(codebase.root, scope).partition("#")[0]

    @cache
    def overlaps_scope(group: str) -> bool:
        paths = filter(is_in_scope, codebase.snapshot.list_paths())
        return any(covers_path(group, path) for path in chain([scope_path], paths))

    return lambda subject: is_in_scope(subject) or (is_group(subject) and overlaps_scope(subject))
