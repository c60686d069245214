"""Claims about a directory, a glob or the whole project."""

import json

import pytest

from support.sample_code import show_symbol
from support.verified_claims import add_verified_claim


@pytest.fixture
def shop(orven):
    orven.write("shop/pay.py", "def charge(order):\n    return order.total\n")
    orven.write("shop/logo.png", "\0PNG")
    orven.write("shopping/list.py", "import requests\nprint(1)\n")
    return orven


def get_causes(project, *options):
    claims = project("theory", "recall", *options)["claims"]
    return {claim["statement"]: claim["stale_cause"] for claim in claims}


def test_conditions_see_every_file_of_a_group(shop):
    conditions = ["lacks:print", "no-import:requests", "unchanged", "signature"]
    for condition in conditions:
        add_verified_claim(shop, "shop/", "--check", condition, statement=condition)
    add_verified_claim(shop, "shop/**/*.py", "--check", "contains:def", statement="contains")
    assert add_verified_claim(shop, "shop", statement="default")["conditions"] == ["exists"]
    add_verified_claim(shop, "shop/", "--subject", "shopping/list.py", statement="mixed")
    active = dict.fromkeys([*conditions, "contains", "default", "mixed"])
    shop.commit()
    shop.write("shop/pay.py", "def charge(order):  # A comment.\n    return (order.total)\n")
    assert get_causes(shop) == active
    shop.write("shop/pay.py", "def charge(order):\n    return order.net\n")
    assert get_causes(shop) == active | {"unchanged": "changed"}

    shop.write("shop/api/new.py", "import requests\nprint(1)\n")
    broken = dict.fromkeys([*conditions, "contains"], "changed")
    assert get_causes(shop) == active | broken
    shop.commit()
    transitions = shop("theory", "diff", "HEAD~1", "HEAD")["transitions"]
    assert {transition["statement"] for transition in transitions} == broken.keys()
    assert "shop/api/new.py:1 imports requests" in {item["reason"] for item in transitions}

    shop.git("rm", "-rq", "shop")
    assert get_causes(shop) == dict.fromkeys(active, "missing")
    shop.write("shop/pay.py", "def charge(order):\n    return order.total\n")
    assert get_causes(shop)["default"] is None


def test_group_claim_is_found_from_its_files(shop):
    for subject in (".", "shop/", "*.py", "shopping/*"):
        add_verified_claim(shop, subject, statement=subject)
    add_verified_claim(shop, "charge", kind="observation", statement="direct")
    shop.write("shop/new.py", "def refund(order):\n    return -order.total\n")
    expected = {".", "shop/", "*.py"}
    assert {claim["statement"] for claim in show_symbol(shop, "refund")["claims"]} == expected
    assert show_symbol(shop, "charge")["claims"][0]["statement"] == "direct"
    claims = shop("theory", "explain", "refund")["claims"]
    assert {claim["statement"] for claim in claims} == expected
    for scope in ("shop/new.py", "shop/new.py#refund", "shop/planned.py", "**/new.py"):
        assert get_causes(shop, "--scope", scope).keys() == expected


def test_unreadable_file_of_a_group_is_unknown_only_for_checkers(shop):
    add_verified_claim(shop, "shop/", statement="default")
    add_verified_claim(shop, "shop/", "--check", "no-import:ssl", statement="no-import")
    shop.write("shop/broken.py", "def f(:\n")
    assert get_causes(shop) == {"default": None, "no-import": "unknown"}


def test_test_of_a_group_must_pass_again_after_a_file_is_added(shop):
    add_verified_claim(shop, "shop/", "--test", "test_layers", statement="tested")
    shop.write("run.tap", "1..1\nok 1 - test_layers\n")
    shop("theory", "evidence", "--report", "run.tap")
    assert get_causes(shop) == {"tested": None}
    shop.write("shop/new.py", "")
    assert get_causes(shop) == {"tested": "changed"}


def test_group_without_files_is_rejected(shop):
    options = "--kind", "decision", "--statement", "It holds.", "--subject", "*.go"
    assert (
        "no file of this project matches '*.go'"
        in shop.error("theory", "propose", *options)["message"]
    )


def test_group_claim_needs_format_2(shop):
    claim_id = add_verified_claim(shop, ".")["id"]
    (path,) = shop.root.glob(f".orven/theory/records/*/{claim_id}.json")
    assert json.loads(path.read_text("utf-8"))["format"] == 2
