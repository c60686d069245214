"""Builds `RunInfo.environment` from what a report says about the machine."""

import re

_SYSTEM_PATTERN = re.compile(r"(?i)(?P<darwin>darwin|mac)|(?P<windows>win)|(?P<linux>linux)")
_PATCH_VERSION_PATTERN = re.compile(r"^(\d+\.\d+).*")


def format_environment(system: str, runtime: str = "", version: str | None = None) -> str | None:
    """Return an environment such as `linux python-3.11`, or None if `system` is not known.

    The patch number of `version` is dropped, since upgrading it starts no new environment.
    """
    if not (match := _SYSTEM_PATTERN.search(system)):
        return None
    minor_version = _PATCH_VERSION_PATTERN.sub(r"\1", version or "")
    return f"{match.lastgroup} {runtime}-{minor_version}" if version else match.lastgroup
