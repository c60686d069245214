"""An answer is complete, or names the files that were not fully read."""

import json
import sys

import pytest

from support.sample_code import write_sources

PAY = "def cap(n):\n    return min(n, 100)\n\n\ndef fee(n):\n    return n * 2\n"
CALLER = "from pay import cap\n\n\ndef total():\n    return cap(1)\n"
PADDING = "# row\n" * 400
CONFLICT = "<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> other\n"
UNREAD_CALLERS = {
    "large.py": CALLER + PADDING,
    "wide.py": CALLER.encode("utf-16-le"),
    "broken.py": "def intact(): pass\n\n\ndef total(:\n    return ((cap 1\n",
    "noise.py": "))) cap total $$$\n",
    "merge.py": "def intact(): pass\n" + CONFLICT.replace("x = 1", "total = cap(1)"),
    "analysis.ipynb": json.dumps({"cells": [{"source": "total = 0\ncap(1)\n"}]}),
    "hook.lua": "function total() return cap(1) end\n",
    "bin/report": "#!/usr/bin/env python\n" + CALLER,
}
needs_symlinks = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")


@pytest.fixture
def orven(orven):
    orven.write(".orven/config.json", '{"maxFileBytes": 2000}')
    orven.write("pay.py", PAY)
    return orven


def list_incomplete(orven, *arguments):
    """Return the paths that a command names as not fully read, in both its text and its JSON."""
    paths = [file["path"] for file in orven(*arguments)["incomplete"]]
    text = orven.run(*arguments).out
    assert ("[incomplete: " in text) == bool(paths)
    assert all(path in text for path in paths)
    assert not (paths and (" found" in text or "Nothing matches" in text))
    return paths


def test_answers_name_each_kind_of_unread_file(orven):
    for path, source in UNREAD_CALLERS.items():
        orven.write(path, source)
    expected_paths = sorted(UNREAD_CALLERS)
    assert [file["path"] for file in orven("status")["skipped"]] == expected_paths
    assert all(path in orven.run("status").out for path in expected_paths)
    for arguments in [
        ("graph", "callers", "cap"),
        ("graph", "impact", "cap"),
        ("graph", "flow", "fee", "cap"),
        ("graph", "entrypoints"),
        ("graph", "config"),
        ("graph", "architecture"),
        ("search", "total"),
        ("map",),
    ]:
        assert list_incomplete(orven, *arguments) == expected_paths, arguments


def test_unread_file_without_the_name_is_not_listed(orven):
    orven.write("large.py", "coffee = feed = 1\n" + PADDING)
    orven.write("notes.txt", "fee")
    assert list_incomplete(orven, "graph", "callers", "fee") == []
    assert "none found" in orven.run("graph", "callers", "fee").out
    assert list_incomplete(orven, "search", "tapir") == []
    assert list_incomplete(orven, "search", "coffee", "--scope", "src") == []
    assert "incomplete" not in orven.error("show", "tapir")["message"]


def test_failed_lookup_names_unread_file(orven):
    orven.write("large.py", CALLER + PADDING)
    for arguments in [("show", "total"), ("show", "pay.py#total"), ("graph", "callers", "total")]:
        assert "large.py" in orven.error(*arguments)["message"]


def test_unread_file_is_found_through_aliases_and_dependents(orven):
    write_sources(
        orven,
        {
            "api.py": "from pay import cap as limit\n",
            "cart.py": "from pay import fee\ndef checkout(): return fee(1)\n",
            "job.py": "from tables import lookup as find\ndef run(): return find()\n",
            "aliased.py": "from api import limit\nlimit(1)\n" + PADDING,
            "indirect.py": "from cart import checkout\ncheckout()\n" + PADDING,
            "tables.py": "def lookup(): pass\n" + PADDING,
        },
    )
    assert list_incomplete(orven, "graph", "callers", "cap") == ["aliased.py"]
    assert list_incomplete(orven, "graph", "callers", "fee") == []
    assert list_incomplete(orven, "graph", "impact", "fee") == ["indirect.py"]
    assert list_incomplete(orven, "graph", "callees", "run") == ["tables.py"]
    assert list_incomplete(orven, "graph", "flow", "run", "fee") == ["tables.py"]


def test_server_names_unread_file_until_it_is_repaired(orven):
    orven.write("large.py", CALLER + PADDING)
    with orven.connect_mcp() as call_tool:
        for question in ("callers", "impact", "impact"):
            assert "large.py" in call_tool("orven_graph", question=question, symbol="cap")
        assert "large.py" in call_tool("orven_search", query="total")
        orven.write("large.py", CALLER)
        assert "incomplete" not in call_tool("orven_graph", question="impact", symbol="cap")


def test_unparsed_manifest_is_named(orven):
    orven.write("compose.yml", "services:\n  web: [\n    environment:\n  PORT: }1\n")
    assert list_incomplete(orven, "graph", "config") == ["compose.yml"]


@needs_symlinks
@pytest.mark.parametrize("has_git", [True, False])
def test_symlinked_directory_is_named(orven, project_without_git, tmp_path_factory, has_git):
    project, target = orven if has_git else project_without_git, tmp_path_factory.mktemp("outside")
    (target / "user.py").write_text(CALLER)
    project.write("src/rates.py", "def rate(): pass\n")
    project("status")
    (project.root / "shared.v2").symlink_to(target)
    (project.root / "alias").symlink_to("src")
    assert [file["path"] for file in project("status")["skipped"]] == ["alias", "shared.v2"]
    assert list_incomplete(project, "graph", "callers", "rate") == ["shared.v2"]
    assert list_incomplete(project, "search", "total", "--scope", "**/*.py") == ["shared.v2"]
    assert "symbolic link" in project.error("show", "shared.v2/user.py")["message"]


@pytest.mark.parametrize(
    ("path", "source", "expected_status"),
    [
        ("a.py", f"def cap(): pass\n\n\n{CONFLICT}", "stale"),
        ("a.py", f"def cap(): pass\n\n\n{CONFLICT}".replace("\n", "\r\n"), "stale"),
        ("a.py", f'def cap(): pass\ndef f():\n    """\n{CONFLICT}    """\n', "stale"),
        ("a.md", f"# cap\n\n# Other\n\n{CONFLICT}", "stale"),
        ("a.py", f'def cap(): pass\nSAMPLE = """\n{CONFLICT}"""\n', "active"),
        ("a.md", f"# cap\n\n# Other\n\n```\n{CONFLICT}```\n", "active"),
    ],
    ids=["code", "crlf", "docstring", "document", "string", "code-block"],
)
def test_claim_is_stale_in_file_with_conflict(orven, path, source, expected_status):
    orven.write(path, source.splitlines()[0] + "\n")
    options = "--kind", "invariant", "--subject", f"{path}#cap", "--statement", "At most 100"
    orven("theory", "propose", *options, "--verify")
    orven.write(path, source)
    (claim,) = orven("theory", "recall", "--status", "all")["claims"]
    assert claim["status"] == expected_status
    assert expected_status == "active" or "conflict markers" in claim["reason"]


@pytest.mark.parametrize(
    ("path", "markup"),
    [
        ("Cart.vue", '<template><b @click="{}(1)">Pay</b></template>'),
        ("Cart.svelte", "<b on:click={{() => {}(1)}}>Pay</b>"),
    ],
)
def test_name_in_markup_is_reported(orven, path, markup):
    script = "<script>\nimport { round as trim } from './money.js'\nfunction save() {}\n</script>\n"
    orven.write("money.js", "export function round() {}\nexport function unused() {}\n")
    orven.write(path, f"{script}{markup.format('save')}\n<!-- unused -->\n")
    orven.write(f"Other{path}", f"{script}{markup.format('save')}\n")
    orven.write(f"Aliased{path}", f"{script}{markup.format('trim')}\n")
    for question in ("callers", "impact"):
        assert list_incomplete(orven, "graph", question, f"{path}#save") == [path]
        assert list_incomplete(orven, "graph", question, "money.js#round") == [f"Aliased{path}"]
        assert list_incomplete(orven, "graph", question, "unused") == []


def test_file_beyond_depth_limit_is_named(orven):
    orven.write("nodes.py", "from pay import cap\ndef total(): return cap(1)" + "+1" * 450 + "\n")
    orven.write("shallow.py", "from pay import cap\ndef count(): return 1" + "+1" * 300 + "\n")
    classes = "".join(f"{' ' * depth}class C{depth}:\n" for depth in range(34))
    orven.write("classes.py", f"{classes}{' ' * 34}def innermost(): pass\n")
    assert [file["path"] for file in orven("status")["skipped"]] == ["classes.py", "nodes.py"]
    assert list_incomplete(orven, "graph", "callers", "cap") == ["nodes.py"]
    assert "classes.py: it nests too deeply" in orven.error("show", "innermost")["message"]
    assert orven("show", "total")["symbols"]


def test_template_is_named_if_there_are_no_callers(orven):
    orven.write("cart.py", CALLER)
    orven.write("page.html", "<p>{{ fee(1) }} {{ cap(1) }}</p>\n")
    assert list_incomplete(orven, "graph", "callers", "fee") == ["page.html"]
    assert list_incomplete(orven, "graph", "callers", "cap") == []


def test_callees_omit_unrelated_languages(orven):
    orven.write("job.py", "from native import scale\ndef run(): return scale(set())\n")
    orven.write("native.pyx", "def scale(values): pass\n")
    orven.write("make.bat", "set TARGET=run\n")
    assert list_incomplete(orven, "graph", "callees", "run") == ["native.pyx"]
