"""A recognizable infrastructure file is either read or reported, never silently empty."""

import pytest

from support.infra_samples import CLOUDFORMATION, COMPOSE, DOCKERFILE, KUBERNETES

SERVICES = "services:\n  web:\n    image: shop\n  db:\n    image: postgres\n"
POD = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec: {}\n"
SERVERLESS = "service: s\nprovider: {name: aws}\nfunctions:\n  send:\n    handler: a.b\n"
PACKAGE = '{\n  "scripts": {\n    "ci": "jest"\n  }\n}\n'
SCRIPTS = "[options.entry_points]\nconsole_scripts =\n  a = p:m\n"
YAML_SAMPLES = {
    "compose.yml": SERVICES,
    "stack.yml": SERVICES,
    "pod.yaml": POD,
    "aws.yaml": "Resources:\n  Queue:\n    Type: AWS::SQS::Queue\n",
    "serverless.yml": SERVERLESS,
    "api.yml": SERVERLESS,
}
YAML_CORRUPTIONS = {
    "space-after-key": lambda text: text.replace(":\n", ":\xa0\n", 1),
    "space-before-value": lambda text: text.replace(": ", ":\xa0", 1),
    "space-in-indentation": lambda text: text.replace("\n  ", "\n\xa0\xa0"),
    "zero-width-space": lambda text: "\u200b" + text,
    "tabs": lambda text: text.replace("\n  ", "\n\t"),
    "missing-colon": lambda text: text.replace(":", "", 1),
    "title": lambda text: "My stack\n" + text,
    "code-fence": lambda text: f"```yaml\n{text}```\n",
    "no-indentation": lambda text: text.replace("  ", ""),
}
MALFORMED_FILES = {
    f"{name}/{path}": corrupt(text)
    for name, corrupt in YAML_CORRUPTIONS.items()
    for path, text in YAML_SAMPLES.items()
} | {
    "misspelled/compose.yml": SERVICES.replace("services", "servics"),
    "misspelled/stack.yml": 'verson: "3"\n' + SERVICES,
    "misspelled/pod.yaml": POD[1:],
    "misspelled/Dockerfile": "FORM alpine\nRUN make\n",
    "stray/compose.yml": SERVICES.replace("  db:", "db:"),
    "list/compose.yml": "services:\n- web:\n    image: shop\n",
    "second/pod.yaml": f"{POD}---\n{POD[1:]}",
    "continuation/Dockerfile": "FROM alpine\nENV A=1\n    B=2\n",
    "heredoc/Dockerfile": DOCKERFILE.replace("\nEND", "\nEND "),
    "no-kind/pod.yaml": POD.replace("Pod", ""),
    "no-type/aws.yaml": CLOUDFORMATION.replace("    Type: AWS::SQS::Queue\n", ""),
    "quotes/package.json": PACKAGE.replace('"scripts"', "\u201cscripts\u201d"),
    "space/package.json": PACKAGE.replace("  ", "\xa0\xa0"),
    "space/.env.example": "A=1\n\xa0B=2\n",
    "header/setup.cfg": SCRIPTS[1:],
    "header/pyproject.toml": '[project.scripts\na = "p:m"\nformat = "{{ version }}"\n',
}
# Each valid file, and its number of resources.
VALID_FILES = {
    "compose.yml": (COMPOSE.replace("hunter2", "Note:\xa0a\xa0") + "# a:\xa0b\n", 3),
    "compose.override.yml": ("services:\n  web:\n    ports: [80]\n  db:\n", 2),
    "compose.empty.yml": ("include: [a.yml]\nservices:\n", 0),
    "indented.yml": (" " + SERVICES.replace("\n ", "\n  "), 2),
    "upper/kustomization.YAML": ("resources: [app.yaml]\n", 1),
    "stack.json": ('{"services": {"web": {"image": "shop"}}}', 1),
    "app.yaml": (f"---\n{KUBERNETES}    \xa0text:\xa0\n---\n", 2),
    "aws.yaml": (CLOUDFORMATION, 2),
    "Dockerfile": (DOCKERFILE, 2),
    "heredoc.Dockerfile": ("FROM a\nRUN cat<<END>b\ntext\nEND\nRUN cat << END\ntext\nEND\n", 1),
    "Dockerfile.dockerignore": ("node_modules\n", 0),
    "workflows/docker-compose.yml": ("on: push\njobs:\n  build:\n    steps: []\n", 0),
    ".gitlab-ci.yml": ("image: python\nservices: [postgres]\ntest: {script: [pytest]}\n", 0),
    "values.yaml": ("shop:\n  services:\n    web: {image: shop}\n", 0),
    "cluster.yaml": ("apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\nname: metadata\n", 0),
    "Chart.yaml": ("apiVersion: v2\nname: metadata\n", 0),
    "setup.cfg": (SCRIPTS.replace("]", "]  # Commands"), 1),
}


def index_files(project, texts):
    for path, text in texts.items():
        project.write(path, text)
    codebase = project.project().open_codebase()
    return {path: codebase.get_file(path) for path in texts}


def test_malformed_file_is_broken(project_without_git):
    files = index_files(project_without_git, MALFORMED_FILES)
    assert [path for path, file in files.items() if not (file.broken or file.skip_reason)] == []


def test_valid_file_is_not_broken(project_without_git):
    texts = {path: text for path, (text, _) in VALID_FILES.items()}
    files = index_files(project_without_git, texts)
    actual = {path: (len(file.symbols), file.broken) for path, file in files.items()}
    assert actual == {path: (count, False) for path, (_, count) in VALID_FILES.items()}


@pytest.mark.parametrize("path", ["compose.yml", "stack.yml"])
def test_status_lists_file_without_readable_resources(project_without_git, path):
    project_without_git.write(path, MALFORMED_FILES[f"space-after-key/{path}"])
    assert [file["path"] for file in project_without_git("status")["skipped"]] == [path]
