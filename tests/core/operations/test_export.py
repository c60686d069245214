"""`orven theory export`: which records its options select."""

import json

from orven_core.operations.governance import export
from support.theory import ROUNDING_SELECTOR, list_ids, set_principal


def export_records(project, *options):
    return list(map(json.loads, project.run("theory", "export", *options).out.splitlines()))


def test_export_filters_by_scope_author_or_kind(theory_project, monkeypatch):
    chain_ids = theory_project.create_derivation_chain()
    monkeypatch.setattr(export, "BATCH_SIZE", 2)
    set_principal(monkeypatch, "agent:other")
    intent_id = theory_project.propose_claim(
        "--kind", "intent", statement="Other.", subject="test_pay.py"
    )
    local_id = theory_project.propose_claim("--local", statement="Mine.")

    def export_ids(*options):
        return sorted(list_ids(export_records(theory_project, *options)))

    assert export_ids() == sorted([*chain_ids, intent_id])
    assert export_ids("--scope", "pay.py") == sorted(chain_ids)
    assert export_ids("--scope", ROUNDING_SELECTOR) == sorted(chain_ids[2:])
    assert export_ids("--author", "agent:other") == export_ids("--kind", "intent") == [intent_id]
    assert export_ids("--author", "agent:other", "--local") == sorted([intent_id, local_id])
    assert export_ids("--kind", "document") == chain_ids[:1]
    assert theory_project("theory", "export")["records"] == export_records(theory_project)


def test_export_rejects_unknown_kind(theory_project):
    error = theory_project.error("theory", "export", "--kind", "rumour")
    assert error["code"] == "invalid-argument"
    assert "rumour" in error["message"]
