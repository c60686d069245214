"""Values in infrastructure files and shell scripts appear in no index or listing."""

import re

import pytest

from orven_testing import Scratch

# Each secret value begins with `zq`, except for the number 424242.
FILES = {
    "compose.yml": """\
x-shared: &shared {TOKEN: zqanchor}
services:
  web:
    image: nginx
    # OLD: zqcomment
    build: {context: ., args: [KEY=zqarg]}
    command: serve --port 80 --password zqflag --url=zqoption https://me:zqurl@db
    entrypoint: [env, "A=x zqitem", gunicorn]
    environment:
      <<: *shared
      DATABASE_URL: postgres://me:zqmap@db
      image: zqlower
      LATE: ${LATE:-zqdefault}
  job:
    image: redis
    healthcheck: {test: [CMD, mysql, -pzqjoined, -P, zqshort]}
    environment: [LISTED=zqlist]
  login:
    image: consul
    entrypoint: consul login
    command: zqoperand
  seed:
    image: mongo
    command: [sh, -c, "htpasswd -b users admin zqnested && mongoimport zqsecond"]
""",
    "template.yaml": """\
Parameters:
  Key: {Type: String, Default: zqparameter, Description: Signs invoices}
Resources:
  Pay:
    Type: AWS::Serverless::Function
    Properties:
      Runtime: nodejs
      Environment:
        Variables: {URL: !Sub "x:zqsub@${Db.Address}", Description: zqlower}
  Db: {Type: "AWS::RDS::DBInstance", Properties: {MasterUserPassword: zqproperty}}
""",
    "app.yaml": """\
apiVersion: v1
kind: Pod
metadata: {name: p, annotations: {applied: '{"value": "zqannotation"}'}}
spec:
  containers:
  - {image: redis, args: [zqfirst, zqbase==]}
  - {image: nginx, args: [--token, zqargs], env: [{name: TENANT, value: zqenv}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: m}
data: {path: zqdata}
---
apiVersion: v1
kind: Secret
metadata: {name: s}
stringData: {VAULT: zqsecret, command: zqcommand}
""",
    "kustomization.yaml": "configMapGenerator: [{name: m, literals: [A=zqliteral]}]\n",
    "serverless.yml": """\
service: s
custom: {key: zqcustom}
provider: {name: aws, environment: {A: zqprovider}}
functions:
  send: {handler: a.b, environment: {B: zqfunction}}
""",
    "package.json": """{"scripts": {"start": "A=zqnpm B='x zqquoted' webpack zqbare"}}""",
    "Dockerfile": """\
ARG EARLY=zqpreamble
FROM debian
# ENV OLD=zqcomment
ARG MIRROR=zqbuild
ENV A=zqdocker B="x zqspaced"
ENV C zqold form
ONBUILD ENV D zqonbuild
RUN export E=zqexport && apt-get install libpq
RUN echo "root:zqpiped" | chpasswd; sudo login <<< zqstring > /dev/null 2>&1
RUN pip install --password zqoption flask==3 git+https://me:zqurl@host/a && ./seed.sh zqscript
RUN A=$(decode zqsubstitution) make; apk add git;login zqafter
RUN login 'a;zqsemicolon b' c&zqampersand
ADD https://me:zqadd@host/a /a
ENTRYPOINT ["login"]
CMD ["zqargument"]
COPY <<END /app/settings
f: zqheredoc
END
""",
    "old.Dockerfile": "# FROM debian\nENV A=zqstageless\n",
    "main.tf": """\
variable "key" {
  description = "Encrypts backups"
  default     = "zqvariable"
  type        = object({ a = optional(string, "zqoptional") })
}
locals {
  shared = { A = "zqlocal", "B" = 424242 }
  name   = "zqname"
}
resource "aws_lambda_function" "f" {
  runtime = "python"
  # old = "zqcomment"
  environment { variables = { C = "zqtemplate-${var.key}", type = "zqlower" } }
  user_data = <<END
    zqheredoc
  END
}
""",
    "off.tf": '# variable "key" { default = "zqdisabled" }\n',
    ".env.example": '# OLD=zqcomment\nA=zqsample\nB="x\nzqline=1"\nC=`x\nzqtick=1`\n'
    "D=-----BEGIN KEY-----\nzqpem==\n-----END KEY-----\nLAST=1\n",
    "deploy.sh": """\
# OLD_PASSWORD=zqcomment
export PEPPER=zqexport REGION="x zqspaced"
readonly HOSTS=(zqarray "zqitem")
: "${PIN:=zqdefault}"
publish() {
  local code='zqlocal' built="$(compile release)-zqsuffix"
  PGPASS=zqprefix psql --password zqflag postgres://me:zqurl@db
  mysql -pzqjoined; consul login zqoperand
  curl -H "Authorization: Basic zqheader" -u me:zquser
  echo "root:zqpiped" | chpasswd
  cd /etc && echo zqfile > pin
  { echo zqgroup; } > pin; (echo zqsubshell) 2>&1 | unlock; printf -v code zqvariable
  export "CODE=x zqwhole"
  unlock <<< zqstring
  cat > settings <<END
pin $PIN zqheredoc
END
  echo "Uploading artifacts" >&2
}
""",
    "plain.sh": "export PIN=zqonly\nrsync build host\nunlock --password zqtoplevel\n",
    "off.env.example": "# A=zqdisabled\n",
}
SECRET_VALUES = sorted({"424242", *re.findall(r"zq[a-z]+", "".join(FILES.values()))})


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Scratch(tmp_path_factory.mktemp("settings"))
    for path, text in FILES.items():
        project.write(path, text)
    return project


def test_index_contains_no_secret_value(project):
    project("map")
    index_bytes = b"".join(file.read_bytes() for file in project.root.glob(".orven/local/*.db*"))
    assert b"libpq" in index_bytes
    assert [value for value in SECRET_VALUES if value.encode() in index_bytes] == []


def test_search_finds_no_secret_value(project):
    assert [value for value in SECRET_VALUES if project("search", value)["results"]] == []


def test_listings_contain_no_secret_value(project):
    files = project("map", "--budget", 0)["files"]
    selectors = [symbol["selector"] for file in files for symbol in file["symbols"]]
    assert "compose.yml#web" in selectors
    commands = [("map", "--budget", 0), ("status",), ("search", "key", "--limit", 99)]
    commands += [("graph", query) for query in ("config", "entrypoints", "architecture")]
    for selector in selectors:
        commands += [("graph", "impact", selector), ("theory", "explain", selector)]
    assert [command for command in commands if "zq" in repr(project(*command))] == []


@pytest.mark.parametrize(
    ("query", "selector"),
    [
        ("gunicorn", "compose.yml#web"),
        ("LISTED", "compose.yml#job"),
        ("signs invoices", "template.yaml#Parameters.Key"),
        ("master user password", "template.yaml#Db"),
        ("nodejs", "template.yaml#Pay"),
        ("TENANT", "app.yaml#Pod.p"),
        ("VAULT", "app.yaml#Secret.s"),
        ("webpack", "package.json#scripts.start"),
        ("libpq", "Dockerfile#image"),
        ("MIRROR", "Dockerfile#image"),
        ("encrypts backups", "main.tf#var.key"),
        ("python", "main.tf#aws_lambda_function.f"),
        ("mongoimport", "compose.yml#seed"),
        ("chpasswd flask", "Dockerfile#image"),
        ("PEPPER", "deploy.sh#PEPPER"),
        ("uploading artifacts", "deploy.sh#publish"),
        ("compile release", "deploy.sh#publish"),
        ("rsync", "plain.sh"),
        ("LAST", ".env.example#LAST"),
    ],
)
def test_search_finds_resource_by_descriptive_keyword(project, query, selector):
    assert project("search", query)["results"][0]["selector"] == selector
