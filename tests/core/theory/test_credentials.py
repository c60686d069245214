"""Detection of credentials in text that would be stored.

The tokens are generated at random, so that no secret scanner finds one in this file.
"""

import base64
import json
import random
import string
from contextlib import closing

import pytest

from orven_core import OrvenError, Workspace
from orven_core.theory.credentials import find_credential

RNG = random.Random(7)
HEX_DIGITS = "0123456789abcdef"
PEM_HEADER, PEM_FOOTER = (f"-----{keyword} RSA PRIVATE KEY-----" for keyword in ("BEGIN", "END"))


def make_text(length, alphabet=string.ascii_letters + string.digits):
    return "".join(RNG.choices(alphabet, k=length))


def make_uuid():
    return "-".join(make_text(length, HEX_DIGITS) for length in (8, 4, 4, 4, 12))


def encode_json(payload):
    return base64.urlsafe_b64encode(json.dumps(payload).encode()).decode().rstrip("=")


def make_jwt():
    header, payload = {"alg": "HS256", "typ": "JWT"}, {"sub": make_text(12)}
    return f"{encode_json(header)}.{encode_json(payload)}.{make_text(43)}"


TOKENS = {
    "aws": "AKIA" + make_text(16, string.ascii_uppercase + string.digits),
    "github-pat": "ghp_" + make_text(36),
    "github-fine": f"github_pat_{make_text(22)}_{make_text(59)}",
    "gitlab": "glpat-" + make_text(20),
    "slack": f"xoxb-{make_text(12, string.digits)}-{make_text(13, string.digits)}-{make_text(24)}",
    "stripe": "sk_live_" + make_text(24),
    "openai": f"sk-{make_text(20)}T3BlbkFJ{make_text(20)}",
    "anthropic": f"sk-ant-api03-{make_text(93)}AA",
    "gcp": "AIza" + make_text(35),
    "npm": "npm_" + make_text(36),
    "jwt": make_jwt(),
    "private-key": "\n".join([PEM_HEADER, make_text(64), make_text(64), PEM_FOOTER]),
    "private": f"{PEM_HEADER} {make_text(64)}",
    "uri": f"postgres://app:{make_text(14)}@db.internal/pay",
    "api-key": "api_key=" + make_text(32, HEX_DIGITS),
    "password": f'password: "{make_text(20)}"',
    "bearer": "Authorization: Bearer " + make_text(40),
    "github-token": "ghp_" + make_text(4) * 9,
    "openai-key": "sk-proj-" + make_text(48),
    "telegram": f"{make_text(10, string.digits)}:AA{make_text(33)}",
    "azure": f"AccountKey={make_text(86)}==",
    "basic": "Authorization: Basic " + base64.b64encode(f"app:{make_text(12)}".encode()).decode(),
}
NON_CREDENTIALS = [
    "The password is hashed with PBKDF2HMACSHA256 before it is stored.",
    "The secret is read from AWS_SECRET_ACCESS_KEY, never from a file.",
    "password = request.POST['password'] must stay out of the log.",
    "token: getOAuth2AccessTokenForUser is cached.",
    f"Fixed in {make_text(40, HEX_DIGITS)}, which rotates the API key.",
    f"The hash of the password is {make_text(64, HEX_DIGITS)}.",
    f"The sentry token code came with commit {make_text(64, HEX_DIGITS)}",
    f"Pinned to sha256:{make_text(64, HEX_DIGITS)} and sha512-{make_text(86)}==.",
    f"The order {make_uuid()} shows it.",
    "DATABASE_URL looks like postgres://user:password@host/db or redis://:${PASSWORD}@cache.",
    f"A key file starts with {PEM_HEADER} and is never read twice.",
    "Tokens start with ghp_, sk_live_ or AKIA; APPLICATION and ASIA_PACIFIC_REGION are not ones.",
    "The tests use postgres://postgres:postgres@localhost/test and amqp://guest:guest@localhost.",
    "token = base64UrlEncodeSHA256 is what the client sends.",
    f"Write it as ghp_{'x' * 36} in the manual.",
]


@pytest.mark.parametrize("kind", TOKENS)
def test_scanner_detects_credential_anywhere_in_sentence(kind):
    for sentence in ("{}", "It signs in with {}.", "One ({}), then two", "Use `{}` here"):
        assert kind in find_credential(sentence.format(TOKENS[kind]))


@pytest.mark.parametrize("text", NON_CREDENTIALS, ids=range(len(NON_CREDENTIALS)))
def test_scanner_accepts_text_without_credential(text):
    assert find_credential(text) is None


def test_write_commands_reject_credential_without_echoing_it(theory_project):
    token, claim_id = TOKENS["github-pat"], theory_project.propose_claim()
    proposal = {"kind": "intent", "statement": token, "subjects": ["pay.py"]}
    evidence = ("theory", "evidence", "--kind", "document")
    files = theory_project.list_store_files()
    for command in (
        theory_project.build_proposal("--local", statement=f"Deploy with {token}."),
        theory_project.build_proposal("--check", f"contains:{token}"),
        ("theory", "propose", "--from", theory_project.write_proposals([proposal])),
        ("theory", "attest", claim_id, "--note", token),
        (*evidence, "--source", "wiki", "--summary", token),
        (*evidence, "--source", token, "--summary", "A page."),
        (*evidence, "--source", "wiki", "--summary", "A page.", "--test", f"t[{token}]=pass"),
    ):
        error = theory_project.error(*command)
        assert error["code"] == "secret"
        assert "github-pat" in error["message"]
        assert token[4:] not in str(error)
    assert theory_project.list_store_files() == files


def test_plugin_record_rejects_credential(theory_project):
    with closing(Workspace.find(theory_project.root)) as workspace:
        with pytest.raises(OrvenError, match="github-pat") as raised:
            workspace.add_record("todo.item", {"steps": ({"use": TOKENS["github-pat"]},)})
        assert raised.value.code == "secret"
        assert workspace.records("todo.item") == []


def add_verbatim_record(project, data, **options):
    with closing(Workspace.find(project.root)) as workspace:
        return workspace.add_record("copy.file", data, verbatim=True, **options)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda token: {"files": {"a.ini": {"content": f"token = {token}\n"}}},
        lambda token: {"files": {token: "content"}},
        lambda token: {"binary": base64.b64encode(f"é {token}".encode("utf-16")).decode()},
    ],
    ids=["value", "key", "binary"],
)
def test_verbatim_record_rejects_credential_unless_local_or_committed(theory_project, wrap):
    token = TOKENS["github-pat"]
    theory_project.write("a.ini", f"token = {token}\n")
    theory_project.git("add", "a.ini")
    with pytest.raises(OrvenError, match="github") as raised:
        add_verbatim_record(theory_project, wrap(token))
    assert raised.value.code == "secret"
    assert token[4:] not in raised.value.message
    assert theory_project.list_store_files() == set()
    add_verbatim_record(theory_project, wrap(token), local=True)
    theory_project.commit()
    add_verbatim_record(theory_project, wrap(token))
    assert len(theory_project.list_store_files("records")) == 1


def test_committed_credential_exempts_no_other_credential(theory_project):
    committed_key, new_key = (f"{PEM_HEADER}\n{'MIIEvQ' * 11}\n{make_text(64)}\n" for _ in range(2))
    theory_project.write("key.pem", committed_key)
    theory_project.commit()
    add_verbatim_record(theory_project, {"content": committed_key})
    for data in (
        {"content": new_key},
        {"content": f"{committed_key}# {TOKENS['stripe']}"},
        {"password": "x7Kq2mZ9vB4nT1"},
    ):
        with pytest.raises(OrvenError, match="contains a credential"):
            add_verbatim_record(theory_project, data)


def test_computed_fields_reject_credential(theory_project, monkeypatch):
    token, claim_id = TOKENS["github-pat"], theory_project.propose_claim()
    files = theory_project.list_store_files()
    theory_project.write("keys.py", f"def {token}():\n    pass\n\ndef f():\n    {token}()\n")
    for command in (
        theory_project.build_proposal(subject=f"keys.py#{token}"),
        theory_project.build_proposal("--check", "dependencies", subject="keys.py#f"),
    ):
        error = theory_project.error(*command)
        assert error["code"] == "secret"
        assert token[4:] not in str(error)
    monkeypatch.setenv("ORVEN_AGENT_ID", f"human:{token}")
    assert theory_project.error("theory", "attest", claim_id)["code"] == "secret"
    assert theory_project.list_store_files() == files


def test_scanner_caches_compiled_rules_inside_project(
    theory_project, monkeypatch, tmp_path_factory
):
    user_cache_directory = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(user_cache_directory))
    monkeypatch.setattr("orven_core.theory.credentials._scanners", [])
    error = theory_project.error(*theory_project.build_proposal(statement=TOKENS["stripe"]))
    assert error["code"] == "secret"
    assert list((theory_project.root / ".orven/local/credential-rules").iterdir()) != []
    assert list(user_cache_directory.iterdir()) == []
