"""The report that `orven theory render --html` writes."""

import os
import re
from contextlib import closing

import pytest

from orven_core.theory.erasure.rendered_files import GENERATED_MARKER, WITHDRAWAL_NOTICE
from support.browser import CHROMIUM_PATH, Browser
from support.theory import EVIDENCE_SUMMARY

MARKUP_STATEMENT = '</script><img src=x onerror="document.title=1"><!-- $style {{ x }} \u202e'


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if CHROMIUM_PATH is None or os.name != "posix":
        pytest.skip("needs Chromium")
    with closing(Browser(CHROMIUM_PATH, tmp_path_factory.mktemp("profile"))) as browser:
        yield browser


def render_report(project):
    """Write the report outside the project, and return its file."""
    file = project.root.parent / "theory.html"
    project("theory", "render", "--html", file)
    return file


def test_report_is_interactive_in_browser(review_project, browser):
    review_project.propose_claim("--test", "test_never_negative", statement=MARKUP_STATEMENT)
    review_project.propose_claim(statement="A fee is in cents.", subject="fee")
    review_project.record_outcome("pass")
    review_project.write("<b>tax.py", "def rate():\n    return 1\n")
    review_project.edit("pay.py", "max(", "min(")
    browser.open_page(render_report(review_project))

    escaped_statement = MARKUP_STATEMENT.replace("\u202e", "\\u202e")
    assert browser.get_texts(".statement") == [escaped_statement, "A fee is in cents."]
    assert browser.get_texts("#statuses b") == ["1", "0", "0", "1", "0"]
    tiles = [browser.get_texts(f"#map .tile.{status}") for status in ("stale", "active", "none")]
    assert tiles == [["refund"], ["fee"], ["rate"]]

    browser.click_element("summary")
    assert browser.get_texts("li b") == ["Proposed", "Passed", "Became active", "ci-run"]
    assert EVIDENCE_SUMMARY in browser.get_texts(".dossier")[0]
    browser.click_element("#statuses .active")
    assert browser.get_texts(".statement") == ["A fee is in cents."]
    browser.click_element("#statuses .active")
    browser.click_element("#map .tile.stale")
    assert browser.get_texts(".statement") == [escaped_statement]
    browser.click_element("#trail button")
    browser.evaluate_script("search.value = 'CENTS fee'; search.dispatchEvent(new Event('input'))")
    assert browser.get_texts("#count") == ["1 of 2 claims"]

    assert browser.get_texts("img") == []
    assert browser.get_events("Runtime.exceptionThrown", "Log.entryAdded") == []
    assert len(browser.get_events("Network.requestWillBeSent")) == 1


def test_reports_order_and_filter_stale_causes(review_project, browser):
    review_project.write("a.py", "def rate():\n    return 1\n")
    review_project.propose_claim(statement="Missing.", subject="rate")
    review_project.propose_claim(statement="Changed.", subject="fee")
    review_project.propose_claim("--test", "test_never_negative", statement="Failing.")
    review_project.record_outcome("pass")
    review_project.write("a.py", "")
    review_project.edit("pay.py", "0.029", "0.03")
    review_project.edit("pay.py", "max(", "min(")
    review_project.record_outcome("fail")
    browser.open_page(render_report(review_project))

    assert browser.get_texts(".statement") == ["Failing.", "Changed.", "Missing."]
    assert browser.get_texts("#causes button") == ["1failing", "1changed", "1missing"]
    browser.click_element("#causes .missing")
    assert browser.get_texts(".statement") == ["Missing."]
    assert "retire it" in browser.get_texts("#remedy")[0]
    browser.click_element("#statuses .stale")
    assert browser.get_texts("#count, #remedy") == ["", "3 of 3 claims"]
    assert browser.get_events("Runtime.exceptionThrown") == []

    document = review_project.read(review_project("theory", "render")["path"])
    assert re.findall(r"\*\*1 (\w+)\*\*", document) == ["failing", "changed", "missing"]
    assert re.findall(r"stale \((\w+)\)", document) == ["missing", "failing", "changed"]
    assert "Fix the code" in document


def test_report_shows_group_claims_at_their_directory(review_project, browser):
    review_project.write("shop/cart.py", "def add():\n    return 1\n")
    for subject in ("shop/", "shop/*.py", "."):
        review_project.propose_claim(statement=subject, subject=subject)
    browser.open_page(render_report(review_project))
    assert sorted(browser.get_texts("#map .group")) == ["cart.py", "pay.py", "shop"]
    browser.click_element('#map [title^="shop\\a"]')
    assert browser.get_texts(".statement") == ["shop/", "shop/*.py"]


def test_empty_report_points_to_suggest_command(project_without_git, browser):
    project_without_git("theory", "render", "--html", "empty.html")
    browser.open_page(project_without_git.root / "empty.html")
    assert "suggest" in browser.get_texts(".empty")[0]
    assert browser.get_events("Runtime.exceptionThrown") == []


def test_report_follows_preferred_color_scheme(project_without_git, browser):
    browser.open_page(render_report(project_without_git))
    red_channels = {}
    for scheme in ("light", "dark"):
        feature = {"name": "prefers-color-scheme", "value": scheme}
        browser.call_method("Emulation.setEmulatedMedia", features=[feature])
        script = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)"
        red_channels[scheme] = browser.evaluate_script(script)
    assert red_channels["light"] > 200
    assert red_channels["dark"] < 50


def test_report_omits_local_claims_and_absolute_paths(review_project):
    review_project.propose_claim(statement="For everyone.")
    local_id = review_project.propose_claim("--local", statement="Mine alone.", subject="fee")
    html = render_report(review_project).read_text("utf-8")
    assert "For everyone." in html
    assert "Mine alone." not in html
    assert local_id[:10] not in html
    assert str(review_project.root.parent) not in html


def test_forget_removes_evidence_from_report(review_project):
    review_project.propose_claim("--test", "test_never_negative")
    evidence_id = review_project.record_outcome("pass")["id"]
    report_file = render_report(review_project)
    assert EVIDENCE_SUMMARY in report_file.read_text("utf-8")
    review_project("theory", "forget", evidence_id)
    assert EVIDENCE_SUMMARY not in report_file.read_text("utf-8")


@pytest.mark.parametrize("content", ["<h1>Mine</h1>", f"<p>Its pages have {GENERATED_MARKER}</p>"])
def test_render_refuses_to_overwrite_page_of_user(review_project, content):
    file = review_project.write("index.html", content)
    assert review_project.error("theory", "render", "--html", file)["code"] == "invalid-argument"
    assert review_project.read("index.html") == content


def test_render_replaces_own_page_and_empty_file(review_project):
    file = review_project.write("page.html", "")
    review_project("theory", "render", "--html", file)
    for content in (file.read_bytes().replace(b"\n", b"\r\n"), WITHDRAWAL_NOTICE.encode()):
        file.write_bytes(content)
        review_project("theory", "render", "--html", file)
        assert file.read_bytes() != content


@pytest.mark.parametrize("path", ["pay.py", "."])
def test_render_refuses_to_overwrite_other_file(review_project, path):
    source = review_project.read("pay.py")
    assert review_project.error("theory", "render", "--html", path)["code"] == "invalid-argument"
    assert review_project.read("pay.py") == source
