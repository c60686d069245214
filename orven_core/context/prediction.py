"""Prediction of the symbols that an agent will request next."""

from collections.abc import Iterable
from itertools import islice

from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.symbol_lookup import get_readable_symbol
from orven_core.common.config import Config
from orven_core.context.frame_store import FrameStore, UsageTotals

DEFAULT_PREDICTION_COUNT = 3
MAX_PREDICTION_COUNT = 5
PRIOR_SAMPLE_SIZE = 6
"""The pseudocount for additive smoothing of the hit rate, with a prior rate of 0.5."""


def predict_symbols(
    store: FrameStore, session_id: str, codebase: Codebase, config: Config, selectors: Iterable[str]
) -> list[Symbol]:
    """Record and return the first symbols of `selectors` that have no frame in `session_id`."""
    frame_keys = {frame.key for frame in store.list_frames(session_id)}
    candidates = (selector for selector in dict.fromkeys(selectors) if selector not in frame_keys)
    count = _get_prediction_count(config, store.get_totals())
    lookups = (get_readable_symbol(codebase, selector) for selector in candidates)
    symbols = list(islice(filter(None, lookups), count))
    store.record_predictions(session_id, [symbol.selector for symbol in symbols])
    return symbols


def _get_prediction_count(config: Config, totals: UsageTotals) -> int:
    if not config.prefetch_enabled:
        return 0
    if not config.prefetch_adaptive:
        return DEFAULT_PREDICTION_COUNT
    hit_rate = (totals.hits + PRIOR_SAMPLE_SIZE / 2) / (totals.predictions + PRIOR_SAMPLE_SIZE)
    # The minimum is 1, because `hit_rate` is updated only by predictions.
    return 1 + round((MAX_PREDICTION_COUNT - 1) * hit_rate)
