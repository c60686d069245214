"""Integrity checks of the store's files, for `orven theory check`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from orven_core.common.batches import iter_batches
from orven_core.common.paths import SHARED_STORE
from orven_core.git.repository import GitRepository
from orven_core.theory.storage import erasure_queries, transaction
from orven_core.theory.storage.format import get_record_id, get_record_path
from orven_core.theory.storage.locations import RESULT_DIRECTORY_SUFFIXES
from orven_core.theory.storage.queries import EXCLUDED_IDS
from orven_core.theory.storage.store import Store

MAX_PATHS_PER_GIT_CALL = 10_000
HIDDEN_HINT = "It is visible on a branch that does not have the tombstone."


class StoreProblem(NamedTuple):
    """A problem with the file at `path`, and the `action` that repairs it."""

    code: str
    detail: str
    action: str
    path: str


def find_problems(store: Store, repository: GitRepository | None) -> list[StoreProblem]:
    shared_paths = sorted(store.query_column("SELECT path FROM files WHERE NOT local"))
    return [
        *_find_unreadable_files(store),
        *_find_missing_files(store, repository),
        *_find_unlisted_records(store),
        *_find_incomplete_erasures(store),
        *find_ignored_files(repository, shared_paths),
    ]


def find_ignored_files(repository: GitRepository | None, paths: list[str]) -> list[StoreProblem]:
    """Return one problem for each git rule that ignores any of `paths`."""
    paths_by_rule = defaultdict(list)
    for batch in iter_batches(paths, MAX_PATHS_PER_GIT_CALL):
        for path, rule in repository.find_ignore_rules(batch).items() if repository else ():
            paths_by_rule[rule].append(path)
    action = "Run `orven init`, or change the rule, so that the theory is committed."
    problems = []
    for rule, ignored in paths_by_rule.items():
        detail = f"git ignores {len(ignored):,} of the theory's files, such as {ignored[0]}"
        problems.append(StoreProblem("ignored", f"{detail}, by {rule}", action, ignored[0]))
    return problems


def _describe_repair(path: str, restore_step: str = "") -> str:
    if path.rpartition("/")[0].endswith(RESULT_DIRECTORY_SUFFIXES):
        return "Delete it, and run the tests again."
    git_step = f"Run `git restore {path}`, with `--source` if the error was committed."
    set_aside_command = f"orven theory set-aside {get_record_id(path)}"
    return f"{restore_step or git_step} If it is lost, a human can run `{set_aside_command}`."


def _find_unreadable_files(store: Store) -> Iterator[StoreProblem]:
    for path, error_code, detail in store.list_unreadable_files():
        action = "Upgrade Orven." if error_code == "too-new" else _describe_repair(path)
        yield StoreProblem(error_code, f"{path} {detail}", action, path)


def _find_missing_files(store: Store, repository: GitRepository | None) -> Iterator[StoreProblem]:
    query = """SELECT target, path FROM links CROSS JOIN files ON n = file
        WHERE relation = 'lists' AND type = 'log' AND target NOT IN (SELECT id FROM files)"""
    references = {
        get_record_path(record_id, store=log_path.rpartition("/log/")[0]): f"{log_path} lists it"
        for record_id, log_path in store.db.execute(query)
    }
    for path in repository.list_deleted_files(SHARED_STORE) if repository else ():
        if path.endswith(".json"):
            references.setdefault(path, "git tracks it")
    exempt_ids = store.list_forgotten_ids() | store.list_excluded_ids()
    for path, reference in sorted(references.items()):
        if get_record_id(path) not in exempt_ids:
            detail = f"{path} is missing, but {reference}"
            yield StoreProblem("missing", detail, _describe_repair(path), path)


def _find_unlisted_records(store: Store) -> Iterator[StoreProblem]:
    """Yield a problem for each record that no log file lists, if all log files are readable."""
    if any("/log/" in file.path for file in store.list_unreadable_files()):
        return
    query = f"""SELECT path FROM files WHERE type NOT IN ('log', 'results', 'tombstone')
        AND id NOT IN forgotten AND id NOT IN {EXCLUDED_IDS}
        AND id NOT IN (SELECT target FROM links WHERE relation = 'lists')"""
    paths = store.query_column(query).difference(transaction.list_uncommitted_paths(store.root))
    restore_step = "Restore the log file that was added with it, or commit it where it was written."
    for path in sorted(paths):
        detail = f"the log file that commits {path} is missing"
        yield StoreProblem("missing", detail, _describe_repair(path, restore_step), path)


def _find_incomplete_erasures(store: Store) -> Iterator[StoreProblem]:
    action = "Run `orven theory verify` to complete the erasure, and commit the result."
    if transaction.is_erasure_unfinished(store.root):
        detail = "`orven theory forget` was interrupted"
        yield StoreProblem("forgotten", detail, action, transaction.ERASURE_PLAN_PATH)
    for path, record_id, _, has_tombstone in erasure_queries.find_forgotten_files(store):
        if has_tombstone:
            yield StoreProblem("forgotten", f"{path} was forgotten, but still exists", action, path)
        else:
            detail = f"{path} is hidden, because it derives from a forgotten record"
            choices = f"A human can erase it with `orven theory forget {record_id}`. {HIDDEN_HINT}"
            yield StoreProblem("forgotten", detail, choices, path)
