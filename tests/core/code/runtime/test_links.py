"""Graph edges from an infrastructure resource to other resources and to code."""


def find_callees(project, selector):
    """Return the selectors that `selector` links to, with `?` after one that is a name match."""
    edges = project("graph", "callees", selector)["edges"]
    return {edge["selector"] + ("?" if edge["basis"] == "by-name" else "") for edge in edges}


def test_impact_of_code_reaches_services_through_image(project_without_git):
    project_without_git.write("api/app/main.py", "def create(): ...\n")
    project_without_git.write(
        "api/Dockerfile",
        "FROM python AS base\nFROM base AS web\nCMD gunicorn -b host:80 'app.main:create()'\n",
    )
    project_without_git.write(
        "compose.yml",
        "services:\n  web:\n    build: {context: api, target: web}\n    volumes: [data:/d, .:/a]\n"
        "volumes: {data: {}}\n",
    )
    project_without_git.write(
        "compose.prod.yml", "services:\n  proxy:\n    depends_on: {web: {}}\n"
    )
    assert find_callees(project_without_git, "compose.yml#web") == {
        "api/Dockerfile#web",
        "compose.yml#volumes.data",
    }
    assert find_callees(project_without_git, "api/Dockerfile#web") == {
        "api/Dockerfile#base",
        "api/app/main.py#create",
    }
    edges = project_without_git("graph", "impact", "api/app/main.py#create")["edges"]
    impacted_selectors = {edge["selector"] for edge in edges}
    assert impacted_selectors == {"api/Dockerfile#web", "compose.yml#web", "compose.prod.yml#proxy"}


def test_kubernetes_reference_links_to_nearest_object(project_without_git):
    format_header = "apiVersion: v1\nkind: {}\nmetadata: {{name: {}}}\n".format
    project_without_git.write("src/shop/Dockerfile", "FROM x\n")
    project_without_git.write("prod/keys.yaml", format_header("Secret", "keys"))
    project_without_git.write("test/keys.yaml", format_header("Secret", "keys"))
    project_without_git.write(
        "prod/app.yaml",
        format_header("Deployment", "d")
        + "spec:\n  template:\n    metadata: {labels: {app: a, b: c}}\n"
        "    spec:\n      containers: [{image: 'example.org/shop:1'}]\n"
        "      volumes: [{secret: {secretName: keys}}]\n---\n"
        + format_header("Service", "s")
        + "spec: {selector: {app: a}}\n",
    )
    assert find_callees(project_without_git, "Deployment.d") == {
        "prod/keys.yaml#Secret.keys",
        "src/shop/Dockerfile?",
    }
    assert find_callees(project_without_git, "Service.s") == {"prod/app.yaml#Deployment.d"}


def test_terraform_reference_resolves_within_module(project_without_git):
    project_without_git.write("variables.tf", 'variable "name" {}\n')
    project_without_git.write("other/variables.tf", 'variable "name" {}\n')
    project_without_git.write("code/index.py", "def run(): ...\n")
    project_without_git.write("index.py", "def run(): ...\n")
    project_without_git.write(
        "main.tf",
        'data "archive_file" "zip" { source_dir = "${path.module}/code" }\n'
        'resource "aws_lambda_function" "f" {\n  function_name = "a-${var.name}"\n'
        '  filename = data.archive_file.zip.output_path\n  handler = "index.run"\n}\n'
        'module "other" { source = "./other" }\n',
    )
    assert find_callees(project_without_git, "aws_lambda_function.f") == {
        "variables.tf#var.name",
        "main.tf#data.archive_file.zip",
        "code/index.py#run",
    }
    assert find_callees(project_without_git, "module.other") == {"other/variables.tf"}


def test_cloudformation_reference_resolves_in_either_syntax(project_without_git):
    referenced_resources = "".join(f"  {name}: {{Type: A::B}}\n" for name in "ABCDE")
    project_without_git.write(
        "stack.yaml",
        f"Resources:\n{referenced_resources}  User:\n"
        "    Type: A::B\n    DependsOn: [A]\n    Properties:\n"
        "      X: [!GetAtt B.Arn, {'Fn::GetAtt': [C, Arn]}, !Sub '${D.Arn} ${!E}', E]\n",
    )
    assert find_callees(project_without_git, "User") == {f"stack.yaml#{name}" for name in "ABCD"}
