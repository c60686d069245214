"""The state of one request: who makes it, how long it may take, and what its answer omits."""

import time
from collections.abc import Callable
from functools import cached_property

from orven_core.api.errors import ReadOnlyError
from orven_core.common.effects import EffectLog

MIN_STEP_SECONDS = 1.0
"""Granted to each step whatever the deadline, so that a small one is never postponed."""
THEORY_MARGIN_SECONDS = 2.5
"""The longest time between two checks of the theory's deadline, as when a huge file is read."""


class Deadline:
    """A point in time by `time.monotonic`. With None, it never expires."""

    def __init__(self, expires_at: float | None = None) -> None:
        self._expires_at = expires_at

    @property
    def is_unlimited(self) -> bool:
        return self._expires_at is None

    @property
    def remaining_seconds(self) -> float | None:
        return None if self._expires_at is None else max(0, self._expires_at - time.monotonic())

    def is_expired(self) -> bool:
        return self.remaining_seconds == 0

    def start_step(self) -> None:
        """Move the deadline to at least `MIN_STEP_SECONDS` from now."""
        if self._expires_at is not None:
            self._expires_at = max(self._expires_at, time.monotonic() + MIN_STEP_SECONDS)

    def disable_expiry(self) -> None:
        self._expires_at = None


class RequestContext:
    """One command, hook or tool call.

    `identify_principal` runs on first use of `principal`, since it may have to load plugins.
    After `timeout_seconds`, indexing stops. The request then fails with `IndexNotReadyError`,
    or with `allow_partial` goes on and records here what its answer omits.
    """

    def __init__(
        self,
        identify_principal: Callable[[], str],
        *,
        read_only: bool = False,
        session_id: str | None = None,
        timeout_seconds: float | None = None,
        allow_partial: bool = False,
        report_progress: Callable[[int, int], None] = lambda done_count, total_count: None,
    ) -> None:
        self._identify_principal = identify_principal
        self.read_only = read_only
        self.session_id = session_id
        """Identifies the working set of a server. Without one, reading creates no frames."""
        self.allow_partial = allow_partial
        self.report_progress = report_progress
        expires_at = None if timeout_seconds is None else time.monotonic() + timeout_seconds
        self.deadline = Deadline(expires_at)
        self.theory_deadline = Deadline(expires_at and expires_at - THEORY_MARGIN_SECONDS)
        """For loading and evaluating claims. The next request resumes where this one stopped."""
        self.is_next_page = False
        """Whether the request repeats an earlier one, to get a later page of the same result."""
        self.effects = EffectLog()
        self.pending_file_count = 0
        """The files that the answer omits because they are not indexed yet."""
        self.omitted_claims_reason = ""
        """Why the answer omits claims; empty if it does not."""

    @cached_property
    def principal(self) -> str:
        return self._identify_principal()

    def require_writable(self) -> None:
        if self.read_only:
            message = "the theory is read-only, because ORVEN_READ_ONLY is set"
            raise ReadOnlyError(message, "Unset ORVEN_READ_ONLY.")
