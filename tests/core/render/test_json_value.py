"""Conversion of results to JSON values."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import ClassVar

import attrs

from orven_core.api.claims import ClaimStatus
from orven_core.api.selector import Selector
from orven_core.render.data import to_json_value


@attrs.frozen
class Location:
    path: PurePosixPath


@dataclass
class Finding:
    unit: ClassVar[str] = "line"
    from_: ClaimStatus
    selectors: tuple[Selector, ...]
    location: Location = field(metadata={"json": "inline"})
    cache_key: str = field(metadata={"json": "omit"})


@dataclass
class EmptyResult:
    pass


def test_dataclass_becomes_object_with_field_metadata_applied():
    location = Location(PurePosixPath("src/a.py"))
    finding = Finding(ClaimStatus.STALE, (Selector("a.py", "f"),), location, "key")
    assert to_json_value({"findings": [finding]}) == {
        "findings": [
            {"from": "stale", "selectors": [{"path": "a.py", "name": "f"}], "path": "src/a.py"}
        ]
    }


def test_dataclass_without_fields_becomes_empty_object():
    assert to_json_value(EmptyResult()) == {}
