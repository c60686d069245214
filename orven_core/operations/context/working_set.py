"""Listing, refreshing and releasing an agent's frames, and writing its notes."""

from collections.abc import Sequence
from typing import NamedTuple

from orven_core.api.errors import NotFoundError, OrvenError
from orven_core.api.eviction import Frame
from orven_core.code.codebase import Codebase
from orven_core.code.symbol_lookup import resolve_selector
from orven_core.context.eviction import select_frames_to_evict
from orven_core.context.frame_store import FrameOrigin
from orven_core.context.frames import detect_changes, get_frame_state
from orven_core.context.swap import WrittenEntry
from orven_core.context.swap_files import SwapEntry
from orven_core.project.project import Project


class WorkingSet(NamedTuple):
    bodies: dict[Frame, str]
    """The state of each frame: `current`, `changed` or `gone`."""
    notes: dict[SwapEntry, str]
    """The text of each note."""


class Overview(NamedTuple):
    current: WorkingSet
    previous: WorkingSet
    """The latest working set of a server that ran before this one."""
    swap_entries: list[SwapEntry]
    """Those that are in neither working set."""
    budget: int


class WorkingSetUpdate(NamedTuple):
    changes: dict[str, str]
    """`changed` or `gone` by frame key, for changes that the agent was not yet notified of."""
    evicted_frames: list[Frame]
    eviction_error: str | None = None


class ResetResult(NamedTuple):
    frames: int
    notes: int
    freed_bytes: int


def get_session_id(project: Project) -> str:
    assert project.request.session_id is not None, "only a server's request has a session_id"
    return project.request.session_id


def get_overview(project: Project) -> Overview:
    """Return the working sets and swap entries, for an agent whose context was compacted."""
    services, session_id = project.services, project.request.session_id
    codebase = project.open_codebase()
    current = _load_working_set(project, codebase, session_id)
    previous_id = services.frame_store.find_previous_session(session_id)
    previous = _load_working_set(project, codebase, previous_id)
    for entry in current.notes:  # A note in both sets is listed once.
        previous.notes.pop(entry, None)
    note_ids = {entry.id for entry in (*current.notes, *previous.notes)}
    entries = [entry for entry in services.swap.list_entries() if entry.id not in note_ids]
    return Overview(current, previous, entries, services.config.l1_token_budget)


def write_note(project: Project, key: str, text: str) -> WrittenEntry:
    frame_store, session_id = project.services.frame_store, get_session_id(project)
    result = project.services.swap.write_note(key, text, session_id)
    with frame_store.database.open_transaction():
        frame_store.add_frame(session_id, "note", FrameOrigin(key), result.entry.tokens)
    return result


def free_frames(project: Project, keys: Sequence[str] = ()) -> list[Frame]:
    """Release and return the session's frames with these selectors or note `keys`, or all."""
    frame_store, session_id = project.services.frame_store, get_session_id(project)
    frames = {frame.key: frame for frame in frame_store.list_frames(session_id)}
    keys = [key if key in frames else _resolve_key(project, key) for key in keys] or list(frames)
    if unknown_keys := [key for key in keys if key not in frames]:
        message = f"the working set has no frame for {', '.join(unknown_keys)}"
        raise NotFoundError(message, "orven_inspect_swap lists the working set.")
    frame_store.release_frames(session_id, keys)
    return [frames[key] for key in dict.fromkeys(keys)]


def refresh_working_set(project: Project, call_started_at: float) -> WorkingSetUpdate:
    """Detect changed bodies, and evict frames other than those used since `call_started_at`."""
    frame_store, session_id = project.services.frame_store, get_session_id(project)
    changes = detect_changes(frame_store, session_id, project.open_codebase())
    frames, config = frame_store.list_frames(session_id), project.services.config
    try:
        evicted_frames = select_frames_to_evict(frames, call_started_at, config, project.plugins)
    except OrvenError as error:
        return WorkingSetUpdate(changes, [], error.message)
    frame_store.release_frames(session_id, (frame.key for frame in evicted_frames))
    return WorkingSetUpdate(changes, evicted_frames)


def copy_working_set(source: Project, target: Project) -> None:
    """Replace the session's frames in the checkout `target` with those in `source`."""
    if not source.paths.local_directory.is_dir():  # Opening a database would recreate it.
        return
    session_id = get_session_id(source)
    frames = source.run(lambda _: source.services.frame_store.list_frames(session_id))
    rows = source.run(lambda _: source.services.frame_store.list_origins(session_id))
    origins = {origin.key: origin for origin in rows}

    def replace_frames(project: Project) -> None:
        frame_store = project.services.frame_store
        with frame_store.database.open_transaction():
            free_frames(project)
            for frame in reversed(frames):
                origin = origins.get(frame.key, FrameOrigin(frame.key))
                frame_store.add_frame(session_id, frame.kind, origin, frame.tokens)

    target.run(replace_frames)


def reset_frames(project: Project) -> ResetResult:
    """Release the frames of all sessions. Notes stay in swap."""
    frames = project.services.frame_store.list_frames()
    project.services.frame_store.release_in_all_sessions()
    note_count = sum(frame.kind == "note" for frame in frames)
    return ResetResult(len(frames), note_count, project.services.swap.delete_temporary_files())


def _load_working_set(project: Project, codebase: Codebase, session_id: str | None) -> WorkingSet:
    frames = project.services.frame_store.list_frames(session_id) if session_id else []
    states = {frame: get_frame_state(codebase, frame) for frame in frames if frame.kind != "note"}
    notes = (project.services.swap.read_note(frame.key) for frame in frames if frame.kind == "note")
    return WorkingSet(states, dict(filter(None, notes)))


def _resolve_key(project: Project, key: str) -> str:
    """Return the full selector of the symbol that `key` names, or `key` if it names none."""
    try:
        return resolve_selector(project.open_codebase(), key, allow_lines=True).selector
    except OrvenError:
        return key
