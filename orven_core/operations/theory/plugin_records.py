"""The records that plugins store in the theory."""

from collections.abc import Mapping, Sequence
from typing import Any

from orven_core.api.workspace import Record
from orven_core.operations.theory.arguments import reject_credentials
from orven_core.project.project import Project
from orven_core.theory.erasure.text_matcher import iter_strings
from orven_core.theory.storage.format import serialize_record
from orven_core.theory.storage.store import Store


def list_plugin_records(store: Store, record_type: str) -> list[Record]:
    """Return the records of `record_type` in `store`, the newest first."""
    fields_by_id = dict(store.iter_records(record_type))
    local_ids, paths = store.filter_local(fields_by_id), store.get_paths(fields_by_id)
    records = []
    for record_id, fields in fields_by_id.items():
        path, data, is_local = paths[record_id], fields.get("data", {}), record_id in local_ids
        records.append(Record(record_id, path, fields["author"], fields["at"], data, is_local))
    return records


def add_plugin_record(
    project: Project,
    record_type: str,
    data: Mapping[str, Any],
    parent_ids: Sequence[str],
    local: bool,
    verbatim: bool,
) -> str:
    """Store `data` and return the record's id. See `Workspace.add_record`."""
    if "." not in record_type:
        raise ValueError(f"type must have the form plugin.name, got {record_type!r}")
    if not verbatim:
        reject_credentials(project, f"{record_type} record", "\n".join(iter_strings(dict(data))))
    author, fields = project.request.principal, {"data": data, "derived_from": sorted(parent_ids)}
    record = serialize_record(record_type, author, fields, local=local)
    with project.theory.open_write_transaction() as theory:
        theory.store.write_records(author, [record])
    return record.id
