"""Reading a workspace's tasks, and computing the state of each."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from orven_core import OrvenError, Workspace
from orven_gate.accepted_work import is_work_reachable
from orven_gate.contracts import TASKS_DIRECTORY, Contract, get_contract_path, parse_contract
from orven_gate.local_records import LocalRecords, open_local_records
from orven_gate.records import Answer, Approval, LoadedRecord, Question, Verdict, load_records
from orven_gate.results import Task, TaskList, TaskState


def list_tasks(workspace: Workspace) -> TaskList:
    with open_local_records(workspace) as records:
        return TaskList(list(load_tasks(workspace, records).values()))


def load_tasks(workspace: Workspace, records: LocalRecords) -> dict[str, Task]:
    """Return every task by name, in dependency order unless the dependencies form a cycle."""
    contracts = read_contracts(workspace)
    with suppress(CycleError):
        contracts = {name: contracts[name] for name in sort_by_dependency(contracts)}
    tasks: dict[str, Task] = {}
    for name, contract in contracts.items():
        if isinstance(contract, OrvenError):
            tasks[name] = Task(name, "draft", contract.message, "", (), (), None, None)
        else:
            unmet_needs = find_unmet_needs(contract.needs, tasks)
            tasks[name] = _load_task(workspace, records, name, contract, unmet_needs)
    return tasks


def read_contract(workspace: Workspace, name: str) -> Contract:
    """Return the working tree's contract of the task `name`. Raise if it is missing or invalid."""
    file = workspace.root / get_contract_path(name)
    if not file.is_file() or not file.resolve().is_relative_to(workspace.root):
        raise make_unknown_task_error(workspace, name)
    return parse_contract(name, file.read_bytes())


def read_contracts(workspace: Workspace) -> dict[str, Contract | OrvenError]:
    """Return each task's contract, or the error that reading it raised, by task name."""
    contracts: dict[str, Contract | OrvenError] = {}
    for name in _list_task_names(workspace):
        try:
            contracts[name] = read_contract(workspace, name)
        except OrvenError as error:
            contracts[name] = error
    return contracts


def sort_by_dependency(contracts: Mapping[str, Contract | OrvenError]) -> list[str]:
    """Return the task names in topological order, or raise `CycleError`.

    An invalid contract is treated as having no needs.
    """
    graph = {name: getattr(contract, "needs", ()) for name, contract in contracts.items()}
    return [name for name in TopologicalSorter(graph).static_order() if name in contracts]


def make_unknown_task_error(workspace: Workspace, name: str) -> OrvenError:
    names = ", ".join(_list_task_names(workspace)[:20])
    hint = f"The tasks are: {names}." if names else "Draft one with `orven task new`."
    return OrvenError("not-found", f"unknown task {name!r}", hint)


def find_approval(workspace: Workspace, name: str) -> LoadedRecord[Approval] | None:
    """Return the newest approval of the task `name` that is shared and well-formed."""
    for loaded in load_records(workspace, Approval, name):
        if not loaded.record.local and len(loaded.value.before) == len(
            loaded.value.contract.criteria
        ):
            return loaded
    return None


def find_unmet_needs(needs: Iterable[str], tasks: Mapping[str, Task]) -> list[str]:
    return [need for need in needs if need not in tasks or tasks[need].state != "accepted"]


def filter_unanswered(questions: Iterable[Question], answers: Iterable[Answer]) -> list[Question]:
    """Return the distinct `questions` that have no answer in `answers`."""
    answered_ids = {answer.id for answer in answers}
    distinct = {question.id: question for question in questions}.values()
    return [question for question in distinct if question.id not in answered_ids]


def _load_task(
    workspace: Workspace, records: LocalRecords, name: str, contract: Contract, unmet: list[str]
) -> Task:
    latest = find_approval(workspace, name)
    approval = latest if latest and latest.value.contract == contract else None
    verdicts = records.load(Verdict, name, workspace) if approval else []
    verdicts = [verdict for verdict in verdicts if latest and verdict.approval == latest.record.id]
    verdict = _select_verdict(workspace, verdicts)
    answers = records.load(Answer, name, workspace)
    questions = filter_unanswered(records.load(Question, name, workspace), answers)
    state, reason = _compute_state(verdict, questions, unmet)
    if not approval:
        state, reason = "draft", "it changed since its approval" if latest else "it is not approved"
    return Task(name, state, reason, contract.goal, contract.needs, questions, approval, verdict)


def _select_verdict(workspace: Workspace, verdicts: Sequence[Verdict]) -> Verdict | None:
    """Return the verdict whose accepted work is on a branch, or else the latest if it rejects."""
    for verdict in verdicts:
        if is_work_reachable(workspace, verdict):
            return verdict
    return verdicts[0] if verdicts and verdicts[0].findings else None


def _compute_state(
    verdict: Verdict | None, open_questions: Sequence[Question], unmet_needs: Sequence[str]
) -> tuple[TaskState, str]:
    """Return the state of an approved task, and the reason for it."""
    if verdict and verdict.verdict == "accepted":
        return "accepted", ""
    if open_questions:
        return "waiting", "a question is open"
    if unmet_needs:
        return "waiting", f"it needs {', '.join(unmet_needs)}"
    # The checks above show that every `open-question` finding has since been resolved.
    findings = verdict.findings if verdict else ()
    unresolved = [finding for finding in findings if finding.code != "open-question"]
    if not verdict or not unresolved:
        return "ready", ""
    if all(finding.next == "wait" for finding in unresolved):
        return "waiting", unresolved[0].detail
    return "rejected", f"next: {verdict.next}; {unresolved[0].detail}"


def _list_task_names(workspace: Workspace) -> list[str]:
    return sorted(file.stem for file in (workspace.root / TASKS_DIRECTORY).glob("*.toml"))
