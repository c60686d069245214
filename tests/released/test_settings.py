"""The keys and defaults of `.orven/config.json` stay as released."""

import json

from orven_core.common.config import Config
from support.released import load_expected


def test_defaults_are_as_released():
    assert json.loads(Config().to_json()) == load_expected("settings")


def test_released_settings_are_accepted(orven):
    orven.write(".orven/config.json", json.dumps(load_expected("settings") | {"maxFileBytes": 5}))
    orven.write("large.py", "LIMIT = 1\n")
    assert [entry["path"] for entry in orven("status")["skipped"]] == ["large.py"]
