import json
from contextlib import closing

from orven_core.operations.context.paging import load_pages, record_delivery
from orven_core.project.project import open_project
from support.gate import SOURCE_PATH, GateProject


def serve_symbol(gate_project: GateProject, selector: str) -> str:
    """Page in `selector` as the MCP server would, and return its `selector@version`."""
    with closing(open_project(gate_project.root)) as project:
        project.request.session_id = "worker"
        result = load_pages(project, [selector])
        body = result.pages[0].body
        record_delivery(project, result.codebase, [body])
    return f"{body.symbol.selector}@{body.version}"


def test_report_must_match_diff_and_brief(gate_project, tmp_path):
    gate_project.approve_task()
    brief_id = gate_project("task", "brief", "once")["id"]
    (symbol,) = gate_project("show", "fee")["symbols"]
    gate_project.commit_fix()
    report_file = tmp_path / "result.json"
    wrong_report = {"task": "other", "changed": ["src/pay/x.py"], "brief": "0", "read": ["fee@0"]}
    for text, finding_count in ((json.dumps(wrong_report), 5), ("done!", 1), ('{"changed": 1}', 1)):
        report_file.write_text(text)
        verdict = gate_project.assert_rejected(
            {"result-mismatch"}, "retry", "--result", report_file
        )
        assert len(verdict["findings"]) == finding_count
    versions = [f"{symbol['selector']}@{symbol['version']}"]
    report = {"task": "once", "changed": [SOURCE_PATH], "brief": brief_id, "read": versions}
    report_file.write_text(json.dumps(report))
    gate_project.assert_accepted("--result", report_file)


def test_report_must_match_served_versions(gate_project, tmp_path):
    gate_project.edit(SOURCE_PATH, "* 3", "* 2")
    outdated = serve_symbol(gate_project, "fee")
    gate_project.edit(SOURCE_PATH, "* 2", "* 3")
    gate_project.approve_task()
    gate_project.edit(SOURCE_PATH, "return sum", "return 0 + sum")
    intermediate = serve_symbol(gate_project, "apply_refund")
    gate_project.commit_fix()
    report_file = tmp_path / "result.json"
    report = {"changed": [SOURCE_PATH], "read": [outdated, "src/other.py"]}
    report_file.write_text(json.dumps(report))
    verdict = gate_project.assert_rejected({"result-mismatch"}, "retry", "--result", report_file)
    assert [finding["detail"] for finding in verdict["findings"]] == [
        f"the result relies on {outdated}, which has changed since it was served",
        "the result relies on src/other.py, which was not served",
    ]
    serve_symbol(gate_project, "fee")
    report_file.write_text(json.dumps({"changed": [SOURCE_PATH], "read": [intermediate, "fee"]}))
    gate_project.assert_accepted("--result", report_file)
