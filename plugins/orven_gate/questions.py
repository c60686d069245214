"""`orven task ask` and `orven task answer`: a worker's questions to a person."""

from contextlib import suppress

from orven_core import OrvenError, Selector, Workspace
from orven_gate import local_records, tasks
from orven_gate.contracts import compile_patterns
from orven_gate.records import Answer, Question, hash_values, save_record
from orven_gate.results import QuestionResult

MAX_TEXT_CHARS = 1900
"""A question and its answer must fit into one claim statement."""


def ask_question(workspace: Workspace, name: str, question: str) -> QuestionResult:
    """Record `question` for the task `name`, unless it is already recorded."""
    tasks.read_contract(workspace, name)  # Raises for an unknown task.
    text = _validate_text(workspace, "question", question)
    record = Question(name, hash_values(name, text), text)
    with local_records.open_local_records(workspace) as records:
        if record not in records.load(Question, name, workspace):
            save_record(workspace, record)
            # A sandboxed worker cannot write outside its lane. `task run` then copies the record.
            with suppress(OrvenError, OSError):
                records.add(record)
        answers = records.load(Answer, name, workspace)
    answer_text = next((answer.text for answer in answers if answer.id == record.id), None)
    return QuestionResult(name, record.id, text, answer_text)


def answer_question(workspace: Workspace, question: str, answer: str) -> Answer:
    """Record `answer` and a decision claim. `question` is a task name or a question id prefix."""
    workspace.require_human("answer a question")
    text = _validate_text(workspace, "answer", answer)
    with local_records.open_local_records(workspace) as records:
        questions = records.load(Question, None, workspace)
        unanswered = tasks.filter_unanswered(questions, records.load(Answer, None, workspace))
        target = _select_question(question, questions, unanswered)
        claim_id, statement = None, f"{target.text} Decided: {text}"
        if subjects := _find_decision_subjects(workspace, target.task):
            # The condition `exists` keeps the decision active when the work edits its subjects.
            claim_id = workspace.propose("decision", statement, subjects, ["exists"]).id
        record = Answer(target.task, target.id, target.text, text, claim_id)
        save_record(workspace, record)
        records.add(record)
        return record


def _select_question(key: str, questions: list[Question], unanswered: list[Question]) -> Question:
    """Return the only unanswered question of the task `key`, or the one with the id prefix `key`.

    An id also selects an answered question, since the gate ignores answers that the work added.
    """
    matches = [question for question in unanswered if question.task == key]
    if key and not matches:
        matches = [question for question in set(questions) if question.id.startswith(key)]
    if len(matches) != 1:
        ids = ", ".join(question.id for question in matches or unanswered)
        hint = f"Pass one of these ids: {ids}." if ids else "No question is open."
        message = f"question {key!r} matches {len(matches)} open questions, expected 1"
        raise OrvenError("ambiguous" if matches else "not-found", message, hint)
    return matches[0]


def _find_decision_subjects(workspace: Workspace, name: str) -> list[str]:
    """Return the task's existing subjects or their files, or else one scoped or protected file."""
    contract, selectors = tasks.read_contract(workspace, name), []
    for subject in contract.subjects:
        for candidate in (subject, Selector.parse(subject).path):
            with suppress(OrvenError):
                selectors.append(workspace.show(candidate).symbol.selector)
                break
    paths = filter(compile_patterns([*contract.scope, *contract.protect]), workspace.paths())
    return list(dict.fromkeys(selectors))[:100] or sorted(paths)[:1]


def _validate_text(workspace: Workspace, parameter: str, text: str) -> str:
    text = workspace.free_text(parameter, text)
    if len(text) > MAX_TEXT_CHARS:
        message = f"{parameter} must be at most {MAX_TEXT_CHARS:,} characters, got {len(text):,}"
        raise OrvenError("too-large", message, f"Shorten the {parameter} to a few sentences.")
    return text
