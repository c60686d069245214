"""Measure the time that extracting entry points and environment variables adds to parsing.

python -m benchmarks.facts PROJECT [LANGUAGE]
"""

import gc
import sys
from pathlib import Path
from time import thread_time
from typing import Any

from benchmarks.harness import measure_floor, print_row
from orven_core.code.index.file_parser import FileParser, ParseJob
from orven_core.common.config import Config
from orven_core.common.paths import ProjectPaths
from orven_core.plugins.frameworks import FrameworkRunner
from orven_core.plugins.manager import PluginManager


class MethodTimer:
    """Sums the CPU time of the methods that it wraps."""

    total_seconds = 0.0

    def wrap_method(self, owner: object, name: str) -> None:
        method = getattr(owner, name)

        def call_with_timer(*arguments: Any) -> Any:
            # Two consecutive readings give the timer's own overhead, which is subtracted.
            calibration_time, start_time = thread_time(), thread_time()
            result = method(*arguments)
            self.total_seconds += thread_time() - start_time - (start_time - calibration_time)
            return result

        setattr(owner, name, call_with_timer)


def main(root: Path, language_name: str = "python") -> None:
    plugins, timer = PluginManager(ProjectPaths(root), Config()), MethodTimer()
    parser = FileParser(root, Config(), plugins)
    patterns = plugins.list_descriptors("language")[language_name].keys
    files = [file for pattern in patterns for file in root.rglob(pattern) if file.is_file()]
    sources = {file.relative_to(root).as_posix(): file.read_bytes() for file in files}
    plugins.load_descriptors("framework")  # Like the language, they are loaded before the timing.
    timer.wrap_method(plugins.load_descriptor("language", language_name), "facts")
    timer.wrap_method(FrameworkRunner, "select_frameworks")
    timer.wrap_method(FrameworkRunner, "extend_parse")
    gc.disable()
    floor = measure_floor(root)
    for path, source in sources.items():
        job = ParseJob(path, language_name)
        parser.run_plugins(job, source, parser.select_frameworks(job, source))
    print_row("floor", floor, "s")
    print_row("extracting facts", 100 * timer.total_seconds / floor, "% of floor", target=5)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
