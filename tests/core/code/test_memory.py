"""A long-lived `Project` releases the objects that it no longer needs."""

import gc
import weakref

from orven_core.code.graph import cache
from orven_core.code.symbol_lookup import resolve_selector
from orven_core.operations.code.graph import open_graph


def test_old_versions_of_edited_file_are_released(orven):
    project, versions = orven.project(), []
    for number in range(20):
        orven.write("pay.py", f"def pay():\n    return {number}\n")
        versions.append(
            weakref.ref(project.run(lambda project: project.open_codebase().get_file("pay.py")))
        )
    gc.collect()
    assert 1 <= sum(version() is not None for version in versions) <= 2
    project.close()


def test_graph_query_leaves_no_reference_cycle(orven):
    orven.write("a/Tax.java", "package a;\nclass Tax { static void rate() {} }\n")
    orven.write("Cart.java", "import a.Tax;\nclass Cart { void pay() { Tax.rate(); } }\n")
    project = orven.project()
    codebase = project.open_codebase()
    codebase_reference = weakref.ref(codebase)
    edges = open_graph(project, codebase).find_callers(resolve_selector(codebase, "rate"))
    assert [edge.source for edge in edges] == ["Cart.java#Cart.pay"]
    del codebase
    assert codebase_reference() is None


def test_impact_is_unchanged_by_cache_eviction(orven, monkeypatch):
    orven.write("m0.py", "def f0():\n    return 1\n")
    for number in range(1, 8):
        callee = f"f{number - 1}"
        function = f"def f{number}(x):\n    x.f0()\n    {callee}()\n"
        orven.write(f"m{number}.py", f"from m{number - 1} import {callee}\n\n\n{function}")
    expected = orven("graph", "impact", "m0.py#f0")
    assert len(expected["edges"]) == 7
    monkeypatch.setattr(cache, "MAX_WEIGHT", 0)
    assert orven("graph", "impact", "m0.py#f0") == expected
