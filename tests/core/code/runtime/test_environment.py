"""`orven graph config`: each way to read or set an environment variable."""

import pytest


def list_variable_uses(project, field):
    """Return the selectors in `field` (`read_by` or `set_by`) of each variable that has any."""
    items = project("graph", "config")["items"]
    return {item["name"]: [use["selector"] for use in item[field]] for item in items if item[field]}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'import os\nos.environ["A"], os.environ.get("B"), request.environ["NO"]'),
        ("a.py", 'import os as o\no.getenv(key="A"), "B" in o.environ  # o.getenv("NO")'),
        ("a.py", 'from os import environ as e, getenv\nK = "B"\ne["A"], getenv(K), e[f"NO{x}"]'),
        ("a.py", 'import environ\nenv = environ.Env()\nenv("A"), env.int("B"), env.read_env("NO")'),
        ("a.py", 'from decouple import config\nconfig("A", cast=int), option(envvar="B")'),
        ("a.py", 'class S(BaseSettings):\n  a: int\n  x: int = Field(alias="B")\n  _no: int'),
        ("a.js", 'process.env.A, process.env["B"]; // process.env.NO\nprocess.env.SET = 1'),
        ("a.js", "const { A, B: b = 1, ...rest } = process.env; other.env.NO"),
        ("a.mjs", 'import { env } from "node:process"; env.A; const e = process.env; e?.B'),
        ("a.py", 'def flag(name):\n  return os.getenv(name) == "1"\nflag("A"), flag("B"), f("NO")'),
        ("a.ts", 'const need = (key: string) => process.env[key]; need("A"); need("B")'),
        ("a.ts", "z.object({ A: z.string(), B: z.string(), no: z.any() }).parse(process.env)"),
        ("a.ts", 'import.meta.env.A; Deno.env.get("B")!'),
        ("a.ts", 'import {} from "@nestjs/config"; config.get<string>("A"); process.env.B!'),
        ("compose.yml", "services:\n  a:\n    image: ${A:-x}$$NO\n    environment: [B, SET=1]"),
        ("serverless.yml", "provider:\n  stage: ${env:A}\n  region: ${opt:r, env:B}"),
    ],
)
def test_config_finds_variable_reads(project_without_git, path, text):
    project_without_git.write(path, text + "\n")
    assert set(list_variable_uses(project_without_git, "read_by")) == {"A", "B"}


def test_config_finds_resources_that_set_variables(project_without_git):
    project_without_git.write(
        "Dockerfile", "FROM x\nARG BUILD_ONLY\nENV A=1 B='2 NO=3'\nENV C some NO=value\n"
    )
    project_without_git.write(".env.example", "D=\n")
    project_without_git.write(".env", "NO=1\n")
    project_without_git.write(
        "main.tf",
        'locals { shared = { E = 1 } }\nresource "aws_lambda_function" "f" {\n'
        " environment { variables = merge(local.shared, { F = 1 }) }\n}\n"
        'module "m" {\n environment = { name = "no" }\n env {\n name = "G"\n value = 1\n }\n}\n',
    )
    project_without_git.write(
        "k8s/map.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: m}\ndata: {H: a}\n"
    )
    project_without_git.write(
        "k8s/pod.yaml",
        "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n"
        "  - env: [{name: I, value: a}]\n    envFrom: [{prefix: X_, configMapRef: {name: m}}]\n",
    )
    assert list_variable_uses(project_without_git, "set_by") == {
        **{name: ["Dockerfile#image"] for name in "ABC"},
        "D": [".env.example#D"],
        **{name: ["main.tf#aws_lambda_function.f"] for name in "EF"},
        "G": ["main.tf#module.m"],
        "X_H": ["k8s/map.yaml#ConfigMap.m", "k8s/pod.yaml#Pod.p"],
        "I": ["k8s/pod.yaml#Pod.p"],
    }


def test_config_marks_variable_without_setter_as_unset(project_without_git):
    project_without_git.write(
        "a.py", 'import os\ndef f():\n    return os.getenv("URL"), os.getenv("KEY")\n'
    )
    project_without_git.write("compose.yml", "services:\n  web:\n    environment: {URL: hunter2}\n")
    assert project_without_git.run("graph", "config").out.splitlines() == [
        "KEY  read by a.py#f; set nowhere",
        "URL  read by a.py#f; set by compose.yml#web",
    ]
    items = project_without_git("graph", "config")["items"]
    assert [(item["name"], item["unset"]) for item in items] == [("KEY", True), ("URL", False)]
