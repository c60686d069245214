"""Validation of the input of `orven theory propose`."""

import json

import pytest

VALID_PROPOSAL = {"kind": "intent", "statement": "Rounds.", "subjects": ["round_cents"]}


@pytest.mark.parametrize(
    ("options", "error_code"),
    [
        (["--kind", "hunch"], "invalid-argument"),
        (["--statement", " "], "invalid-argument"),
        (["--statement", "x" * 4001], "too-large"),
        (["--statement", "\udce9"], "invalid-argument"),
        (["--subject", "x"] * 100, "too-large"),
        (["--check", "contains:("], "invalid-argument"),
        (["--check", "nonesuch"], "not-found"),
        (["--attested-for", "soon"], "invalid-argument"),
        (["--expires", "99999y"], "invalid-argument"),
        (["--supersedes", "abc"], "not-found"),
        (["--evidence", "%"], "not-found"),
    ],
)
def test_propose_rejects_invalid_option(theory_project, options, error_code):
    assert theory_project.error(*theory_project.build_proposal(*options))["code"] == error_code
    assert theory_project.list_store_files() == set()


@pytest.mark.parametrize(
    ("invalid_proposal", "error_code"),
    [
        (VALID_PROPOSAL | {"subjects": ["nothing"]}, "not-found"),
        (VALID_PROPOSAL | {"tests": "x"}, "invalid-argument"),
        (VALID_PROPOSAL | {"test": []}, "invalid-argument"),
        ([], "invalid-argument"),
    ],
)
def test_propose_rejects_entire_file_with_invalid_line(
    theory_project, invalid_proposal, error_code
):
    file = theory_project.write_proposals([VALID_PROPOSAL, invalid_proposal])
    error = theory_project.error("theory", "propose", "--from", file)
    assert error["code"] == error_code
    assert "line 2" in error["message"]
    assert theory_project.list_store_files() == set()


def test_propose_deduplicates_file_with_bom_and_crlf(theory_project):
    line = json.dumps(VALID_PROPOSAL)
    file = theory_project.write("claims.jsonl", f"\ufeff{line}\r\n\r\n{line}")
    claim, duplicate = theory_project("theory", "propose", "--from", file, "--verify")["claims"]
    assert claim == duplicate
    assert claim["status"] == "active"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_propose_reads_utf16_file(theory_project, encoding):
    line = json.dumps(VALID_PROPOSAL | {"statement": "Größe."}, ensure_ascii=False)
    file = theory_project.write("claims.jsonl", f"\ufeff{line}\r\n".encode(encoding))
    (claim,) = theory_project("theory", "propose", "--from", file)["claims"]
    assert claim["statement"] == "Größe."


@pytest.mark.parametrize(
    ("invalid_line", "expected_cause"),
    [
        (b'{"statement": "Gr\xf6sse"}', "'utf-8' codec can't decode"),
        (b"```json", "expected a JSON object, got '```json'"),
        (b'{"kind" 1}', "invalid JSON at column 9"),
    ],
)
def test_propose_reports_line_and_cause(theory_project, invalid_line, expected_cause):
    content = json.dumps(VALID_PROPOSAL).encode() + b"\n" + invalid_line
    file = theory_project.write("claims.jsonl", content)
    error = theory_project.error("theory", "propose", "--from", file)
    assert f"line 2: {expected_cause}" in error["message"]
