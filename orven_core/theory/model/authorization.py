"""Authorization rules. They prevent mistakes, and do not stop someone who can write the files."""

from orven_core.api.errors import OrvenError


def is_human(principal: str) -> bool:
    return principal.startswith("human:")


def require_human(principal: str, action: str) -> None:
    """Raise unless `principal` is a human. `action` is a verb phrase for the error message."""
    if not is_human(principal):
        message = f"only a person may {action}, but the principal is {principal}"
        raise OrvenError("forbidden", message, "Ask a person to run the orven command.")


def require_authority(principal: str, author: str, action: str) -> None:
    """Raise unless `principal` is a human, or of the same type as `author`, such as `agent`."""
    if principal.partition(":")[0] != author.partition(":")[0]:
        require_human(principal, f"{action} what {author} wrote")
