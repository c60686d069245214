"""What Orven asks of the observer in a pytest process."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

REPORT_PATTERN = "report-*.json"


class TraceRequest(NamedTuple):
    """The project's `root` and `paths`, and the `test_names` that claims use."""

    root: str
    paths: list[str]
    test_names: list[str]
    report_directory: str
    current_names: Sequence[str] = ()
    """Those of `test_names` that need no new trace."""
    selected_names: list[str] | None = None
    """The only tests to run; None for all."""
    selected_paths: list[str] | None = None
    """The only files to collect; None for all."""

    @classmethod
    def load(cls, file: str) -> "TraceRequest":
        return cls(**json.loads(Path(file).read_bytes()))

    def save(self) -> str:
        """Write the request to `report_directory`, and return the path of its file."""
        file = Path(self.report_directory, "request.json")
        file.write_bytes(json.dumps(self._asdict()).encode())
        return str(file)
