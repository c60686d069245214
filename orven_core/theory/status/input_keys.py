"""Keys for the inputs of an evaluation. A cached status is valid until an input changes."""

CONFIGURATION = "setup"
ALL_FILES = "tree"
SOURCE_FILES = "code"
"""Every file that a language parses."""
FILE_PREFIX = "file:"
"""Followed by a path."""
GROUP_PREFIX = "group:"
"""Followed by a directory or a glob, for all of its files."""
DEPENDENCIES_PREFIX = "dependencies:"
"""Followed by `POSITION@FILE_ID` for a stored dependency set, or by the id of a lost one."""
BRANCH = "branch"
"""The worktree, its branch and its commit."""
QUERY_PREFIX = "query:"
"""Followed by a query of `CodeQueries`, for its result."""
CHECKER_PREFIX = "checker:"
"""Followed by the name of a checker."""


ALREADY_EXPIRED = 0.0
"""The `until` of a result that must not be reused."""
