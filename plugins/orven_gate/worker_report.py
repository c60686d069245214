"""Checks that the worker's result file agrees with the diff and with what it was served."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from orven_core import Workspace
from orven_gate import briefs, schema_validation
from orven_gate.records import Answer
from orven_gate.repository import DiffEntry
from orven_gate.subjects import find_body
from orven_gate.submission import Submission


def iter_report_mismatches(
    workspace: Workspace, submission: Submission, changes: Sequence[DiffEntry], content: bytes
) -> Iterator[str]:
    """Describe each error in `content`, a result file that must list all of `changes`."""
    try:
        report = json.loads(content)
    except (ValueError, RecursionError) as error:
        yield f"the result is not JSON: {error}"
        return
    if schema_errors := schema_validation.describe_schema_errors("result", report):
        yield f"the result does not fit its schema: {schema_errors}"
        return
    task = submission.approval.task
    if report.get("task", task) != task:
        yield f"the result is for the task {report['task']}"
    reported_paths = set(map(posixpath.normpath, report["changed"]))
    for path in sorted(reported_paths - {change.path for change in submission.changes}):
        yield f"the result says that {path} changed, and the commit leaves it as it was"
    required_paths = {change.path for change in changes} - set(submission.old_paths.values())
    for path in sorted(required_paths - reported_paths):
        yield f"the result leaves out {path}, which changed"
    answers = submission.load_trusted(Answer, task)
    brief_id = briefs.compute_brief_id(submission.approval_id, answers)
    if report.get("brief", brief_id) != brief_id:
        yield f"the result is for the brief {report['brief']}, and the present one is {brief_id}"
    for entry in report.get("read", ()):
        if reason := _check_read_entry(workspace, submission, entry):
            yield f"the result relies on {entry}, {reason}"


def _check_read_entry(workspace: Workspace, submission: Submission, entry: str) -> str:
    """Return why `entry`, a selector with an optional `@version`, is invalid, or ""."""
    match = re.fullmatch(r"(.+)@([0-9a-f]+)", entry)
    selector, version = match.groups() if match else (entry, None)
    old, new = find_body(submission.before, selector), find_body(submission.after, selector)
    current_versions = {body.version for body in (old, new) if body}
    if version in current_versions:
        return ""  # A version is a hash of the body, so the worker must have seen that body.
    selector = body.symbol.selector if (body := new or old) else selector
    versions = _get_served_versions(workspace, submission, selector)
    if version:
        versions &= {version}
    if not versions:
        return "which was not served"
    # If the work changed the symbol, the worker may have read an intermediate version.
    is_outdated = old and new and old.version == new.version and not versions & current_versions
    return "which has changed since it was served" if is_outdated else ""


def _get_served_versions(workspace: Workspace, submission: Submission, selector: str) -> set[str]:
    """Return the versions of `selector` that were served in `workspace` or in the task's lane."""
    versions = set(workspace.served(selector))
    lane = submission.records.get_latest_lane(submission.approval.task)
    if lane and Path(lane.path).is_dir():
        with closing(workspace.open(Path(lane.path))) as lane_workspace:
            versions.update(lane_workspace.served(selector))
    return versions
