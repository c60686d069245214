def test_mcp_tool_offers_only_brief_or_ask(gate_project):
    gate_project.approve_task()
    with gate_project.connect_mcp() as client:
        (tool,) = [tool for tool in client.tools() if tool.name == "orven_task"]
        assert tool.input_schema["properties"]["action"]["enum"] == ["brief", "ask"]
        assert "src/pay/refund.py#fee" in client("orven_task", action="brief", task="once")
        response = client("orven_task", action="ask", task="once", text="Raise an error?")
        client("orven_task", action="gate", task="once", is_error=True)
    (task,) = gate_project("task", "list")["tasks"]
    (question,) = task["questions"]
    assert (task["state"], question["text"]) == ("waiting", "Raise an error?")
    assert response == f"Queued question {question['id']}. once waits until a person answers it."


def test_agent_cannot_answer(gate_project, monkeypatch):
    gate_project.approve_task()
    gate_project("task", "ask", "once", "Raise an error?")
    monkeypatch.setenv("ORVEN_AGENT_ID", "agent:worker")
    assert gate_project.error("task", "answer", "once", "No.")["code"] == "forbidden"


def test_question_blocks_gate_until_answered(gate_project):
    gate_project.approve_task()
    gate_project("task", "ask", "once", "Raise an error?")
    gate_project.commit_fix()
    assert gate_project.get_task_states() == {"once": "waiting"}
    gate_project.assert_rejected({"open-question"}, "wait")
    gate_project("task", "answer", "once", "No, ignore it.")
    (claim,) = gate_project("theory", "recall", "--kind", "decision")["claims"]
    assert claim["status"] == "active"
    assert claim["statement"] == "Raise an error? Decided: No, ignore it."
    assert "No, ignore it." in gate_project.run("task", "brief", "once").out
    assert gate_project("task", "ask", "once", "Raise an error?")["answer"] == "No, ignore it."
    gate_project.assert_accepted()
