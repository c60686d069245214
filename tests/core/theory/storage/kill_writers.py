"""Kills forked writers at random points of a write, and prints the acknowledged writes.

Usage: kill_writers.py PROJECT_ROOT WRITER_COUNT
"""

import os
import random
import signal
import sys
from pathlib import Path

from orven_core.operations.theory.proposals import Proposal
from orven_core.operations.theory.propose import propose_claims
from orven_core.project.project import open_project
from orven_core.theory.storage import transaction
from orven_core.theory.storage.store import Store

ORIGINAL_WRITE = Store.write_records
IO_FUNCTIONS = {
    "open",
    "write",
    "flush",
    "fsync",
    "replace",
    "mkdir",
    "unlink",
    "rmdir",
    "executemany",
}


def write_claim_pair(root, name, fatal_call=None):
    """Propose two claims in one write, and return the number of I/O calls that it made.

    The process kills itself after I/O call number `fatal_call`.
    """
    call_count = 0

    def count_call(frame, event, function):
        nonlocal call_count
        if event == "c_return" and function.__name__ in IO_FUNCTIONS:
            call_count += 1
            if call_count == fatal_call:
                os.kill(os.getpid(), signal.SIGKILL)

    def write_with_profiler(*arguments, **options):
        sys.setprofile(count_call)
        ORIGINAL_WRITE(*arguments, **options)
        sys.setprofile(None)

    Store.write_records = write_with_profiler
    project = open_project(root, default_principal="agent:writer")
    proposals = [Proposal("intent", f"{name} {suffix}", ["pay.py#round_cents"]) for suffix in "ab"]
    project.run(lambda project: propose_claims(project, proposals))
    project.close()
    print(name, flush=True)
    return call_count


def kill_writers(root, writer_count):
    rng, interrupted_count = random.Random(0), 0
    call_count = write_claim_pair(root, "first")
    for index in range(writer_count):
        if index % 20 == 0:
            call_count = write_claim_pair(root, f"complete-{index}")
        fatal_call = rng.randint(1, call_count)
        if os.fork() == 0:
            write_claim_pair(root, f"killed-{index}", fatal_call)
            os._exit(0)
        os.wait()
        interrupted_count += any(
            (root / path).exists() for path in transaction.list_uncommitted_paths(root)
        )
    assert interrupted_count > 0, "no writer was killed between its records and its log file"


if __name__ == "__main__":
    kill_writers(Path(sys.argv[1]), int(sys.argv[2]))
