"""`Workspace` as a library."""

import re
import shutil

import pytest

from orven_core import NotFoundError, Workspace
from support.paths import CHECKOUT_ROOT

EXAMPLE_PATTERN = re.compile(r"```python\n(.*?)```\s+```text\n(.*?)```", re.DOTALL)


def test_documented_examples_print_documented_output(orven, monkeypatch, capsys):
    shutil.copytree(CHECKOUT_ROOT / "examples/payments", orven.root, dirs_exist_ok=True)
    orven.commit()
    monkeypatch.chdir(orven.root)
    page, namespace = (CHECKOUT_ROOT / "docs/library.md").read_text("utf-8"), {}
    examples = EXAMPLE_PATTERN.findall(page)
    assert len(examples) == page.count("```python") > 0
    for source, expected_output in examples:
        exec(source, namespace)
        assert capsys.readouterr().out == expected_output


def test_entrypoints_are_found_in_scope_and_revision(orven):
    source = 'import flask\n@app.get("/old")\ndef read(): ...\n'
    orven.write("web/app.py", source)
    orven.commit()
    orven.write("web/app.py", source.replace("/old", "/new"))
    with Workspace.find(orven.root) as workspace:
        assert [route.name for route in workspace.find_entrypoints("web")] == ["GET /new"]
        assert [route.name for route in workspace.at("HEAD").find_entrypoints()] == ["GET /old"]
        assert not workspace.find_entrypoints("other/*")


def test_queries_see_edits_and_revisions(orven):
    orven.write("tax.py", "def get_rate(): ...\n")
    file = orven.write("shop/cart.py", "import tax\n\ndef get_total():\n    tax.get_rate()\n")
    orven.commit()
    with Workspace.find(str(file)) as workspace:
        assert [edge.line for edge in workspace.find_callers("get_rate")] == [4]
        file.unlink()
        orven.write("broken.py", "get_rate(((")
        callers, revision = workspace.find_callers("get_rate"), workspace.at("HEAD")
        assert [unread.path for unread in callers.incomplete] == ["broken.py"]
        assert "shop/cart.py" not in {edge.path for edge in callers}
        assert revision.find_callers("get_rate")[0].selector == "shop/cart.py#get_total"
        assert revision.search_symbols("get_total").incomplete[0].path == "shop/cart.py"
        assert revision.find_callees("get_total")[0].selector == "tax.py#get_rate"
    with pytest.raises(NotFoundError, match="does not exist"):
        Workspace.find(orven.root / "absent")
