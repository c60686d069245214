"""Which tests each mutant fails. Test runs are slow, so their results are kept in a file."""

import hashlib
import json
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from benchmarks.mutation.mutants import Mutant, apply_mutant
from benchmarks.mutation.runners import Runner


class GroundTruth:
    """The results of `runner` on the git checkout `root`, cached in `cache_directory`."""

    def __init__(self, root: Path, runner: Runner, cache_directory: Path) -> None:
        self._root, self._runner = root, runner
        tree = subprocess.check_output(["git", "rev-parse", "HEAD^{tree}"], cwd=root, text=True)
        cache_directory.mkdir(parents=True, exist_ok=True)
        self._file = cache_directory / f"{root.name}-{runner.suffix[1:]}-{tree[:12]}.json"
        self._results = json.loads(self._file.read_text()) if self._file.exists() else {}

    def list_passing_tests(self) -> list[str]:
        return list(self._load_result("passing tests", self._runner.list_passing_tests))

    def find_failures(self, mutant: Mutant, tests: Sequence[str]) -> set[str] | None:
        """Return those of `tests` that fail on `mutant`, or None if they time out."""

        def run_tests() -> list[str] | None:
            with apply_mutant(self._root, mutant):
                failures = self._runner.find_failures(tests)
            return None if failures is None else sorted(failures)

        key = hashlib.sha256(json.dumps([mutant, tests]).encode()).hexdigest()[:16]
        failures = self._load_result(key, run_tests)
        return None if failures is None else set(failures)

    def _load_result(self, key: str, compute: Callable[[], object]) -> Any:
        if key not in self._results:
            self._results[key] = compute()
            self._file.write_text(json.dumps(self._results))
        return self._results[key]
