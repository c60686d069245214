"""The symbols of infrastructure files, and the files that have none."""

import json

import pytest

from support.infra_samples import (
    CLOUDFORMATION,
    COMPOSE,
    DOCKERFILE,
    INFRA_LANGUAGES,
    KUBERNETES,
    TERRAFORM,
)

# The text of each file, and the first and last line of each of its resources.
FILES = {
    "stack.yml": (COMPOSE, {"web": (5, 10), "db": (13, 14), "volumes.data": (16, 16)}),
    "app.yaml": (KUBERNETES, {"Secret.keys": (1, 5), "Hook.pay.in": (7, 14)}),
    "aws.template": (CLOUDFORMATION, {"Parameters.Stage": (2, 2), "Queue": (4, 7)}),
    "aws.json": (
        json.dumps({"About": "🙂", "Resources": {"Q": {"Type": "AWS::SQS::Queue"}}}, indent="\t"),
        {"Q": (4, 6)},
    ),
    "main.tf": (
        TERRAFORM,
        {
            "var.password": (1, 1),
            "local.names": (3, 3),
            "aws_sqs_queue.jobs": (5, 7),
            "data.aws_region.here": (8, 8),
            "module.net": (9, 9),
        },
    ),
    "Dockerfile.prod": (DOCKERFILE, {"build": (2, 8), "image": (10, 11)}),
    ".env.example": ('A=hunter2\n# B=1\nexport C="x\nhunter2=y"\n', {"A": (1, 1), "C": (3, 4)}),
    "package.json": (
        '{"name": "@a/b",\n"bin": "b.js",\n"scripts": {"ci": "KEY=hunter2 jest"}}',
        {"bin.b": (2, 2), "scripts.ci": (3, 3)},
    ),
    "pyproject.toml": ('[project.scripts]\n# a = "p:m"\na = "p:m"\n', {"scripts.a": (3, 3)}),
    "setup.cfg": ("[options.entry_points]\nconsole_scripts =\n  a = p:m\n", {"scripts.a": (3, 3)}),
}


each_line_ending = pytest.mark.parametrize("is_windows", [False, True], ids=["lf", "bom-crlf"])


def index_sample(project, path, is_windows):
    """Write the sample `path`, with a BOM and CRLF if `is_windows`, and return the codebase."""
    text, _ = FILES[path]
    project.write(path, "\ufeff" + text.replace("\n", "\r\n") if is_windows else text)
    return project.project().open_codebase()


@each_line_ending
@pytest.mark.parametrize("path", FILES)
def test_resources_have_exact_line_ranges(project_without_git, path, is_windows):
    _, expected_ranges = FILES[path]
    file = index_sample(project_without_git, path, is_windows).get_file(path)
    assert not file.broken
    ranges = {name: (symbol.line, symbol.end_line) for name, symbol in file.symbols.items()}
    assert ranges == expected_ranges
    assert {symbol.kind for symbol in file.symbols.values()} == {"resource"}


@each_line_ending
@pytest.mark.parametrize("path", FILES)
def test_resource_metadata_omits_setting_values(project_without_git, path, is_windows):
    codebase = index_sample(project_without_git, path, is_windows)
    signatures = [definition.signature for definition in codebase.get_file(path).definitions]
    metadata = repr(signatures) + repr(codebase.get_links(path))
    assert "hunter2" not in metadata
    assert "'word'" not in metadata  # `$word` is part of a password, not a variable.


@pytest.mark.parametrize("path", FILES)
def test_resources_are_independent_of_line_endings(project_without_git, path):
    def parse_sample(is_windows):
        codebase = index_sample(project_without_git, path, is_windows)
        file, source = codebase.read_source(path)
        facts = [fact._replace(at=0) for fact in codebase.get_links(path).facts]
        return facts, codebase.get_language(path).tokens(path, source, file.definitions)

    assert parse_sample(is_windows=False) == parse_sample(is_windows=True)


def test_map_lists_resource_whose_name_ends_in_dot(project_without_git):
    package = '{"bin": "nameless.js", "scripts": {"build...": "make"}}'
    project_without_git.write("package.json", package)
    output = project_without_git.run("map").out
    assert output.split() == ["package.json", "resource", "scripts.build..."]


def test_show_returns_resource_source(project_without_git):
    project_without_git.write("compose.yaml", COMPOSE)
    (symbol,) = project_without_git("show", "compose.yaml#db")["symbols"]
    assert symbol["body"] == "  db:\n    image: postgres"
    assert symbol["signature"] == "service db: postgres"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("templates/a.yaml", "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Values.name }}\n"),
        ("a.yaml", "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec: {{ spec }}\n"),
        ("compose.yml", "services:\n{% for it in all %}\n  a: {image: b}\n{% endfor %}\n"),
        ("Chart.yaml", "apiVersion: v2\nname: shop\n"),
        (".drone.yml", "services:\n  db: {image: postgres}\nsteps: []\n"),
        ("services.yaml", "services:\n  mailer: {class: Mailer}\n  x: [\n"),
        ("tsconfig.json", '{ // a comment\n "a": 1, }'),
        ("package-lock.json", '{"packages": {"": {"bin": {"a": "a.js"}}}}'),
        ("data.yml", "a: [\n"),
    ],
)
def test_unrecognized_file_is_indexed_as_empty(project_without_git, path, text):
    project_without_git.write(path, text)
    file = project_without_git.project().open_codebase().get_file(path)
    assert (file.symbols, file.broken, file.skip_reason) == ({}, False, None)


@pytest.mark.parametrize("path", [".env", ".env.local", "prod.env", "prod.tfvars"])
def test_real_secrets_file_is_not_indexed(project_without_git, path):
    project_without_git.write(path, "KEY=hunter2\n")
    assert path not in project_without_git.project().open_codebase().list_source_paths()


@pytest.mark.parametrize(
    ("language_name", "text", "intact_name", "broken_name"),
    [
        ("yaml", COMPOSE.replace('["80"]', '["80"'), "db", "web"),
        (
            "yaml",
            KUBERNETES.replace("  PASSWORD:", "  a: b: c\n  P:"),
            "Hook.pay.in",
            "Secret.keys",
        ),
        (
            "terraform",
            TERRAFORM.replace("name = ", "name = = "),
            "module.net",
            "aws_sqs_queue.jobs",
        ),
    ],
)
def test_syntax_error_breaks_only_enclosing_resource(language_name, text, intact_name, broken_name):
    parse = INFRA_LANGUAGES[language_name].parse("f", text.encode())
    is_broken = {definition.name: definition.broken for definition in parse.definitions}
    assert (parse.broken, is_broken[intact_name], is_broken[broken_name]) == (True, False, True)


@pytest.mark.parametrize(
    ("text", "expected_reason"),
    [
        ("services: " + "[\n" * 100_000, "200 levels deep"),
        (
            "services:\n  a0: &a0 [1]\n"
            + "".join(f"  a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40)),
            "aliases expand to over 2,000,000",
        ),
        (
            "services:\n  a0: &a0 [1]\n"
            + "".join(f"  a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(1500)),
            "200 levels deep",
        ),
    ],
    ids=["deep", "aliases", "deep aliases"],
)
def test_yaml_over_size_limit_is_skipped(project_without_git, text, expected_reason):
    project_without_git.write("compose.yml", text)
    assert (
        expected_reason
        in project_without_git.project().open_codebase().get_file("compose.yml").skip_reason
    )
