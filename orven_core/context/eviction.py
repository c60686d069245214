"""Selection of the frames to evict from a working set."""

import time
from collections.abc import Sequence

from orven_core.api.errors import NotFoundError
from orven_core.api.eviction import Frame
from orven_core.common.config import Config
from orven_core.common.paths import CONFIG_PATH
from orven_core.plugins.manager import PluginManager


def select_frames_to_evict(
    frames: Sequence[Frame], call_started_at: float, config: Config, plugins: PluginManager
) -> list[Frame]:
    """Return enough of `frames` to reach the low-water mark, if they exceed the high-water mark.

    Frames used within the grace time, or since `call_started_at`, are never selected.
    """
    token_count, budget = sum(frame.tokens for frame in frames), config.l1_token_budget
    if not config.daemon_enabled or not budget or token_count <= budget * config.high_water_ratio:
        return []
    cutoff = min(time.time() - config.eviction_grace_ms / 1000, call_started_at)
    idle_frames = {frame.key: frame for frame in frames if frame.used < cutoff}
    if (policy := plugins.load_descriptor("eviction", config.eviction_policy)) is None:
        message = f"no plugin provides the eviction policy {config.eviction_policy!r}"
        if broken := plugins.describe_broken("eviction", config.eviction_policy):
            message += f"; {broken}"
        hint = f"Correct evictionPolicy in {CONFIG_PATH}; `orven plugins` lists the policies."
        raise NotFoundError(message, hint)
    selected_frames = []
    with plugins.guard_descriptor("eviction", config.eviction_policy):
        for frame in policy.order(list(idle_frames.values())):
            if token_count <= budget * config.low_water_ratio:
                break
            selected_frames.append(idle_frames.pop(frame.key))
            token_count -= selected_frames[-1].tokens
    return selected_frames
