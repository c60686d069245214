"""Reading ranges of lines, doc comments, fields and titled tests."""

import re

import pytest

from support.sample_code import search_selectors, show_symbol, write_sources
from support.verified_claims import add_verified_claim

SOURCES = {
    "cart.ts": """
        import { rate } from "./tax";

        /** A basket. */
        export class Cart {
          /** Never negative. */
          itemCount = 0; // Of all kinds.

          /**
           * Adds one.
           */
          add() {
            this.itemCount += rate();
          }
        }
        export function clear() {}
    """,
    "cart.test.ts": """
        describe("Cart", () => {
          it("adds 1.5 kg of a/b#c", () => {
            expect(weight).toBe(1500);
          });
        });
    """,
    "cart_test.go": 'package p\nfunc TestCart(t *T) {\n\tt.Run("is empty", func(t *T) {})\n}\n',
    "notes.txt": "".join(f"line {number}\r\n" for number in range(1, 3001)),
}
TITLED_TEST = "cart.test.ts#adds 1.5 kg of a/b#c"
PRIVATE_KEY = "-----BEGIN " + "PRIVATE KEY-----\n" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" * 3 + "\n"


@pytest.fixture
def project(project_without_git):
    write_sources(project_without_git, SOURCES)
    return project_without_git


def test_selector_resolves_to_range_field_or_test(project):
    expected = {
        "cart.ts:1": "cart.ts:1-11",
        "cart.ts:14-99": "cart.ts:14-15",
        "notes.txt:50": "notes.txt:40-60",
        "notes.txt:2-9999": "notes.txt:2-2001",
        "cart.ts:9": "cart.ts#Cart.add",
        "cart.ts:5": "cart.ts#Cart.itemCount",
        "Cart.itemCount": "cart.ts#Cart.itemCount",
        "itemCount": "cart.ts#Cart.itemCount",
        "Cart": "cart.ts#Cart",
        "cart.test.ts:3": TITLED_TEST,
        "cart.test.ts#Cart > adds 1.5 kg of a/b#c": TITLED_TEST,
        "adds 1.5 kg of a/b#c": TITLED_TEST,
        TITLED_TEST: TITLED_TEST,
        "cart_test.go#TestCart/is_empty": "cart_test.go#is empty",
    }
    assert {text: show_symbol(project, text)["selector"] for text in expected} == expected
    assert show_symbol(project, "notes.txt:2999-3000")["body"] == "line 2999\r\nline 3000"
    assert show_symbol(project, "cart.ts:2-2")["body"] == ""


def test_range_of_large_file_is_readable_unless_it_has_credentials(project):
    padding = "x" * 1_600_000
    project.write("big.log", f"{padding}\nsecond\n")
    project.write("big.json", f"{padding}\n{PRIVATE_KEY}")
    project.write(".env", "TOKEN=abc123\n")
    project.write("logo.bin", "a\0\nb\n")
    assert show_symbol(project, "big.log:2-2")["body"] == "second"
    expected = {
        "big.json:2-3": "may contain credentials",
        ".env:1": "may contain credentials",
        ".env:1-1": "may contain credentials",
        "logo.bin:2-2": "it is binary",
        "cart.ts:16": "has no line 16: it ends at line 15",
        "cart.ts:16-20": "has no line 16: it ends at line 15",
        "cart.ts:0": "has no line 0",
        "cart.ts:5-3": "is not a range",
        "src/absent.ts:1-2": "src/absent.ts is not a file",
    }
    for selector, message in expected.items():
        assert message in project.error("show", selector)["message"]


def test_body_has_doc_comment_and_its_claims_do_not_depend_on_it(project):
    method = show_symbol(project, "Cart.add")
    assert method["body"].startswith("  /**\n   * Adds one.\n   */\n  add() {")
    assert (method["body_line"], method["line"]) == (8, 11)
    field = show_symbol(project, "Cart.itemCount")
    assert field["body"] == "  /** Never negative. */\n  itemCount = 0; // Of all kinds."
    add_verified_claim(project, "Cart.add")
    project.edit("cart.ts", "Adds one.", "Adds two.")
    edited = show_symbol(project, "Cart.add")
    assert edited["version"] != method["version"]
    assert [claim["status"] for claim in edited["claims"]] == ["active"]


def test_range_has_claims_on_what_it_shows(project):
    names = ("cart.ts", "Cart.itemCount", "Cart.add", "clear")
    claims = [add_verified_claim(project, name, statement=name) for name in names]
    assert claims[1]["subjects"][0]["selector"] == "cart.ts#Cart"
    expected = {
        "cart.ts:1-2": {"cart.ts"},
        "cart.ts:12-13": set(names[:3]),
        "itemCount": set(names[:2]),
    }
    for selector, statements in expected.items():
        assert {
            claim["statement"] for claim in show_symbol(project, selector)["claims"]
        } == statements
    options = ("--kind", "invariant", "--statement", "It holds.", "--subject", "cart.ts:1-2")
    assert "can only be read" in project.error("theory", "propose", *options)["message"]


def test_minor_symbols_are_found_but_not_mapped(project):
    assert search_selectors(project, "itemCount")[0] == "cart.ts#Cart.itemCount"
    assert search_selectors(project, "adds 1.5 kg")[0] == TITLED_TEST
    assert search_selectors(project, "Cart")[0] == "cart.ts#Cart"
    matches = project("grep", "itemCount|toBe|Adds one")["matches"]
    expected = [TITLED_TEST, "cart.ts#Cart.itemCount", "cart.ts#Cart.add", "cart.ts#Cart.add"]
    assert [match["selector"] for match in matches] == expected
    assert "itemCount" not in str(project("map", "--budget", 0))


def test_server_pages_a_range_and_reports_its_change(project):
    with project.connect_mcp() as call_tool:
        page = call_tool("orven_page_in", symbols=["notes.txt:1-900"])
        assert page.startswith("notes.txt:1-900 lines 1-900 of 3,000 @")
        cursor = re.search(r"cursor=(\S+)\]", page)[1]
        assert "line 900" in call_tool("orven_page_in", symbols=["notes.txt:1-900"], cursor=cursor)
        call_tool("orven_page_in", symbols=["cart.ts:1-2", TITLED_TEST])
        project.edit("cart.ts", "./tax", "./vat")
        project.edit("cart.test.ts", "describe", "// Unrelated.\ndescribe")
        response = call_tool("orven_page_in", symbols=["clear"])
        assert re.findall(r"\[(.*) since you read it", response) == ["cart.ts:1-2 changed"]
