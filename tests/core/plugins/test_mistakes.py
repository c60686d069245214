"""A plugin's mistakes and conflicts are reported, with what its author needs to correct them."""

import pytest

from orven_core import TreeSitterLanguage
from orven_core.plugins.descriptor_checks import check_framework, check_language
from orven_core.treesitter import TreeSitterFramework
from support.languages import LANGUAGES
from support.sample_code import PARALLEL_FILE_COUNT
from support.verified_claims import add_verified_claim

LANGUAGE_MODULE = """
from pathlib import Path
from orven_core import TreeSitterLanguage, hookimpl

@hookimpl
def orven_languages():
    return [TreeSitterLanguage.load(Path(__file__).parent)]
"""
CRASHING_MODULE = """
from orven_core import Framework, hookimpl

class Crash(Framework):
    name, languages = "crash", ["python"]

    def collect_facts(self, collector):
        raise KeyError("in collect")

@hookimpl
def orven_frameworks():
    return [Crash()]
"""
SETTINGS = 'name = "moon"\ngrammar = "lua"\nfiles = ["*.moon"]\n'
DEFINITION = "(function_declaration name: (_) @name) @definition.function\n"
LANGUAGE_FILES = {
    "__init__.py": LANGUAGE_MODULE,
    "language.toml": SETTINGS,
    "definitions.scm": DEFINITION,
}
FRAMEWORK_SETTINGS = 'name = "web"\nlanguages = ["java"]\n'
# A file, the text that is appended to it, and the end of the error.
LANGUAGE_MISTAKES = [
    (
        "definitions.scm",
        "(block) @defintion.function",
        "2: unknown capture @defintion.function; did you mean @definition.function?",
    ),
    (
        "definitions.scm",
        '; @a\n((block) @_a (#eqq? @_a "@b"))',
        "3: unknown predicate #eqq?; did you mean #eq??",
    ),
    ("references.scm", "\n(identifier) @cal", "2: unknown capture @cal; did you mean @call?"),
    (
        "references.scm",
        "\n\n(identifer) @call",
        "3: Invalid node type: identifer; did you mean identifier?",
    ),
    (
        "semantics.scm",
        "(function_call nam: (_) @key)",
        "1: Invalid field name: nam; did you mean name?",
    ),
    ("fingerprint.scm", "\n(block", "2: Unexpected EOF"),
    ("facts.scm", "(block) @fact.rout", "1: unknown capture @fact.rout; did you mean @fact.route?"),
    ("refrences.scm", "", "1: unknown query file refrences; did you mean references?"),
    ("language.toml", "mask = []", "4: unknown key mask; did you mean masks?"),
    ("language.toml", "[imports]\npath = []", "5: unknown key imports.path; did you mean paths?"),
    (
        "language.toml",
        "[scoping]\n\ninstanse = []",
        "6: unknown key scoping.instanse; did you mean instance?",
    ),
    (
        "language.toml",
        "[semantics]\ndirectives = [{ patern = '' }]",
        "5: unknown key semantics.directives.patern; did you mean pattern?",
    ),
    (
        "language.toml",
        "inherits = 'jav'",
        "4: inherits names the unknown language jav; did you mean java?",
    ),
    ("language.toml", "masks = ]", "4: Invalid value"),
]
FRAMEWORK_MISTAKES = [
    ("framework.scm", "(block) @rout", "1: unknown capture @rout; did you mean @route?"),
    (
        "framework.scm",
        '((block) @route (#set! metod "GET"))',
        "1: unknown property metod; did you mean method?",
    ),
    (
        "java.scm",
        "\n(anotation) @route",
        "2: Invalid node type: anotation; did you mean annotation?",
    ),
    ("routes.scm", "", "1: unknown query file routes; expected one of framework, java"),
    ("framework.toml", "marker = []", "3: unknown key marker; did you mean markers?"),
]


def write_files(directory, files):
    directory.mkdir(exist_ok=True)
    for name, text in files.items():
        (directory / name).write_text(text)
    return directory


@pytest.mark.parametrize(("file_name", "text", "expected_error"), LANGUAGE_MISTAKES)
def test_language_mistake_has_file_line_and_nearest_match(
    tmp_path, file_name, text, expected_error
):
    write_files(tmp_path, LANGUAGE_FILES | {file_name: LANGUAGE_FILES.get(file_name, "") + text})
    with pytest.raises(Exception, match=file_name) as raised:
        check_language(TreeSitterLanguage.load(tmp_path))
    assert str(raised.value) == f"{tmp_path / file_name}:{expected_error}"


@pytest.mark.parametrize(("file_name", "text", "expected_error"), FRAMEWORK_MISTAKES)
def test_framework_mistake_has_file_line_and_nearest_match(
    tmp_path, file_name, text, expected_error
):
    files = {"framework.toml": FRAMEWORK_SETTINGS}
    write_files(tmp_path, files | {file_name: files.get(file_name, "") + text})
    with pytest.raises(Exception, match=file_name) as raised:
        check_framework(TreeSitterFramework(tmp_path), {"java": lambda: LANGUAGES["java"]})
    assert str(raised.value) == f"{tmp_path / file_name}:{expected_error}"


def test_built_in_languages_have_no_mistakes(monkeypatch):
    # Other tests compile every query.
    monkeypatch.setattr(TreeSitterLanguage, "compile_queries", lambda language: {})
    assert [check_language(language) for language in LANGUAGES.values()] == [None] * len(LANGUAGES)


def test_own_captures_and_not_any_of_work(tmp_path):
    query = """((function_declaration name: (_) @name @own body: (_)? @_body) @definition.function
      (#not-any-of? @own "a" ; "c"
        "b"))"""
    files = {"definitions.scm": query, "references.scm": "(function_call name: (_) @call)"}
    language = TreeSitterLanguage.load(write_files(tmp_path, LANGUAGE_FILES | files))
    check_language(language)
    parse = language.parse("a", b"function a() end function b() end function c() a() end")
    assert [part.name for part in parse.definitions] == ["c"]
    assert [reference.target for reference in parse.links.references] == ["a"]


def test_subclass_may_read_its_own_keys_and_captures(orven, site):
    subclass = 'class Moon(TreeSitterLanguage):\n    keys = "dialect", "loaded"\n'
    files = {
        "__init__.py": LANGUAGE_MODULE + subclass,
        "language.toml": SETTINGS + 'class = "orven_plugin_moon:Moon"\ndialect = 1',
        "references.scm": "(block) @loaded",
    }
    site.install_editable("moon", "languages", LANGUAGE_FILES | files)
    assert orven("status")["broken_plugins"] == []


def test_language_inherits_built_in_by_name(orven, site):
    settings = 'name = "starlark"\ninherits = "python"\nfiles = ["*.star"]'
    site.install_editable(
        "star", "languages", {"__init__.py": LANGUAGE_MODULE, "language.toml": settings}
    )
    orven.write("rules.star", "def low(): pass\ndef high(): low()\n")
    assert [edge["selector"] for edge in orven("graph", "callers", "low")["edges"]] == [
        "rules.star#high"
    ]


def test_broken_language_is_not_reported_as_not_installed(orven, site):
    site.install_editable("moon", "languages", LANGUAGE_FILES)
    orven.write("a.moon", "function total() end")
    orven.write("b.lua", "function total() end")
    add_verified_claim(orven, "total")
    site.uninstall_plugin("moon")
    assert "moon is not installed" in orven.run("theory", "recall", "--status", "stale").out
    files = LANGUAGE_FILES | {"definitions.scm": "(block) @nme"}
    package = site.install_editable("moon", "languages", files)
    expected_error = f"the plugin moon is broken: {package / 'definitions.scm'}:1: unknown capture"
    for arguments in (
        ["theory", "recall", "--status", "stale", "--json"],
        ["plugins", "inspect", "a.moon"],
    ):
        result = orven.run(*arguments)
        assert expected_error in result.out + result.err
    assert "the plugin moon is broken" in orven("status")["skipped"][0]["reason"]


def test_broken_checker_and_ingester_are_reported_as_broken(orven, site):
    for group in ("checkers", "ingesters"):
        site.install_plugin(group[:-1], group, "import no_such_library")
    orven.write("report.txt", "no known format")
    proposal = "--kind", "invariant", "--subject", "a", "--statement", "One.", "--check", "checker"
    for name, arguments in {
        "checker": ["propose", *proposal],
        "ingester": ["evidence", "--report", orven.root / "report.txt"],
    }.items():
        message = orven.error("theory", *arguments)["message"]
        assert f"the plugin {name} is broken: ModuleNotFoundError" in message


def test_hook_without_entry_point_is_reported(orven, site):
    source = LANGUAGE_MODULE + "@hookimpl\ndef orven_commands(): return []\n"
    site.install_editable("moon", "languages", LANGUAGE_FILES | {"__init__.py": source})
    (plugin,) = orven("status")["broken_plugins"]
    assert "add orven_plugin_moon to the entry-point group orven.commands" in plugin["error"]
    assert plugin["provides"] == ["moon"]


def test_conflicts_are_reported_by_plugins_and_doctor(orven, site):
    site.install_editable("moon", "languages", LANGUAGE_FILES)
    site.install_editable("second", "languages", LANGUAGE_FILES)
    settings = 'name = "sun"\ngrammar = "lua"\nfiles = ["*.moon", "*.java"]'
    site.install_editable("sun", "languages", LANGUAGE_FILES | {"language.toml": settings})
    plugins = orven("plugins")["plugins"]
    assert {plugin["name"]: plugin["conflicts"] for plugin in plugins if plugin["conflicts"]} == {
        "second": ["the name moon is also claimed by moon (orven-plugin-moon), which is used"],
        "sun": ["the file type *.moon is also claimed by moon (orven-plugin-moon), which is used"],
        "languages": [
            "the file type *.java is also claimed by sun (orven-plugin-sun), which is used"
        ],
    }
    assert orven.run("plugins").out.count("conflict: ") == 3
    report = orven.run("doctor", "--json").out
    assert report.count('"plugin-conflict"') == 2
    assert "*.java is also claimed" in report


def test_inspect_prints_every_section(orven):
    source = 'import flask\n@app.get("/a")\ndef read():\n    return load(1)\n'
    orven.write("web.py", source)
    output = orven.run("plugins", "inspect", "web.py").out
    for expected_text in (
        "web.py: language python; frameworks: flask-fastapi",
        "name: (identifier) 'read'",
        "4: references: @call 'load'",
        "2-4: function read",
        "4: call load",
        "2: route 'GET /a' target='#read' owner='app'",
        "(call 'load'",
    ):
        assert expected_text in output
    assert "tree:" not in orven.run("plugins", "inspect", "web.py", "--section", "facts").out
    orven.write(".env", "PASSWORD=hunter2abc")
    assert "hunter2" not in str(orven.error("plugins", "inspect", ".env"))


def test_debug_prints_traceback_from_worker_and_from_earlier_failure(
    orven, site, monkeypatch, capfd
):
    site.install_plugin("crash", "frameworks", CRASHING_MODULE)
    for number in range(PARALLEL_FILE_COUNT):
        orven.write(f"many/{number}.py", "")
    monkeypatch.setenv("ORVEN_DEBUG", "1")
    orven("status")
    assert 'raise KeyError("in collect")' in capfd.readouterr().err
    assert 'raise KeyError("in collect")' in orven.run("plugins").err
    assert "Traceback" in orven.run("show", "missing").err
    monkeypatch.delenv("ORVEN_DEBUG")
    assert "Traceback" not in orven.run("plugins", "inspect", "a.py").err
