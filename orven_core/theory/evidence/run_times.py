"""Estimation of the start time of a test run from the times in its report."""

from datetime import UTC, datetime

from orven_core.api.reports import RunInfo

# How long a runner may work outside the times that it reports.
_TOLERANCE_SECONDS = 600


class RunTimes:
    """The total duration and the earliest start times that one report states."""

    def __init__(self) -> None:
        self._duration = 0.0
        self._earliest_times: dict[bool, datetime] = {}
        """Keyed by whether the time has a zone, since naive and aware times are not comparable."""

    @property
    def has_start(self) -> bool:
        return bool(self._earliest_times)

    def add_info(self, run_info: RunInfo) -> None:
        self._duration += run_info.duration or 0
        if time := run_info.started:
            has_zone = time.tzinfo is not None
            self._earliest_times[has_zone] = min(time, self._earliest_times.get(has_zone, time))

    def estimate_start(self, report_mtime: float) -> float:
        """Return the start time, rather too early than too late: later edits count as untested."""
        estimate = report_mtime - self._duration
        timestamps = (_to_timestamp(time, estimate) for time in self._earliest_times.values())
        start = min(timestamps, default=estimate)
        # Many runners truncate times to whole seconds, and then the mtime is more precise.
        return estimate if start.is_integer() and estimate < start + 1 else min(start, estimate)


def _to_timestamp(time: datetime, estimate: float) -> float:
    """Read a naive `time` as local or UTC: whichever is near `estimate`, else the earlier."""
    if time.tzinfo:
        return time.timestamp()
    candidates = (time.timestamp(), time.replace(tzinfo=UTC).timestamp())
    return min(candidates, key=lambda start: (abs(start - estimate) > _TOLERANCE_SECONDS, start))
