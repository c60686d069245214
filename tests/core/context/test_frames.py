"""The working set: frames, change notices, eviction and prediction."""

import json
import re

import pytest

from support.pagination import fetch_all_pages

STEPS = "".join(f"    step_{number} = amount + {number}\n" for number in range(30))
PAY_SOURCE = (
    f"def rate():\n    return 2\n\ndef charge(amount):\n{STEPS}    return amount * rate()\n"
)


@pytest.fixture
def project(orven):
    orven.write("pay.py", PAY_SOURCE)
    return orven


def write_config(project, **settings):
    project.write(".orven/config.json", json.dumps(settings))


def test_changed_frame_is_reported_once_then_served_as_diff(project):
    with project.connect_mcp() as call_tool:
        version = re.search(r"@(\w+)", call_tool("orven_page_in", symbols=["charge"]))[1]
        assert "step_20" in call_tool("orven_page_in", symbols=["charge"])
        unchanged_response = call_tool("orven_page_in", symbols=["charge"], have=[version])
        assert "unchanged" in unchanged_response
        assert "step_20" not in unchanged_response

        project.edit("pay.py", "return 2", "return 3")
        assert "changed since" not in call_tool("orven_get_page_table")
        project.edit("pay.py", "amount + 7\n", "amount - 7\n")
        assert "pay.py#charge changed since you read it" in call_tool("orven_get_page_table")
        assert "changed since" not in call_tool("orven_get_page_table")
        diff = call_tool("orven_page_in", symbols=["charge"], have=[f"@{version}"])
        assert "-    step_7 = amount + 7\n+    step_7 = amount - 7" in diff
        assert "step_20" not in diff

        (project.root / "pay.py").unlink()
        assert "pay.py#charge is gone" in call_tool("orven_get_page_table")


def test_working_set_is_available_to_next_server(project):
    with project.mcp() as call_tool:
        call_tool("orven_page_in", symbols=["charge"])
        call_tool("orven_write_scratch", key="plan", text="first the rate\nthen the tests")
        first_server_response = call_tool("orven_inspect_swap")
    with project.mcp() as call_tool:
        next_server_response = call_tool("orven_inspect_swap")
        assert call_tool("orven_write_scratch", key="plan", text="another plan").count("plan~") == 1
    for response in (first_server_response, next_server_response):
        assert "pay.py#charge" in response
        assert "first the rate\nthen the tests" in response
    assert len(project("swap", "list")["entries"]) == 2


def test_eviction_releases_only_expired_frames_of_calling_session(project):
    note = "word " * 50
    write_config(project, l1TokenBudget=240)
    with project.connect_mcp() as call_first, project.connect_mcp() as call_second:
        call_second("orven_page_in", symbols=["rate"])
        call_first("orven_write_scratch", key="finding", text=note)
        assert "released" not in call_first("orven_page_in", symbols=["charge"])
        write_config(project, l1TokenBudget=240, evictionGraceMs=0, daemonEnabled=False)
        assert "released" not in call_first("orven_page_in", symbols=["rate"])
        write_config(project, l1TokenBudget=240, evictionGraceMs=0, evictionPolicy="absent")
        assert "'absent'" in call_first("orven_page_in", symbols=["rate"])
        write_config(project, l1TokenBudget=240, evictionGraceMs=0)
        assert "finding, pay.py#charge" in call_first("orven_page_in", symbols=["rate"])
        assert call_first("orven_inspect_swap", id="finding") == note
        assert "pay.py#rate" in call_second("orven_inspect_swap")
        assert project("status")["frames"] == 2
        assert project("reset")["frames"] == 2
        assert "pay.py#rate" not in call_second("orven_inspect_swap")
    assert project("swap", "show", "finding")["text"] == note


def test_show_command_creates_no_frame(project):
    project("show", "rate")
    assert project("status")["frames"] == 0


def test_free_frame_releases_named_or_all_frames(project):
    with project.connect_mcp() as call_tool:
        response = call_tool("orven_page_in", symbols=["rate", "missing", "charge"])
        assert re.search(r"error \(not-found\): .*'missing'", response)
        assert "released 1 frame" in call_tool("orven_free_frame", frames=["rate"])
        assert "not-found" in call_tool("orven_free_frame", frames=["rate"], is_error=True)
        assert "pay.py#charge" in call_tool("orven_free_frame")


def test_prediction_uses_references_then_access_history(project):
    project.write("notes.py", "def unrelated(): pass\n")
    with project.connect_mcp() as call_tool:
        assert "likely next: pay.py#rate" in call_tool("orven_page_in", symbols=["charge"])
        assert "called by: pay.py#charge" in call_tool("orven_page_in", symbols=["rate"])
        assert project("status")["prediction_hit_rate"] == 1
        call_tool("orven_page_in", symbols=["unrelated"])
        call_tool("orven_free_frame")
        assert "likely next: notes.py#unrelated" in call_tool("orven_page_in", symbols=["rate"])
        assert project("status")["tokens_saved"] > 0
        write_config(project, prefetchEnabled=False)
        assert "likely next" not in call_tool("orven_page_in", symbols=["rate"])


def test_body_larger_than_page_is_paginated(orven):
    body = "def long():\n" + "".join(f"    é{number} = {number}\n" for number in range(2000))
    orven.write("a.py", f"{body}\ndef short(): pass\n")
    with orven.connect_mcp() as call_tool:
        assert "[shortened" in call_tool("orven_page_in", symbols=["long", "short"])
        assert orven("status")["frames"] == 0
        pages, cursors = fetch_all_pages(call_tool, "orven_page_in", symbols=["long"])
        assert body in "".join(pages)
        assert orven("status")["frames"] == 1
        orven.edit("a.py", "= 5\n", "= 6\n")
        error_text = call_tool("orven_page_in", symbols=["long"], cursor=cursors[0], is_error=True)
        assert error_text.startswith("error (bad-cursor)")
