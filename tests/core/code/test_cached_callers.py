"""Cached callers equal those of a fresh graph, and an unrelated edit does not recompute them."""

import random
from textwrap import dedent

import pytest

from orven_core.code.graph.graph import Graph
from orven_core.code.queries.definitions import CodeQueries

STEP_COUNT = 25
# Each step adds or removes one of the lines that start with `?`.
PROJECTS = {
    "python": {
        "base.py": """
            import os
            class A:
                def run(self): ...
            class B:
                def run(self): ...
            ?def make(): return B()
        """,
        "middle.py": """
            from base import *
            ?from base import B as A
            ?from base import A as Alias
            ?shared = A()
            class C(A):
            ?    def run(self): ...
            ?    Part = A
                first = Part()
                def __init__(self):
            ?        self.part = B()
                    pass
                def create(self):
            ?        return A()
            ?        return self.part
                    pass
        """,
        "user.py": """
            from middle import *
            C().run()
            C().part.run()
            C().create().run()
            C.first.run()
            shared.run()
            Alias().run()
            make().run()
        """,
    },
    "typescript": {
        "base.ts": "export class A { run() {} }\nexport class B { run() {} }",
        "middle.ts": """
            ?import { A, B } from "./base";
            ?export { B as Alias } from "./base";
            ?export const shared = new B();
            export class C extends A {
            ?  run() {}
            ?  part = new B();
              create() {
            ?    return new B();
              }
            }
        """,
        "user.ts": """
            import { C, Alias, shared } from "./middle";
            new C().run();
            new C().part.run();
            new C().create().run();
            new Alias().run();
            shared.run();
        """,
    },
    "java": {
        "a/A.java": "package a;\npublic class A { public void run() {} }",
        "b/A.java": "package b;\npublic class A { public void run() {} }",
        "c/C.java": """
            package c;
            import java.util.List;
            ?import a.A;
            class C extends A {
            ?  public void run() {}
            ?  A part;
            ?  A create() { return null; }
            ?  C() {}
            }
        """,
        "c/D.java": """
            package c;
            class D extends C { void start() {
              run();
              part.run();
              new C().create().run();
            } }
        """,
    },
    "go": {
        "a.go": """
            package p
            type A struct{}
            type B struct{}
            func (b B) Run() {}
            ?func (a A) Run() {}
            ?func Make() A { return A{} }
            ?var shared B
        """,
        "b.go": "package p\nfunc Start(a A) {\n a.Run()\n Make().Run()\n shared.Run()\n}",
    },
}


@pytest.mark.parametrize("language", PROJECTS)
def test_cached_callers_equal_those_of_fresh_graph(orven, language):
    files = {path: dedent(source).splitlines() for path, source in PROJECTS[language].items()}
    optional_lines = [line for lines in files.values() for line in lines if line.startswith("?")]
    rng, project, omitted_lines = random.Random(0), orven.project(), set()
    for _ in range(STEP_COUNT):
        omitted_lines ^= {rng.choice(optional_lines)}
        for path, lines in files.items():
            kept_lines = (line.removeprefix("?") for line in lines if line not in omitted_lines)
            orven.write(path, "\n".join(kept_lines) + "\n")
        codebase = project.open_codebase()
        queries = CodeQueries(codebase)
        for symbol in (item for path in files for item in codebase.get_file(path).symbols.values()):
            actual = [tuple(edge[:5]) for edge in queries.find_callers(symbol.selector)]
            expected = [
                (edge.source, edge.path, edge.line, edge.basis, edge.kind)
                for edge in Graph(codebase).find_callers(symbol)
            ]
            assert sorted(actual) == sorted(expected), (symbol.selector, omitted_lines)
        queries.save_results()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import os\n", "import os\nimport sys\n"),
        ("import os\n", "import os\nLIMIT = int()\n"),
        ("    def run", "    def stop(self):\n        return self\n    def run"),
        ("        return 1", "        self.size = int()\n        return 1"),
        ("return 1", "return str()"),
        ("return 1", "return 1\n    def stop(self): ..."),
    ],
)
def test_edit_to_other_names_keeps_cached_callers(orven, monkeypatch, old, new):
    orven.write("base.py", "import os\nclass A:\n    def run(self):\n        return 1\n")
    orven.write("user.py", "from base import A\nA().run()\n")
    project = orven.project()
    queries = CodeQueries(project.open_codebase())
    expected = list(queries.find_callers("base.py#A.run"))
    queries.save_results()
    orven.edit("base.py", old, new)
    monkeypatch.delattr(Graph, "find_callers")
    actual = list(CodeQueries(project.open_codebase()).find_callers("base.py#A.run"))
    assert actual == expected != []


def test_renamed_method_is_the_new_caller_of_a_property(orven):
    source = "class A:\n  @property\n  def size(self): ...\n  def {}(self):\n    self.size = 1\n"
    project = orven.project()
    for name in ("reset", "clear"):
        orven.write("a.py", source.format(name))
        queries = CodeQueries(project.open_codebase())
        assert [edge.selector for edge in queries.find_callers("a.py#A.size")] == [f"a.py#A.{name}"]
        queries.save_results()
