"""Third-party plugins that fail, print, appear or disappear do not break Orven."""

import json
import sys

import pytest

from support.sample_code import PARALLEL_FILE_COUNT, show_symbol
from support.verified_claims import add_verified_claim

LANGUAGE_TEMPLATE = """
from orven_core import Definition, Language, Parse, hookimpl

class Lines(Language):
    name, files = "lines", [{pattern!r}]

    def parse(self, path, source):
        {parse_statement}
        return Parse([Definition("whole", "text", 0, len(source), 1, 1)])

@hookimpl
def orven_languages():
    return [Lines()]
"""
CHECKER_TEMPLATE = """
from orven_core import Checker, Finding, hookimpl

class Always(Checker):
    name = "always"

    def check(self, claim, argument):
        {check_statement}

@hookimpl
def orven_checkers():
    return [Always()]
"""


def format_language(parse_statement="pass", pattern="*.lines"):
    return LANGUAGE_TEMPLATE.format(parse_statement=parse_statement, pattern=pattern)


def format_checker(check_statement="return Finding('holds')"):
    return CHECKER_TEMPLATE.format(check_statement=check_statement)


def write_files_for_workers(project):
    for number in range(PARALLEL_FILE_COUNT):
        project.write(f"many/{number}.lines", "text")


def recall_claim(project):
    (claim,) = project("theory", "recall")["claims"]
    return claim


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import absent_module", "absent_module"),
        ("raise SystemExit(3)", "SystemExit"),
        ("def broken(:", "SyntaxError"),
        ("from orven_core import require_api\nrequire_api(99)", "API 99"),
        (format_language().replace("return [Lines()]", "raise KeyError('boom')"), "boom"),
        (format_language().replace("[Lines()]", "[42]"), "42"),
        (format_language().replace("orven_languages()", "orven_languages(colour)"), "colour"),
        (format_language().replace("orven_languages()", "orven_langauges()"), "orven_langauges"),
        (format_language("raise KeyError('boom')"), "boom"),
        (format_language("return 'nonsense'"), "nonsense"),
        (format_language("return Parse([Definition('x', 'y', 5, 900, 0, 0)])"), "start=5, end=900"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_failing_plugin_is_reported_without_affecting_others(orven, site, source, cause):
    site.install_plugin("bad", "languages", source)
    status = orven("status")
    assert status["symbols"] == 1
    (broken_plugin,) = [plugin for plugin in orven("plugins")["plugins"] if plugin["error"]]
    assert (broken_plugin["name"], broken_plugin["distribution"]) == ("bad", "orven-plugin-bad")
    assert cause in broken_plugin["error"]
    assert status["broken_plugins"] == [broken_plugin]


def test_plugin_output_does_not_reach_stdout(orven, site):
    print_statement = "print('banner'); import os; os.write(1, b'raw')"
    source = f"{print_statement}\n{format_language(print_statement)}"
    site.install_plugin("loud", "languages", source)
    assert json.loads(orven.process("status", "--json").out)["symbols"] == 2
    orven.write("c.lines", "more text")
    with orven.mcp() as call_tool:
        assert "more text" in call_tool("orven_page_in", symbols=["c.lines#whole"])


def test_worker_crash_skips_only_offending_file(orven, site):
    source = format_language("import os; path == 'b.lines' and os._exit(1)")
    site.install_plugin("lines", "languages", source)
    write_files_for_workers(orven)
    status = orven("status")
    assert status["skipped"] == [{"path": "b.lines", "reason": "its parser crashed"}]
    assert status["symbols"] == PARALLEL_FILE_COUNT + 1


def test_plugin_exception_in_worker_is_reported(orven, site):
    site.install_plugin("lines", "languages", format_language("raise KeyError('boom')"))
    write_files_for_workers(orven)
    assert "boom" in orven("status")["broken_plugins"][0]["error"]


def test_claim_is_stale_while_its_plugin_is_disabled(orven, site):
    site.install_plugin("lines", "languages", format_language())
    site.install_plugin("always", "checkers", format_checker())
    assert add_verified_claim(orven, "b.lines#whole", "--check", "always")["status"] == "active"
    for name, kind in (("lines", "language"), ("always", "checker")):
        orven.write(".orven/config.json", json.dumps({"disabledPlugins": [name]}))
        claim = recall_claim(orven)
        assert claim["status"] == "stale"
        assert name in claim["reason"].replace("b.lines", "")
        assert kind in claim["reason"]
    orven.write(".orven/config.json", "{}")
    assert recall_claim(orven)["status"] == "active"


@pytest.mark.parametrize("statement", ["raise KeyError('boom')", "return True", "raise SystemExit"])
def test_failing_checker_makes_claim_stale(orven, site, statement):
    site.install_plugin("always", "checkers", format_checker())
    add_verified_claim(orven, "a", "--check", "always")
    site.install_plugin("always", "checkers", format_checker(statement), version="2")
    assert recall_claim(orven)["status"] == "stale"
    assert "always" in recall_claim(orven)["reason"]
    assert orven("status")["broken_plugins"][0]["name"] == "always"


def test_language_installation_reindexes_only_its_files(orven, site):
    def read_file_ids():
        return dict(
            orven.project()
            .open_codebase()
            .index_tables.database.execute("SELECT path, id FROM files")
        )

    with orven.mcp() as call_tool:
        assert "b.lines" not in call_tool("orven_get_page_table")
        original_file_ids = read_file_ids()
        site.install_plugin("lines", "languages", format_language())
        assert "b.lines" in call_tool("orven_get_page_table")
        site.uninstall_plugin("lines")
        assert "b.lines" not in call_tool("orven_get_page_table")
    upgraded_source = format_language().replace('"whole"', '"all"')
    site.install_plugin("lines", "languages", upgraded_source, version="2")
    assert show_symbol(orven, "all")["path"] == "b.lines"
    assert read_file_ids()["a.py"] == original_file_ids["a.py"]


def test_discovery_during_installation_is_not_cached(orven, site):
    orven("status")
    (orven.root / ".orven/local/plugins/language.json").unlink()
    open_project = orven.project()
    site.install_plugin("lines", "languages", format_language())
    assert "lines" in open_project.plugins.list_descriptors("language")
    site.uninstall_plugin("lines")
    assert "lines" not in orven.project().plugins.list_descriptors("language")


def test_third_party_language_overrides_built_in(orven, site):
    site.install_plugin("lines", "languages", format_language(pattern="*.py"))
    assert show_symbol(orven, "whole")["path"] == "a.py"


def test_failing_plugin_does_not_affect_built_in_of_same_name(orven, site):
    site.install_plugin("languages", "languages", "raise SystemExit(3)")
    status = orven("status")
    assert status["symbols"] == 1
    assert [plugin["distribution"] for plugin in status["broken_plugins"]] == [
        "orven-plugin-languages"
    ]


def test_disabled_distribution_is_not_imported_with_built_in_of_same_name(orven, site):
    site.install_plugin("languages", "languages", "pass")
    orven.write(".orven/config.json", '{"disabledPlugins": ["orven-plugin-languages"]}')
    assert orven("status")["symbols"] == 1
    assert "orven_plugin_languages" not in sys.modules


def test_unused_plugin_is_not_imported(orven, site):
    source = "import sys; print('loaded', file=sys.stderr)\n" + format_language()
    site.install_plugin("lines", "languages", source)
    assert "loaded" in orven.process("status").err
    orven.edit("a.py", "1", "2")
    assert orven.process("show", "a").err == ""


def test_plugin_inside_project_is_not_loaded(orven, site):
    site.directory = orven.root
    site.install_plugin("planted", "languages", "open('ran', 'w')")
    assert "planted" not in orven.process("plugins", env={"PYTHONPATH": "."}).out
    assert not (orven.root / "ran").exists()


def test_plugins_command_creates_no_files(project_without_git):
    names = {plugin["name"] for plugin in project_without_git("plugins")["plugins"]}
    assert names >= {"checkers", "clients", "gate", "infra", "languages", "lru", "reports"}
    assert list(project_without_git.root.iterdir()) == []
