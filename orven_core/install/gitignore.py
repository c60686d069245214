"""The rules that make git ignore Orven's local files, but not those that the team shares."""

from pathlib import Path
from tempfile import TemporaryDirectory

from orven_core.api.errors import OrvenError
from orven_core.common.config import PROJECT_CONFIG_PATH
from orven_core.common.paths import ORVEN_DIRECTORY, SHARED_STORE, STORE_GITIGNORE
from orven_core.edits.text import Block
from orven_core.git.repository import GitRepository
from orven_core.install.edit_plan import EditPlan

TASKS_DIRECTORY = f"{ORVEN_DIRECTORY}/tasks"
STORE_GITIGNORE_PATH = f"{SHARED_STORE}/.gitignore"
# The last matching rule wins, so the first line overrides an `.orven/` rule in any ignore file.
GITIGNORE_RULES = (
    f"!/{ORVEN_DIRECTORY}/\n{ORVEN_DIRECTORY}/*\n"
    f"!{SHARED_STORE}/\n!{TASKS_DIRECTORY}/\n!{TASKS_DIRECTORY}/*.toml\n!{PROJECT_CONFIG_PATH}\n"
)
GITIGNORE_BLOCK = Block(".gitignore", GITIGNORE_RULES, "# {}")
SAMPLE_PATHS = {
    SHARED_STORE: [f"{SHARED_STORE}/log/ab/ab.json", f"{SHARED_STORE}/records/ab/ab.json"],
    TASKS_DIRECTORY: [f"{TASKS_DIRECTORY}/task.toml"],
    PROJECT_CONFIG_PATH: [PROJECT_CONFIG_PATH],
}


def repair_gitignore(plan: EditPlan) -> None:
    """Add Orven's block to `plan`. Raise if git would still ignore the theory."""
    plan.add_edit(GITIGNORE_BLOCK)
    if _find_planned_ignoring_rule(plan, SHARED_STORE, PROJECT_CONFIG_PATH):
        # Move the block to the end of the file, where it overrides the user's rules.
        plan.remove_edit(GITIGNORE_BLOCK)
        plan.add_edit(GITIGNORE_BLOCK)
    if rule := _find_planned_ignoring_rule(plan, SHARED_STORE):
        hint = "Nothing was changed. Remove that rule, and run the command again."
        raise OrvenError("ignored", f"git would ignore the theory because of the rule {rule}", hint)


def find_ignoring_rule(repository: GitRepository, *shared_paths: str) -> str | None:
    """Return a rule that makes git ignore a file to be committed at or below `shared_paths`."""
    paths = [sample for path in shared_paths for sample in SAMPLE_PATHS.get(path, ())]
    return next(iter(repository.find_ignore_rules(paths).values()), None)


def _find_planned_ignoring_rule(plan: EditPlan, *shared_paths: str) -> str | None:
    """Return a rule that ignores `shared_paths` in a temporary repository with `plan` applied."""
    paths = (GITIGNORE_BLOCK.path, f"{ORVEN_DIRECTORY}/.gitignore", STORE_GITIGNORE_PATH)
    texts = {path: plan.get_text(path) for path in paths}
    if texts[STORE_GITIGNORE_PATH] is None:
        texts[STORE_GITIGNORE_PATH] = STORE_GITIGNORE
    with TemporaryDirectory() as directory:
        repository = GitRepository.create_empty(Path(directory))
        (repository.root / SHARED_STORE).mkdir(parents=True)
        for path, text in texts.items():
            (repository.root / path).write_bytes((text or "").encode(errors="surrogateescape"))
        return find_ignoring_rule(repository, *shared_paths)
