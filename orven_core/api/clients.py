"""The contract for a coding client: its configuration files and its hook protocol."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol

Moment = Literal["start", "read", "edit"]
"""`start`: the context window is new. `read`: the agent read files, or is about to edit them."""


class Edit(Protocol):
    """Orven's part of one file. Both methods raise `ValueError` if they cannot parse `text`."""

    @property
    def path(self) -> str:
        """The file's path relative to the project's root, with `/` as the separator."""

    def add(self, text: str | None) -> str:
        """Return `text` with the part added or updated. `text` is None for a new file."""

    def remove(self, text: str) -> str | None:
        """Return `text` without the part: exactly the argument of the first `add`."""


class Programs(NamedTuple):
    """The commands that start Orven: bare names if they are on the PATH, else absolute paths."""

    cli: str = "orven"
    server: str = "orven-mcp"


class Touch(NamedTuple):
    """A file that the agent read or edited. `lines` or `excerpts` limit it to a part."""

    path: str
    """Absolute, or relative to the agent's working directory."""
    lines: range | None = None
    excerpts: Sequence[str] = ()


class HookEvent(NamedTuple):
    """A call of `orven hook`, in a form that is independent of the client."""

    moment: Moment
    conversation: str
    """Identifies the agent's context window, which receives each claim once."""
    touches: Sequence[Touch] = ()


class Client:
    """A coding client that `orven setup` can configure."""

    name: str
    shell_markers: Sequence[str] = ()
    """Environment variables that identify the agent's shells: `NAME`, or `NAME unless OTHER`."""
    next_step: str = ""
    """An instruction that the user must follow in the client after `orven setup`."""

    def edits(self, programs: Programs) -> Sequence[Edit]:
        """Return the edits that `setup` applies, `doctor` checks and `remove` reverts.

        An edit must also recognize a part that was added with other `programs`.
        """
        return ()

    def read_hook(self, event: str, payload: Mapping[str, Any]) -> HookEvent | None:
        """Parse the `payload` of `orven hook EVENT`. Return None to pass it to the next client."""
        return None

    def answer_hook(self, event: str, payload: Mapping[str, Any], text: str) -> object:
        """Return the JSON response that adds `text` to the agent's context."""
        raise NotImplementedError

    def answer_worktree_hook(self, payload: Mapping[str, Any]) -> object:
        """Return the JSON response of `orven hook worktree`, or None to pass to the next client.

        The hook runs before a call to the server. A response that adds the argument `agent_cwd`
        makes the server use the worktree that contains that directory.
        """
        return None
