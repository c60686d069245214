"""`orven task new`: drafting a contract from a goal."""

import tomlkit

from orven_core import OrvenError, Selector, Workspace
from orven_gate.contracts import get_contract_path
from orven_gate.results import ContractDraft

MAX_SUGGESTIONS = 3
TEMPLATE = """\
goal = {goal}
scope = {scope}  # what the work may change
protect = {protect}  # the checks' own files
needs = []  # tasks that must be accepted first

[[criteria]]
statement = {goal}
subjects = {subjects}
run = ""  # a command that fails now, and passes once the work is done
# guard = true  # it passes before the work too, and must keep passing
"""


def create_draft(workspace: Workspace, name: str, goal: str) -> ContractDraft:
    """Write a contract whose scope, subjects and tests come from a search for `goal`."""
    path = get_contract_path(name)
    file = workspace.root / path
    if file.exists() or file.resolve() != file:
        problem = "already exists" if file.exists() else "is or is below a symlink"
        raise OrvenError("exists", f"{path} {problem}", "Edit it, or choose another name.")
    goal = workspace.free_text("goal", goal)  # The contract will be committed.
    matches = list(map(Selector.parse, workspace.search(goal)))
    test_paths = {match.path for match in matches if workspace.get_file_role(match.path) == "test"}
    subjects = [match for match in matches if match.path not in test_paths][:MAX_SUGGESTIONS]
    text = TEMPLATE.format(
        goal=tomlkit.item(goal).as_string(),
        scope=tomlkit.item(sorted({subject.path for subject in subjects})).as_string(),
        protect=tomlkit.item(sorted(test_paths)[:MAX_SUGGESTIONS]).as_string(),
        subjects=tomlkit.item(list(map(str, subjects))).as_string(),
    )
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode(errors="replace"))
    return ContractDraft(name, path, text)
