"""Frameworks add to a language's parse side by side, and only where they apply."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from orven_core import TreeSitterLanguage
from orven_core.plugins.catalog import DescriptorInfo
from orven_core.plugins.markers import FrameworkSelector
from support.paths import CHECKOUT_ROOT
from support.verified_claims import add_verified_claim

QUERY_MODULE = """
from pathlib import Path
from orven_core import TreeSitterFramework, hookimpl

@hookimpl
def orven_frameworks():
    return [TreeSitterFramework(Path(__file__).parent)]
"""
PYTHON_MODULE = """
from orven_core import Framework, hookimpl

class Jobs(Framework):
    name, languages, markers = "jobs", ["java"], ["@Job"]

    def collect_facts(self, collector):
        collector.add_entry_point("handler", collector.definitions[-1])
        {statement}

@hookimpl
def orven_frameworks():
    return [Jobs()]
"""
SPRING_SETTINGS = "name = 'spring'\nlanguages = ['java']\nmarkers = ['springframework']\n"
SPRING_QUERY = """
((annotation name: (_) @method arguments: (_ . (_) @path)) @route
  (#not-any-of? @method "RequestMapping" "Get" "Controller" "Scheduled" "Recover"))
((class_declaration (modifiers (annotation name: (_) @_name arguments: (_ [
    (string_literal) @path (element_value_array_initializer (_) @path)])))) @route.group
  (#eq? @_name "RequestMapping"))
"""
USERS = """import org.springframework.web.*;
@RequestMapping({"/users", "/people"})
class Users {
    static final String BY_ID = "/{id}";
    @GetMapping(BY_ID) String read() { return ""; }
    @Job void purge() {}
}
"""
USER_ROUTES = ["GET /people/{id}", "GET /users/{id}"]
RAILS_QUERY = """
((call method: (_) @method arguments: (argument_list . (string) @path (pair value: (_) @target)))
  @route (#any-of? @method "get" "post"))
((call method: (_) @_name arguments: (argument_list . (_) @path) block: (_) @route.group)
  (#eq? @_name "namespace"))
((call method: (_) @_name arguments: (argument_list (simple_symbol) @call))
  (#eq? @_name "before_action") (#set! receiver "self"))
"""
RAILS_ROUTES = """namespace :admin do
  namespace "v1" do
    post "orders", to: "*#Orders.create"
  end
  get "orders", to: "*#Orders.create"
end
get "/", to: "*#Orders.create"
"""
GIN_QUERY = """
((short_var_declaration left: (_ (_) @target) right: (_ (call_expression
  function: (selector_expression operand: (_) @owner field: (_) @_name)
  arguments: (_ . (_) @fact.mount)))) (#eq? @_name "Group"))
((call_expression function: (selector_expression operand: (_) @owner field: (_) @method)
  arguments: (_ . (_) @path (_) @target .)) @route (#eq? @method "GET"))
"""
GIN_SOURCE = """package api
func list() {}
func routes(r *gin.Engine) {
    v1 := r.Group("/v1")
    orders := v1.Group(`/orders`)
    orders.GET("/all", list)
}
"""


def install_queries(site, name, settings, query):
    files = {"__init__.py": QUERY_MODULE, "framework.toml": settings, "framework.scm": query}
    return site.install_editable(name, "frameworks", files)


def list_entrypoints(project):
    return sorted(item["name"] for item in project("graph", "entrypoints")["items"])


@pytest.fixture
def parsed_sources(monkeypatch):
    """The source of each syntax tree that this process builds."""
    sources, build_tree = [], TreeSitterLanguage.tree

    def record_source(language, source, *arguments):
        sources.append(source.decode())
        return build_tree(language, source, *arguments)

    monkeypatch.setattr(TreeSitterLanguage, "tree", record_source)
    return sources


def test_framework_change_parses_only_files_that_it_applies_to(orven, site, parsed_sources):
    def assert_entrypoints(expected_names, expected_sources):
        parsed_sources.clear()
        assert list_entrypoints(orven) == expected_names
        assert parsed_sources == expected_sources
        assert [claim["status"] for claim in orven("theory", "recall")["claims"]] == ["active"]

    orven.write("Users.java", USERS)
    orven.write("Plain.java", "class Plain {}")
    add_verified_claim(orven, "Users.read")
    assert list_entrypoints(orven) == []
    package = install_queries(site, "spring", SPRING_SETTINGS, SPRING_QUERY)
    assert_entrypoints(USER_ROUTES, [USERS])
    assert_entrypoints(USER_ROUTES, [])
    site.install_plugin("jobs", "frameworks", PYTHON_MODULE.format(statement=""))
    assert_entrypoints([*USER_ROUTES, "Users.purge"], [USERS])
    (package / "framework.scm").write_text(SPRING_QUERY.replace("@route.group", ""))
    assert_entrypoints(["GET /{id}", "Users.purge"], [USERS])
    site.uninstall_plugin("spring")
    assert_entrypoints(["Users.purge"], [USERS])


def test_framework_is_imported_only_for_file_with_its_marker(orven, site):
    site.install_plugin("jobs", "frameworks", PYTHON_MODULE.format(statement=""))
    orven("status")
    del sys.modules["orven_plugin_jobs"]
    orven.write("Plain.java", "class Plain {}")
    orven.write("other.py", "# @Job")
    assert list_entrypoints(orven) == []
    assert "orven_plugin_jobs" not in sys.modules
    orven.write("Users.java", USERS)
    assert list_entrypoints(orven) == ["Users.purge"]


@pytest.mark.parametrize(
    ("statement", "expected_error"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("collector.add_fact('rout', '', collector.root)", "did you mean route?"),
        ("collector.add_reference('call', None, collector.root)", "invalid Reference"),
    ],
)
def test_failing_framework_loses_only_its_own_facts(orven, site, statement, expected_error):
    orven.write("Users.java", USERS)
    install_queries(site, "spring", SPRING_SETTINGS, SPRING_QUERY)
    site.install_plugin("jobs", "frameworks", PYTHON_MODULE.format(statement=statement))
    result = orven("graph", "entrypoints")
    assert sorted(item["name"] for item in result["items"]) == USER_ROUTES
    assert [file["path"] for file in result["incomplete"]] == ["Users.java"]
    (plugin,) = orven("status")["broken_plugins"]
    assert plugin["name"] == "jobs"
    assert expected_error in plugin["error"]


@pytest.mark.parametrize(
    "marker",
    [
        r"abcd?",
        r"abc|xyz",
        r"ab\.c*",
        r"abc(d|e)|\(x",
        r"abc[|(]|y",
        r"(?i)ABC",
        r"^xyz",
        r"ab\wd",
        "bcd",
    ],
)
def test_prefilter_selects_same_files_as_marker(marker):
    info = DescriptorInfo("", "", False, "", [], False, [], [])
    frameworks = {"other": info._replace(markers=["abcd"]), "one": info._replace(markers=[marker])}
    for source in ("abc", "abcd", "ab.", "y", "(x", "a\nxyz", "abc xyz", "ab", ""):
        names = FrameworkSelector(frameworks).select_names("a", source.encode())
        assert ("one" in names) == bool(re.search(marker, source, re.MULTILINE)), source


def test_framework_extends_delegating_language_and_one_without_tree(orven, site):
    query = """((call_expression function: (_) @_name arguments: (_ (_) @path)) @route
      (#eq? @_name "page"))"""
    install_queries(site, "pages", "name = 'pages'\nlanguages = ['vue']", query)
    orven.write("a.vue", '<p>page("/no")</p>\n<script lang="ts">page("/home" + "/a")</script>')
    source = PYTHON_MODULE.format(statement="").replace('"java"', '"markdown"')
    site.install_plugin("jobs", "frameworks", source)
    orven.write("a.md", "# Nightly\n@Job")
    assert list_entrypoints(orven) == ["ANY /home/a", "Nightly"]


def test_framework_that_does_not_load_makes_entrypoints_incomplete(orven, site):
    def get_claim():
        (claim,) = orven("theory", "recall")["claims"]
        return claim

    checker = CHECKOUT_ROOT / "examples/orven-plugin-route-decorator/orven_plugin_route_decorator"
    site.install_plugin("routes", "checkers", (checker / "__init__.py").read_text())
    orven.write("Users.java", USERS)
    orven.write("web.py", 'import flask\n@app.get("/users")\n@login\ndef read(): ...\n')
    proposal = "--kind", "invariant", "--subject", "web.py", "--statement", "Users log in."
    orven("theory", "propose", *proposal, "--check", "route-decorator:/users=login", "--verify")
    assert get_claim()["status"] == "active"
    install_queries(site, "spring", SPRING_SETTINGS, SPRING_QUERY + "(block) @rout")
    expected_error = "the plugin spring is broken"
    assert expected_error in get_claim()["reason"]
    assert expected_error in orven("graph", "entrypoints")["incomplete"][0]["reason"]
    assert expected_error in orven("plugins", "inspect", "Users.java")["errors"][0]
    site.uninstall_plugin("spring")
    assert get_claim()["status"] == "active"


def test_documented_query_joins_class_and_method_groups(orven, site):
    page = (CHECKOUT_ROOT / "docs/frameworks.md").read_text("utf-8")
    query = re.search(r"(?s)JAX-RS:\s+```scheme\n(.*?)```", page)[1]
    install_queries(site, "jaxrs", "name = 'jaxrs'\nlanguages = ['java']", query)
    methods = '@GET void list() {} @Path(value = "{id}") @POST void update() {}'
    orven.write("Orders.java", '@Path("/orders") class Orders {' + methods + "}")
    assert list_entrypoints(orven) == ["GET /orders", "POST /orders/{id}"]


def test_built_in_framework_finds_cloud_triggers(orven):
    decorators = {
        "a": "functions_framework.http",
        "b": "db_fn.on_write()",
        "c": "app.timer_trigger()",
    }
    for name, decorator in decorators.items():
        orven.write(f"{name}.py", f"@{decorator}\ndef {name}(event): pass\n")
    assert list_entrypoints(orven) == list(decorators)


def test_queries_join_nested_groups_and_mounted_routers(orven, site):
    settings = "name = 'rails'\nlanguages = ['ruby']\nfiles = ['config/routes.rb', 'app/*.rb']"
    install_queries(site, "rails", settings, RAILS_QUERY)
    install_queries(site, "gin", "name = 'gin'\nlanguages = ['go']", GIN_QUERY)
    orven.write("config/routes.rb", RAILS_ROUTES)
    orven.write("myconfig/routes.rb", 'get "/ignored", to: "x"')
    orven.write("app/web/orders.rb", "class Orders\n before_action :create\n def create; end\nend")
    orven.write("api.go", GIN_SOURCE)
    create = "app/web/orders.rb#Orders.create"
    assert {item["name"]: item["selector"] for item in orven("graph", "entrypoints")["items"]} == {
        "POST /admin/v1/orders": create,
        "GET /admin/orders": create,
        "GET /": create,
        "GET /v1/orders/all": "api.go#list",
    }
    callers = orven("graph", "callers", create)["edges"]
    assert [edge["selector"] for edge in callers] == ["app/web/orders.rb#Orders"]


def test_tutorial_builds_package_that_works_beside_another(orven, site, monkeypatch):
    monkeypatch.chdir(orven.root.parent)
    page = (CHECKOUT_ROOT / "docs/tutorial-framework.md").read_text("utf-8")
    (_, commands), *blocks = re.findall(r"(?s)```(\w+)\n(.*?)```", page)
    orven(*shlex.split(commands.splitlines()[0])[1:])
    source_directory = Path("orven-plugin-micronaut/orven_plugin_micronaut")
    files = {file.name: file.read_text() for file in source_directory.iterdir()}
    assert [text for _, text in blocks[:2]] == [files["framework.toml"], files["framework.scm"]]
    for language, text in blocks[2:]:
        if language == "java":
            orven.write("Orders.java", text)
        elif language == "scheme":
            files["framework.scm"] += text
        elif language == "python":
            files["__init__.py"] = text
        elif language == "console":
            site.install_editable("micronaut", "frameworks", files)
            command, _, expected_output = text.partition("\n")
            pattern = ".*".join(map(re.escape, expected_output.strip().split("…")))
            output = orven.run(*shlex.split(command)[2:]).out
            assert re.fullmatch(pattern, output.strip(), re.DOTALL), output

    site.uninstall_plugin("micronaut")
    for name, text in files.items():
        (source_directory / name).write_text(text)
    orven("plugins", "new", "spring", "--kind", "framework")
    Path("orven-plugin-spring/orven_plugin_spring/framework.toml").write_text(SPRING_SETTINGS)
    Path("orven-plugin-spring/orven_plugin_spring/framework.scm").write_text(SPRING_QUERY)
    options = "--no-index", "--no-build-isolation", "--target", site.directory
    packages = "./orven-plugin-micronaut", "./orven-plugin-spring"
    subprocess.run([sys.executable, "-m", "pip", "install", *options, *packages], check=True)
    orven.write("Orders.java", orven.read("Orders.java") + USERS.replace("import", "//"))
    expected_names = [*USER_ROUTES, "GET /orders/{id}", "POST /orders", "expire"]
    assert list_entrypoints(orven) == sorted(expected_names)
