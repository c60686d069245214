"""Infrastructure files and package manifests, as languages whose symbols are resources."""

from orven_core import Language, hookimpl
from orven_infra.manifest import Manifest

ENV_SAMPLE_GLOBS = [
    template.format(marker)
    for marker in ("example", "sample", "template", "dist")
    for template in (".env.{}", "env.{}", "*.env.{}", ".env.*.{}", "{}.env")
]
DOCKERFILE_GLOBS = [
    template.format(stem)
    for stem in ("Dockerfile", "Containerfile")
    for template in ("{}", "{}.*", "{}-*", "*.{}")
]
YAML_GLOBS = ["*.yaml", "*.yml", "*.json", "*.template"]


@hookimpl
def orven_languages() -> list[Language]:
    return [
        Manifest("dockerfile", [*DOCKERFILE_GLOBS, "*.dockerfile"], "dockerfile:read_stages"),
        Manifest("terraform", ["*.tf", "*.tofu"], "terraform:read_blocks"),
        Manifest("yaml", YAML_GLOBS, "dialects:read_yaml", sparse=True),
        Manifest("pyproject", ["pyproject.toml"], "packaging:read_pyproject", sparse=True),
        Manifest("setup-cfg", ["setup.cfg"], "packaging:read_setup_cfg", sparse=True),
        Manifest("env-sample", ENV_SAMPLE_GLOBS, "dotenv:read_assignments"),
    ]
