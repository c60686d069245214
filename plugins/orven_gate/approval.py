"""`orven task approve`: a person reviews a contract, and its criteria are run before the work."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError
from itertools import filterfalse

from orven_core import CredentialError, NotFoundError, OrvenError, Selector, Workspace
from orven_gate import render, tasks
from orven_gate.checkouts import Checkout, CheckResult, Overlay, open_checkout
from orven_gate.contracts import Contract, Criterion, compile_patterns
from orven_gate.records import Approval, BaselineRun, FileContent, save_record
from orven_gate.repository import TaskRepository
from orven_gate.results import ApprovalResult
from orven_gate.runner_config import is_runner_config

MAX_PROTECTED_BYTES = 2_000_000


def approve_task(workspace: Workspace, name: str, yes: bool) -> ApprovalResult:
    """Record an approval of the task `name`, unless the latest one is identical."""
    workspace.require_human("approve a task")
    contract, repository = tasks.read_contract(workspace, name), TaskRepository(workspace)
    head = repository.queries.require_commit("HEAD")
    _validate_needs(workspace, name, contract)
    workspace.free_text("goal", contract.goal)
    for criterion in contract.criteria:
        workspace.free_text("statement", criterion.statement)  # It will become a claim.
    resolved = dict(_resolve_subjects(workspace, contract))
    resolved |= {prefix: workspace.resolve_claim_id(prefix) for prefix in contract.revises}
    files = _read_protected_files(workspace, contract, repository.list_uncommitted_paths())
    workspace.tell(render.format_contract(name, contract, list(files)))
    # Ask before running anything: someone else may have written the commands.
    if not yes and not workspace.confirm("Run these commands, and approve if all is as expected?"):
        raise OrvenError("aborted", "the approval was not confirmed", "Answer y, or pass --yes.")
    paths = [Selector.parse(resolved[subject]).path for subject in contract.subjects]
    with open_checkout(workspace, head, paths) as checkout:
        baselines = tuple(_run_baselines(workspace, checkout, contract, files))
    approval = Approval(name, contract, files, baselines, resolved)
    if (latest := tasks.find_approval(workspace, name)) and latest.value == approval:
        return ApprovalResult(name, latest.record.id, list(files))
    try:
        return ApprovalResult(name, save_record(workspace, approval), list(files))
    except CredentialError as error:
        hint = (
            "An approval commits the contract and the protected files. Remove the credential, "
            'or leave its file out: add it to .gitignore, or add "!PATH" to `protect`.'
        )
        raise CredentialError(error.message, hint) from None


def _validate_needs(workspace: Workspace, name: str, contract: Contract) -> None:
    """Raise if the task `name` needs an unknown task, or is part of a dependency cycle."""
    contracts = tasks.read_contracts(workspace)
    for need in contract.needs:
        if need not in contracts:
            raise tasks.make_unknown_task_error(workspace, need)
    try:
        tasks.sort_by_dependency(contracts)
    except CycleError as error:
        if name in (cycle := error.args[1]):
            message = f"the needs of these tasks form a cycle: {', '.join(cycle[1:])}"
            raise OrvenError("bad-contract", message, "Remove one of the needs.") from None


def _resolve_subjects(workspace: Workspace, contract: Contract) -> Iterator[tuple[str, str]]:
    """Yield each subject of `contract` with its full selector."""
    is_in_scope = compile_patterns(contract.scope)
    for subject in contract.subjects:
        try:
            yield subject, workspace.show(subject).symbol.selector
        except NotFoundError:
            # The work may add a subject that is in its scope.
            if not is_in_scope(Selector.parse(subject).path):
                raise
            yield subject, subject


def _read_protected_files(
    workspace: Workspace, contract: Contract, uncommitted_paths: Sequence[str]
) -> dict[str, FileContent]:
    """Return the files that match `protect`, and uncommitted test runner configuration.

    If they exceed `MAX_PROTECTED_BYTES`, return only those in `uncommitted_paths`.
    """
    project_paths, is_unprotected = workspace.paths(), compile_patterns(contract.unprotect)
    for pattern in contract.protect:
        if not pattern.startswith("!") and not any(map(compile_patterns([pattern]), project_paths)):
            message = f"the pattern {pattern!r} in protect matches no file"
            raise OrvenError("bad-contract", message, "Write the checks first.")
    paths = set(filter(compile_patterns(contract.protect), project_paths))
    paths.update(filterfalse(is_unprotected, filter(is_runner_config, uncommitted_paths)))
    # For a symlink, it is the target that must be protected.
    files = {
        file.relative_to(workspace.root).as_posix(): file
        for file in sorted({(workspace.root / path).resolve() for path in paths})
        if file.is_file() and file.is_relative_to(workspace.root)
        if "__pycache__" not in file.parts
    }
    files = {path: file for path, file in files.items() if path in project_paths}
    if sum(file.stat().st_size for file in files.values()) > MAX_PROTECTED_BYTES:
        files = {path: files[path] for path in uncommitted_paths if path in files}
    if sum(file.stat().st_size for file in files.values()) > MAX_PROTECTED_BYTES:
        message = f"the uncommitted protected files exceed {MAX_PROTECTED_BYTES:,} bytes"
        raise OrvenError("too-large", message, "Commit the large files first.")
    return {
        path: FileContent.from_bytes(file.read_bytes(), bool(file.stat().st_mode & 0o100))
        for path, file in files.items()
    }


def _run_baselines(
    workspace: Workspace, checkout: Checkout, contract: Contract, overlay: Overlay
) -> Iterator[BaselineRun]:
    """Run each criterion before the work, and yield its result."""
    is_in_scope = compile_patterns(contract.scope)
    if failed_setup := checkout.prepare(contract, overlay):
        message = f"the setup fails in a clean checkout:\n{failed_setup.tail}"
        raise OrvenError("setup-failed", message, "The setup may use only committed files.")
    for number, criterion in enumerate(contract.criteria, 1):
        result = checkout.run_check(contract, criterion)
        program, tail = criterion.run.split()[0], result.process.tail
        work_may_add_program = "/" in program and is_in_scope(program.removeprefix("./"))
        if result.process.failed_to_start and not work_may_add_program:
            message = f"criterion {number} could not be started:\n{tail}"
            raise OrvenError("bad-contract", message, "Fix its `run` command, or the PATH.")
        _validate_baseline(number, criterion, result)
        outcome = "passes" if criterion.guard else f"fails, as expected:\n{tail}"
        workspace.tell(f"Criterion {number} {outcome}")
        executed, skipped = result.get_test_ids("pass", "fail"), result.get_test_ids("skip")
        yield BaselineRun(tuple(executed), tuple(skipped), result.skip_count, result.has_report)


def _validate_baseline(number: int, criterion: Criterion, result: CheckResult) -> None:
    """Raise unless `criterion` is a guard that passed, or an ordinary criterion that failed."""
    has_skips = result.skip_count and (result.tests or not result.has_report)
    if criterion.guard and (result.failed or (has_skips and not result.get_test_ids("pass"))):
        message = f"criterion {number} is a guard, but does not pass:\n{result.process.tail}"
        raise OrvenError("criterion-failed", message, "Fix it, or remove `guard = true`.")
    if not criterion.guard and not result.failed:
        message = f"criterion {number} does not fail before the work:\n{result.process.tail}"
        hint = "Write a check that fails until the goal is met, or mark it `guard = true`."
        raise OrvenError("weak-check", message, hint)
