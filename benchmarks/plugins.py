"""Measure the time that twenty installed plugins add to commands that do not use them.

python -m benchmarks.plugins PROJECT SELECTOR
"""

import statistics
import tempfile
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import ENVIRONMENT, Measurement, print_row

PLUGIN_COUNT = 20
RUN_COUNT = 15
TARGET_MS = 3
# The sleep simulates the import time of a plugin that depends on a library.
MODULE_HEADER = "import time\nimport orven_core as api\ntime.sleep(0.02)\n"
# The base class and the class body for each entry-point group.
PLUGIN_CLASSES = {
    "languages": ("Language", "files = ['*.NAME']\n def parse(*_): return api.Parse()"),
    "frameworks": (
        "Framework",
        "languages, markers = ['python'], ['NAME']\n def collect_facts(*_): ...",
    ),
    "ingesters": ("Ingester", "def recognises(*_): return False\n def read(*_): ..."),
    "checkers": ("Checker", "def check(*_): return api.Finding('holds')"),
    "eviction": ("EvictionPolicy", "def order(_, frames, *__): return frames"),
}


def install_plugins(site_directory: Path) -> None:
    for index in range(PLUGIN_COUNT):
        name, group = f"idle{index}", list(PLUGIN_CLASSES)[index % len(PLUGIN_CLASSES)]
        base_class, body = PLUGIN_CLASSES[group]
        source = f"{MODULE_HEADER}class Plugin(api.{base_class}):\n name = 'NAME'\n {body}\n"
        source += f"@api.hookimpl\ndef orven_{group}(): return [Plugin()]\n"
        (site_directory / f"{name}.py").write_text(source.replace("NAME", name))
        (dist_info := site_directory / f"{name}-1.dist-info").mkdir()
        (dist_info / "METADATA").write_text(f"Name: orven-plugin-{name}\nVersion: 1\n")
        (dist_info / "entry_points.txt").write_text(f"[orven.{group}]\n{name} = {name}\n")


def main() -> None:
    parser = harness.create_parser(__doc__)
    parser.add_argument("selector")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as site_directory,
        harness.create_checkout(options.project) as baseline_root,
        harness.create_checkout(options.project) as plugin_root,
    ):
        install_plugins(Path(site_directory))

        def run_command(root: Path, *arguments: str) -> Measurement:
            extra_env = {"PYTHONPATH": site_directory} if root == plugin_root else {}
            command = [harness.ORVEN_EXECUTABLE, *arguments]
            return harness.run_process(root, command, ENVIRONMENT | extra_env)

        def measure_overhead_ms(arguments: list[str]) -> float:
            baseline_seconds = run_command(baseline_root, *arguments).wall_seconds
            return 1000 * (run_command(plugin_root, *arguments).wall_seconds - baseline_seconds)

        output = run_command(plugin_root, "plugins", "--json").output
        if output.count("orven-plugin-idle") != PLUGIN_COUNT or '"error": "' in output:
            raise RuntimeError(f"the plugins did not load: {output}")
        for arguments in (["show", options.selector], ["search", options.selector], ["status"]):
            measure_overhead_ms(arguments)  # Warm up.
            overhead = statistics.median(measure_overhead_ms(arguments) for _ in range(RUN_COUNT))
            print_row(f"{arguments[0]}, added by {PLUGIN_COUNT} plugins", overhead, "ms", TARGET_MS)


if __name__ == "__main__":
    main()
