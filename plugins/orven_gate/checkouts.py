"""Temporary checkouts of one commit, in which a contract's commands run."""

import os
import shlex
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from orven_core import OrvenError, TestCommand, TestResult, Workspace
from orven_gate import runner_config, runner_output
from orven_gate.contracts import Contract, Criterion
from orven_gate.processes import ProcessResult, create_temp_directory, get_inherited_env, run_shell
from orven_gate.python_path import MANIFEST_NAMES, build_python_path, find_import_roots
from orven_gate.records import FileContent
from orven_gate.repository import TaskRepository

Overlay = Mapping[str, FileContent | None]
"""Files to write over a checkout, by path. None deletes the file."""


class CheckResult(NamedTuple):
    """The result of running a criterion's command once."""

    process: ProcessResult
    tests: Sequence[TestResult] = ()
    skip_count: int = 0
    has_report: bool = False
    """Whether the command produced a test report or a summary line."""

    def get_test_ids(self, *outcomes: str) -> list[str]:
        return sorted(test.id for test in self.tests if test.outcome in outcomes)

    @property
    def failed(self) -> bool:
        return self.process.status != 0 or bool(self.get_test_ids("fail"))


class Checkout:
    """A separate repository, so that the user's git hooks, filters and settings do not apply."""

    def __init__(
        self, workspace: Workspace, directory: Path, commit: str, subject_paths: Iterable[str]
    ) -> None:
        """Check out `commit` in `directory`. Commands will import `subject_paths` from there."""
        self._workspace = workspace
        self._repository = TaskRepository(workspace)
        self._worktrees = self._repository.queries.list_worktrees()
        self._directory = directory
        self._commit = commit
        self._subject_paths = list(subject_paths)
        self._needs_reset = False
        self._toplevel = directory / "checkout" / self._worktrees[0].name
        self.root = self._toplevel / self._repository.prefix
        self._repository.create_clone(self._toplevel, commit)
        self._manifests = self._repository.find_clone_files(self._toplevel, MANIFEST_NAMES)

    def prepare(self, contract: Contract, overlay: Overlay) -> ProcessResult | None:
        """Reset the checkout, apply `overlay` and run the setup. Return its result if it fails."""
        if self._needs_reset:
            self._repository.reset_clone(self._toplevel, self._commit)
        self._needs_reset = True
        self.root.mkdir(parents=True, exist_ok=True)
        apply_overlay(self.root, overlay)
        if not contract.setup:
            return None
        process = run_shell(contract.setup, self.root, self._build_env(contract), contract.timeout)
        return process if process.status != 0 else None

    def run_check(self, contract: Contract, criterion: Criterion) -> CheckResult:
        """Run the command of `criterion`, and read the test reports that it writes."""
        pattern = criterion.report or runner_config.find_junit_path(criterion.run)
        env = self._build_env(contract)
        junit_option = shlex.quote(f"--junitxml={self._directory / 'reports/pytest.xml'}")
        env["PYTEST_ADDOPTS"] = f"{junit_option} {env.get('PYTEST_ADDOPTS', '')}"
        timeout = criterion.timeout or contract.timeout
        patterns = [pattern] if pattern else []
        result = self._run_command(criterion.run, patterns, env, timeout)
        has_summary, skip_count = runner_output.parse_summary(result.process.output)
        return result._replace(
            skip_count=max(skip_count, len(result.get_test_ids("skip"))),
            has_report=result.has_report or (has_summary and not criterion.report),
        )

    def run_tests(
        self, contract: Contract, overlay: Overlay, commands: Sequence[TestCommand]
    ) -> list[CheckResult]:
        """Prepare the checkout and run `commands`, with the setup and timeout of `contract`."""
        if not commands or self.prepare(contract, overlay):
            return []
        with closing(self._workspace.open(self.root)) as workspace:
            workspace.local_folder("reports")
        env = self._build_env(contract)
        return [
            self._run_command(item.command, item.reports, env, contract.timeout)
            for item in commands
        ]

    def find_modified_paths(self, overlay: Overlay) -> list[str]:
        """Return the paths whose content has changed since `overlay` was applied."""
        root = self.root
        return [path for path, file in overlay.items() if file and not _is_equal(root / path, file)]

    def _run_command(
        self, command: str, report_patterns: Sequence[str], env: Mapping[str, str], timeout: float
    ) -> CheckResult:
        """Run `command`, and read only those reports that it writes."""
        (self._directory / "reports").mkdir(exist_ok=True)
        for report in self._find_reports(report_patterns):
            report.unlink()
        process = run_shell(command, self.root, env, timeout)
        reports = self._find_reports(report_patterns)
        try:
            tests = self._workspace.read_reports(reports) if reports else []
        except OrvenError as error:
            return CheckResult(ProcessResult(process.status and 1, f"{process.output}\n{error}"))
        return CheckResult(process, tests, has_report=bool(reports))

    def _find_reports(self, patterns: Sequence[str]) -> list[Path]:
        matches = (path for pattern in patterns for path in self.root.glob(pattern))
        paths = matches if patterns else (self._directory / "reports").iterdir()
        files = filter(Path.is_file, paths)
        return [file for file in files if file.resolve().is_relative_to(self._directory)]

    def _build_env(self, contract: Contract) -> dict[str, str]:
        inherited = get_inherited_env()
        env = {name: value for name, value in inherited.items() if not name.startswith("PYTEST_")}
        roots = find_import_roots(self._toplevel, self._manifests, self.root, self._subject_paths)
        path = build_python_path(self._toplevel, self._worktrees, roots)
        env |= {"PYTHONDONTWRITEBYTECODE": "1", **contract.env}
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [contract.env.get("PYTHONPATH"), path]))
        return env


@contextmanager
def open_checkout(workspace: Workspace, commit: str, paths: Iterable[str]) -> Iterator[Checkout]:
    """Yield a temporary checkout of `commit`. `paths` are the files of the subjects."""
    with create_temp_directory() as directory:
        yield Checkout(workspace, directory, commit, paths)


def apply_overlay(root: Path, overlay: Overlay) -> None:
    """Write and delete the files of `overlay` under `root`, without following symlinks."""
    for path, content in overlay.items():
        file = root / path
        parts = Path(path).parts
        if not parts or Path(path).anchor or {"..", ".git"} & {part.lower() for part in parts}:
            hint = "Run `orven theory check`, and approve the task again."
            raise OrvenError("bad-contract", f"{path!r} is not a path inside the project", hint)
        for depth in range(1, len(parts)):
            parent = root.joinpath(*parts[:depth])
            if parent.is_symlink() or parent.is_file():
                parent.unlink()
        if content and _is_equal(file, content):
            continue
        if file.is_dir() and not file.is_symlink():
            shutil.rmtree(file)
        mode = file.stat().st_mode if file.is_file() else 0o644
        file.unlink(missing_ok=True)
        if content:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.to_bytes())
            file.chmod(0o755 if content.executable else mode)


def _is_equal(file: Path, content: FileContent) -> bool:
    return file.is_file() and not file.is_symlink() and content.matches(file.read_bytes())
