"""Measure the cost of forgetting one record in a large store.

    python -m benchmarks.forget PROJECT [--records 100000]

Works on a copy of PROJECT, with claims distributed randomly over its functions.
"""

import os
import random
import statistics
import time
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import print_row, run_orven
from orven_core.code.symbols import CALLABLE_KINDS
from orven_core.operations.governance.forget import erase_selection, verify_erasure
from orven_core.operations.theory.proposals import Proposal
from orven_core.operations.theory.propose import propose_claims
from orven_core.operations.theory.recall import recall_claims
from orven_core.project.project import Project, open_project
from orven_core.theory.erasure.selection import select_records
from orven_core.theory.storage.schema import erase_deleted_text

SUBJECT_COUNT = 500
BATCH_SIZE = 5000
RUN_COUNT = 3


def populate_store(project: Project, claim_count: int) -> list[str]:
    """Propose `claim_count` claims, and return a random sample of their ids to forget."""
    rng, codebase = random.Random(0), project.open_codebase()
    files = filter(None, map(codebase.get_file, sorted(codebase.list_source_paths())))
    symbols = (symbol for file in files if not file.broken for symbol in file.symbols.values())
    functions = [symbol for symbol in symbols if symbol.kind in CALLABLE_KINDS]
    proposals = []
    for index, symbol in enumerate(rng.choices(functions[:SUBJECT_COUNT], k=claim_count)):
        statement = f"Rule {index}: {symbol.short_name} leaves its input alone."
        proposals.append(Proposal("invariant", statement, [symbol.selector]))
    batches = (proposals[start : start + BATCH_SIZE] for start in range(0, claim_count, BATCH_SIZE))
    claim_ids = [claim.id for batch in batches for claim in propose_claims(project, batch).claims]
    project.run(recall_claims)
    return rng.sample(claim_ids, RUN_COUNT + 1)


def measure_plain_read(root: Path) -> float:
    """Return the CPU seconds to read every file in `.orven/`, a lower bound for the receipt."""
    start_time = time.process_time()
    for directory, _, names in os.walk(root / ".orven"):
        for name in names:
            with open(f"{directory}/{name}", "rb") as file:
                file.read()
    return time.process_time() - start_time


def measure_erasure(project: Project, claim_id: str) -> tuple[float, float]:
    """Return the CPU seconds to erase `claim_id`, and those to produce the receipt."""
    start_time = time.process_time()
    with project.theory.lock_store() as store:
        selection = select_records(store, project.repository, project.request.principal, [claim_id])
        receipt = erase_selection(project, store, selection)
        erased_time = time.process_time()
        if not verify_erasure(project, store, selection, receipt).verified:
            raise RuntimeError(f"the text of claim {claim_id} remains after erasure")
    return erased_time - start_time, time.process_time() - erased_time


def measure_cache_rewrite(project: Project) -> float:
    connection, start_time = project.theory.open_store().db, time.process_time()
    erase_deleted_text(connection)
    project.close()
    return time.process_time() - start_time


def run_benchmark(project: Project, claim_ids: list[str]) -> None:
    root = project.root
    print_row("floor", harness.measure_floor(root), "s")
    print_row("size of .orven/", harness.get_size_mb(root / ".orven"), "MB")
    timings = [measure_erasure(project, claim_id) for claim_id in claim_ids[1:]]
    erasure_seconds, receipt_seconds = map(statistics.median, zip(*timings, strict=True))
    print_row("erasing one record, CPU", erasure_seconds, "s", 1)
    print_row("  rewriting the cache's texts, measured alone", measure_cache_rewrite(project), "s")
    print_row("its receipt, CPU", receipt_seconds, "s")
    print_row("only reading the same files, CPU", measure_plain_read(root), "s")
    forget = run_orven(root, "theory", "forget", claim_ids[0])
    print_row("orven theory forget, CPU", forget.cpu_seconds, "s")
    export = run_orven(root, "theory", "export")
    print_row("orven theory export, CPU", export.cpu_seconds, "s")
    print_row("  its peak memory", export.peak_mb, "MB")


def main() -> None:
    options = harness.create_parser(__doc__, records=100_000).parse_args()
    with harness.create_checkout(options.project) as root:
        project = open_project(root, default_principal="human:benchmark")
        run_benchmark(project, populate_store(project, options.records))


if __name__ == "__main__":
    main()
