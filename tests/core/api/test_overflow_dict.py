"""`OverflowDict` after it has moved its entries to disk."""

from orven_core import OverflowDict
from orven_core.api import overflow


def test_overflow_dict_on_disk_keeps_latest_value_for_any_key(monkeypatch):
    monkeypatch.setattr(overflow, "MAX_MEMORY_BYTES", 700)
    mapping = OverflowDict()
    for index, key in enumerate(["a", "", "a\0b", "\udc80", "é", "a", "é"]):
        mapping[key] = index
    expected = {"": 1, "a\0b": 2, "\udc80": 3, "a": 5, "é": 6}
    assert {key: mapping[key] for key in expected} == expected
    assert dict(mapping.items()) == expected
    assert len(mapping) == len(expected)
    assert sorted(mapping) == sorted(expected)
    assert mapping.get("b") is None
