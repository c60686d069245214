"""The content of dotenv files and private keys is never served."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest

from orven_core.code.index import credential_files
from orven_core.code.index.credential_files import has_credential_name, has_plain_password
from support.sample_code import read_database_bytes, show_symbol

SECRET = "tapirseven"
PRIVATE_KEY = "-----BEGIN {0}-----\n{1}\n-----END {0}-----\n".format("RSA PRIVATE KEY", SECRET * 6)
CREDENTIAL_FILES = {
    **dict.fromkeys(
        [".env", ".env.local", "api/.env.production", "prod.env", ".envrc", ".env.sh", ".netrc"],
        f"export TOKEN={SECRET}\n",
    ),
    "deploy_key": PRIVATE_KEY,
    "tls/server.pem": PRIVATE_KEY,
    "account.json": json.dumps({"private_key": PRIVATE_KEY}),
    "secrets.yaml": f"description: {SECRET}\nwifi: {SECRET}\n",
    "settings.json": json.dumps({"database": {"password": f"{SECRET}42"}}),
    ".npmrc": f"//registry.example/:_authToken={SECRET}\n",
}


@pytest.mark.parametrize("has_git", [True, False])
def test_credential_file_is_not_served(orven, project_without_git, has_git):
    project = orven if has_git else project_without_git
    for path, text in CREDENTIAL_FILES.items():
        project.write(path, text)
    if has_git:
        project.commit()
    for path in CREDENTIAL_FILES:
        assert "credentials" in project.error("show", path)["message"]
    options = "--kind", "invariant", "--subject", ".env", "--statement", "Sets the token"
    assert "credentials" in project.error("theory", "propose", *options)["message"]
    assert project.error("show", ".env:1")
    assert project("search", SECRET) == {"results": [], "more": False, "incomplete": []}
    assert {"path": ".env", "reason": "it may contain credentials"} in project("status")["skipped"]
    assert SECRET.encode() not in read_database_bytes(project, "*")


def test_server_and_revision_do_not_serve_credential_file(orven):
    orven.write(".env", f"TOKEN={SECRET}\n")
    orven.commit()
    with orven.connect_mcp() as call_tool:
        assert "credentials" in call_tool("orven_page_in", symbols=[".env"], is_error=True)
    orven.write(".env", "")
    assert orven.project().open_codebase("HEAD").read_source(".env")[1] == b""


def test_samples_and_source_code_are_served(orven):
    files = {
        ".env.example": "TOKEN=\n",
        ".env.local.sample": "TOKEN=\n",
        "example.env": "TOKEN=\n",
        "env.py": "TOKEN = None\n",
        "test_tls.py": f'KEY = """{PRIVATE_KEY}"""\n',
        "ca.pem": PRIVATE_KEY.replace("RSA PRIVATE KEY", "CERTIFICATE"),
        ".npmrc": "//registry.example/:_authToken=${TOKEN}\n",
    }
    for path, text in files.items():
        orven.write(path, text)
        assert show_symbol(orven, path)["body"].strip() == text.strip()


def test_swap_refuses_credential_file(orven):
    orven.write(".env", "PASSWORD=tapir\n")
    orven.write("registry.txt", "//registry.example/:_authToken=tapir\n")
    for path in (".env", "registry.txt"):
        assert "credentials" in orven.error("swap", "add", str(orven.root / path))["message"]
    assert orven("swap", "list")["entries"] == []


def test_claim_that_predates_withholding_is_compared_without_disclosure(orven, monkeypatch):
    manifest = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  password: "
    files = {"secrets.yaml": "wifi: ", ".env": "TOKEN=", "secret.yaml": manifest}
    subjects = [
        ("secrets.yaml",),
        (".env", "--check", "contains:=tapir"),
        ("secret.yaml#Secret.s",),
    ]
    for path, text in files.items():
        orven.write(path, f"{text}{SECRET}\n")
    orven.commit()
    propose = partial(orven, "theory", "propose", "--kind", "invariant", "--verify", "--subject")
    with monkeypatch.context() as patch:  # As in a release that withheld no file.
        for name in ("has_credential_name", "has_plain_password"):
            patch.setattr(credential_files, name, lambda *arguments, **options: False)
        for subject in subjects:
            propose(*subject, "--statement", f"Configures {subject[0]}")
    shutil.rmtree(orven.root / ".orven/local")

    def list_claims():
        return orven("theory", "recall", "--status", "all")["claims"]

    assert [claim["status"] for claim in list_claims()] == ["active"] * 3
    assert "credentials" in propose(".env", "--statement", "New", status=2)["error"]["message"]
    for path in files:
        orven.edit(path, SECRET, "okapieight")
    assert [claim["status"] for claim in list_claims()] == ["stale"] * 3
    output = repr([list_claims(), orven("theory", "review"), orven("theory", "verify")])
    for claim in list_claims():
        orven.run("theory", "attest", claim["id"], "--note", "Rotated")
    assert sorted(claim["status"] for claim in list_claims()) == ["active", "active", "stale"]
    stored = b"".join(map(Path.read_bytes, orven.root.glob(".orven/theory/**/*.json")))
    stored += read_database_bytes(orven, "*") + output.encode()
    assert [text for text in (SECRET.encode(), b"okapieight") if text in stored] == []


def test_claim_on_directory_cannot_probe_credential_file(orven):
    orven.write("config/.env", f"TOKEN={SECRET}\n")
    options = "--kind", "invariant", "--subject", "config/", "--check", f"contains:{SECRET}"
    orven("theory", "propose", *options, "--statement", "Has a token", "--verify")
    (claim,) = orven("theory", "recall", "--status", "all")["claims"]
    assert claim["status"] != "active"


def test_credential_names():
    names = """
        .env .ENV .env~ .env-local app.env.bak app.env.staging .flaskenv .dev.vars .pgpass .pypirc
        .htpasswd .git-credentials .aws/credentials .kube/config .docker/config.json _netrc
        credentials.json .streamlit/secrets.toml id_rsa id_dsa id_ecdsa .ssh/id_ed25519 tls.key
        a.ppk a.p8 a.p12 a.pfx a.jks a.keystore prod.tfvars a.tfvars.json a.tfstate a.tfstate.backup
    """
    other_names = """
        .env.dist .env.template sample.env environment.py app.env.ts id_rsa.pub keys.py config
        docker/config.json credentials.py variables.tf .environment/main.py
    """
    assert [name for name in names.split() if not has_credential_name(name)] == []
    assert list(filter(has_credential_name, other_names.split())) == []


@pytest.mark.parametrize(
    ("path", "text", "has_symbols", "expected"),
    [
        ("config/secrets.prod.yml", "wifi: tapir", False, True),
        ("db-credentials.ini", "login = tapir", False, True),
        ("client_secret_1.json", "{}", False, True),
        ("passwords.txt", "tapir", False, True),
        ("docs/auth/passwords.txt", "How passwords are stored", False, False),
        ("secrets/database", "tapir", False, True),
        (".secrets", "tapir", False, True),
        ("application.properties", "spring.datasource.password=tapir42\r\n", False, True),
        ("app.toml", 'api_key = "tapir42"  # rotated', False, True),
        ("secret.yaml", "stringData:\n  password: tapir\n", True, True),
        ("secret.yaml", "stringData:\n  password: {{ .Values.password }}\n", True, False),
        ("compose.yaml", "POSTGRES_PASSWORD: tapir42", True, False),
        ("secrets.example.yaml", "password: tapir42", False, False),
        ("secrets.yaml.example", "password: tapir42", False, False),
        ("secrets.py", "PASSWORD = 'tapir42'", True, False),
        ("secretary.json", "{}", False, False),
        ("app.yaml", "password: ${PASSWORD2}\ntoken: 100000\nsecret: /run/key2", False, False),
        ("en.json", '{"password": "Password", "newPassword": "Use 12 letters"}', False, False),
    ],
)
def test_plain_password_is_recognized(path, text, has_symbols, expected):
    assert has_plain_password(path, text.encode(), has_symbols=has_symbols) == expected
