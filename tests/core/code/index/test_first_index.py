"""Requests whose deadline expires before the first index is complete."""

import json
import shutil

import pytest

from orven_core import OrvenError
from orven_core.code.index import indexer, workers
from orven_core.code.symbol_lookup import resolve_selector
from orven_core.common.request import RequestContext
from orven_core.project.project import Project
from orven_core.project.services import ServiceProvider


def test_claims_on_unindexed_files_stay_active_after_deadline(orven, monkeypatch):
    claims = []
    paths = [f"m{number}.py" for number in range(5)]
    for number, path in enumerate(paths):
        orven.write(path, f"def f{number}():\n    return {number}\n")
        claims.append({"kind": "invariant", "statement": "It holds.", "subjects": [f"f{number}"]})
    claim_file = orven.write("claims.jsonl", "\n".join(map(json.dumps, claims)))
    orven("theory", "propose", "--from", claim_file, "--verify")
    shutil.rmtree(orven.root / ".orven/local")
    monkeypatch.setattr(indexer, "MAX_SERIAL_FILES", 3)
    request = RequestContext(lambda: "agent:test", timeout_seconds=0, allow_partial=True)
    project = Project(ServiceProvider(orven.root), request)
    with pytest.raises(OrvenError) as exc_info:
        project.run(lambda project: project.open_codebase().prefetch_files(paths))
    assert (exc_info.value.code, request.pending_file_count) == ("indexing", 5)
    symbol = project.run(lambda project: resolve_selector(project.open_codebase(), "m1.py#f1"))
    assert symbol.name == "f1"
    project.close()
    assert orven("status")["claims"]["active"] == 5


def test_source_is_indexed_before_examples_and_tests(project_without_git, monkeypatch):
    indexed_paths = []

    def record_jobs(root, jobs):
        indexed_paths.extend(job.path for job in jobs if job.path.endswith(".py"))
        yield []

    for path in ("a_test.py", "bench/a.py", "src/a.py"):
        project_without_git.write(path, "def parse(): ...\n")
    monkeypatch.setattr(indexer, "MAX_SERIAL_FILES", 1)
    monkeypatch.setattr(workers, "run_jobs_in_parallel", record_jobs)
    request = RequestContext(lambda: "agent:test", allow_partial=True)
    project = Project(ServiceProvider(project_without_git.root), request)
    project.open_codebase().get_rows()
    project.close()
    assert indexed_paths == ["src/a.py", "bench/a.py", "a_test.py"]
