from orven_core import Selector, Workspace
from orven_gate.mutations import revert_subjects, stub_subjects

SOURCES = {
    "a.py": "@cached\ndef total(a):\n    '''Doc.'''\n    if a:\n        return 1\n",
    "b.py": "class total:\n    RATE = 1\n    def one(self): return 1\n"
    "    async def two(self):\n        yield 2\n",
    "a.js": "export function total(a) { return a; }\n",
    "b.js": "const total = (a) => a + 1;\nconst other = 2;\n",
    "a.ts": "export const total = (a: number): number => {\n  return a;\n};\n",
    "a.go": "package a\n\nfunc total(a int) int {\n\treturn a\n}\n",
    "a.rs": "fn total(a: i32) -> i32 { a }\n",
    "A.java": "class total { int one() { return 1; } }\n",
    "a.cs": "class total { int One() { return 1; } }\n",
    "a.c": "int total(int a) { return a; }\n",
    "a.kt": "fun total(a: Int): Int {\n  return a\n}\n",
    "a.rb": "def total(a)\n  a\nend\n",
    "a.php": "<?php\nfunction total($a) { return $a; }\n",
    "a.sh": "total() {\n  echo 1\n}\n",
}


def get_symbol_names(workspace):
    return {path: [symbol.name for symbol in workspace.symbols(path)] for path in SOURCES}


def test_stub_keeps_symbols_in_valid_file(project_without_git):
    project = project_without_git
    for path, source in SOURCES.items():
        project.write(path, source)
    workspace = Workspace.find(project.root)
    original_names = get_symbol_names(workspace)
    overlay = stub_subjects(workspace, workspace, [Selector(path, "total") for path in SOURCES])
    assert overlay.keys() == SOURCES.keys()
    for path, file in overlay.items():
        assert file.content != SOURCES[path]
        project.write(path, file.content)
    assert project.read("a.py") == "@cached\ndef total(a):\n    return None\n"
    assert get_symbol_names(workspace) == original_names
    assert [
        path for path in SOURCES if project.project().open_codebase().get_file(path).broken
    ] == []


def test_stub_deletes_class_changed_outside_its_methods(orven):
    orven.write("a.py", "class Refused:\n    def why(self):\n        return 1\n")
    base = Workspace.find(orven.root).at(orven.commit())
    orven.edit("a.py", "Refused:", "Refused(ValueError):")
    overlay = stub_subjects(base, Workspace.find(orven.root), [Selector("a.py", "Refused")])
    assert overlay["a.py"].content == "\n"


def test_revert_restores_only_subject(orven):
    old_source = "class A:\n    @property\n    def x(self):\n        return 1\n"
    old_source += "    @x.setter\n    def x(self, v):\n        pass\n"
    orven.write("a.py", old_source)
    base = Workspace.find(orven.root).at(orven.commit())
    orven.write("a.py", "# größe\nclass A:\n    def x(self):\n        return 2\nNEW = 1\n")
    subject = Selector("a.py", "A.x")
    overlay = revert_subjects(base, Workspace.find(orven.root), {subject: subject})
    assert overlay["a.py"].content == f"# größe\n{old_source}NEW = 1\n"


def test_stub_uses_offsets_of_utf16_source(orven):
    orven.write("a.py", "# größe\ndef total(a):\n    return a + 1\n".encode("utf-16"))
    workspace = Workspace.find(orven.root)
    overlay = stub_subjects(workspace, workspace, [Selector("a.py", "total")])
    assert overlay["a.py"].content == "# größe\ndef total(a):\n    return None\n"
