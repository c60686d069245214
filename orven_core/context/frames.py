"""Creating frames for the bodies sent to an agent, and detecting changes to those bodies."""

from orven_core.api.eviction import Frame
from orven_core.api.symbols import Body
from orven_core.code.codebase import Codebase
from orven_core.code.symbol_lookup import get_readable_symbol
from orven_core.common.token_count import BYTES_PER_TOKEN, estimate_tokens
from orven_core.context.frame_store import FrameOrigin, FrameStore
from orven_core.context.versions import read_versioned_text

CURRENT, CHANGED, GONE = "current", "changed", "gone"
MAX_CHANGES_PER_CALL = 3


def add_frames(store: FrameStore, session_id: str, codebase: Codebase, bodies: list[Body]) -> None:
    """Add a frame for each of `bodies`, cache its text, and update the usage totals."""
    with store.database.open_transaction():
        origins = store.list_origins(session_id)
        content_ids = {origin.key: origin.content_id for origin in origins}
        for body in bodies:
            key, tokens = body.symbol.selector, estimate_tokens(body.body)
            file = codebase.get_file(body.symbol.path)
            assert file is not None
            # Reading the file instead would have cost its size once, however many bodies it has.
            is_new_file = file.content_id not in content_ids.values()
            file_tokens = file.file_symbol.parts[0].end // BYTES_PER_TOKEN if is_new_file else 0
            content_ids[key] = file.content_id
            origin = FrameOrigin(key, file.path, file.content_id, body.version, body.version)
            store.add_frame(session_id, "symbol", origin, tokens)
            store.cache_body(key, body.version, body.body)
            store.record_request(session_id, key, file_tokens - tokens)


def detect_changes(store: FrameStore, session_id: str, codebase: Codebase) -> dict[str, str]:
    """Return `CHANGED` or `GONE` by frame key, for changes that no earlier call has returned."""
    origins = store.list_origins(session_id)
    origins = [row for row in origins if not codebase.has_content(row.path, row.content_id)]
    codebase.prefetch_files(origin.path for origin in origins)
    changes: dict[str, str] = {}
    for origin in origins:
        content_id = codebase.snapshot.get_content_id(origin.path) or ""
        if content_id != origin.content_id and len(changes) < MAX_CHANGES_PER_CALL:
            version = _read_version(codebase, origin.key)
            if version not in (origin.version, origin.notified_version):
                changes[origin.key] = GONE if version == GONE else CHANGED
            store.record_notification(session_id, origin.key, content_id, version)
    return changes


def get_frame_state(codebase: Codebase, frame: Frame) -> str:
    """Return whether the body of `frame` is `CURRENT`, `CHANGED` or `GONE` in `codebase`."""
    return {frame.version: CURRENT, GONE: GONE}.get(_read_version(codebase, frame.key), CHANGED)


def _read_version(codebase: Codebase, selector: str) -> str:
    symbol = get_readable_symbol(codebase, selector)
    return read_versioned_text(codebase, symbol)[1] if symbol else GONE
