"""The status of a claim whose subject was renamed, swapped or replaced by a copy."""

import pytest

from support.claim_edits import apply_edits
from support.sample_code import show_symbol
from support.verified_claims import add_verified_claim

IS_ADMIN = 'def is_admin(user):\n    return user.role == "admin" and not user.locked\n'
SEND = "def send(message):\n    mailer.deliver(message.recipient, message.text, retries=3)\n"
MANUAL_RUN = ("--kind", "ci-run", "--source", "ci", "--summary", "A run.")
BODY = "compute_total(account, region, rate)"
PYTHON_METHOD = f"    def run(self):\n        return {BODY}\n"
BLOCK = f"{{ return {BODY}; }}"

# The subject, the text of its file, the old and new text of a rename, and the expected status.
RENAMES = [
    ("a.py#run", f"def run():\n    return {BODY}\n", "run", "start", "active"),
    ("b.py#B.run", f"class B(object):\n{PYTHON_METHOD}", "run", "start", "active"),
    ("c.py#C.run", f"class C:\n{PYTHON_METHOD}", "run", "__call__", "stale"),
    ("d.py#D.run", f"class D(Thread):\n{PYTHON_METHOD}", "run", "start", "stale"),
    ("e.py#E.run", f"class P:\n    pass\nclass E(P):\n{PYTHON_METHOD}", "run", "go", "active"),
    (
        "f.py#F.run",
        f"class Q:\n    def go(self): ...\nclass F(Q):\n{PYTHON_METHOD}",
        "run",
        "go",
        "stale",
    ),
    (
        "g.py#G.run",
        f"class G:\n{PYTHON_METHOD}class R(G):\n    def  run(self): ...\n",
        "def run",
        "def start",
        "stale",
    ),
    ("h.py#db", f"@pytest.fixture\ndef db():\n    return {BODY}\n", "db", "store", "stale"),
    (
        "i.py#cmd_add",
        f'def cmd_add():\n    return {BODY}\ndef main(name):\n    globals()[f"cmd_{{name}}"]()\n',
        "cmd_add",
        "cmd_put",
        "stale",
    ),
    (
        "j.py#J.run",
        f"class J:\n{PYTHON_METHOD}    def call(self, name):\n        getattr(self, name)()\n",
        "run",
        "start",
        "stale",
    ),
    (
        "k.py#run",
        f'KEYS = ["run", "ru" + x]\ndef run():\n    return {BODY}\n',
        "run(",
        "go(",
        "active",
    ),
    ("jobs.py#work", f"def work():\n    return {BODY}\n", "work", "start", "stale"),
    ("a.ts#run", f"export function run() {BLOCK}\n", "run", "start", "active"),
    ("b.ts#GET", f"export function GET() {BLOCK}\n", "GET", "DELETE", "stale"),
    ("a.js#A.toJSON", f"class A {{ toJSON() {BLOCK} }}\n", "toJSON", "toJson", "stale"),
    ("a.go#run", f"package a\nfunc run() int {BLOCK}\n", "run", "start", "active"),
    ("b.go#Run", f"package a\nfunc Run() int {BLOCK}\n", "Run", "Start", "stale"),
    ("A.java#A.f", f"class A extends X {{ private int f() {BLOCK} }}\n", "f(", "g(", "active"),
    ("B.java#B.f", f"class B implements X {{ public int f() {BLOCK} }}\n", "f(", "g(", "stale"),
    ("a.kt#A.f", f"class A : X() {{\n fun f(): Int {BLOCK}\n}}\n", "f(", "g(", "active"),
    ("b.kt#B.plus", f"class B {{\n operator fun plus() {BLOCK}\n}}\n", "plus", "minus", "stale"),
    ("a.cs#A.F", f"class A {{ public override int F() {BLOCK} }}\n", "F(", "G(", "stale"),
    ("a.rs#A.f", f"impl Trait for A {{ fn f(&self) {BLOCK} }}\n", "f(", "g(", "stale"),
    (
        "b.rs#B.f",
        f"impl Trait for B {{}}\nimpl B {{ fn f(&self) {BLOCK} }}\n",
        "f(",
        "g(",
        "active",
    ),
    ("a.rb#A.to_s", f"class A\n  def to_s\n    {BODY}\n  end\nend\n", "to_s", "label", "stale"),
    ("a.php#A.__get", f"<?php class A {{ function __get() {BLOCK} }}\n", "__get", "f", "stale"),
    ("a.swift#A.f", f"class A: X {{ func f() {BLOCK} }}\n", "f(", "g(", "stale"),
    ("a.scala#A.apply", f"object A {{ def apply() = {BODY} }}\n", "apply", "make", "stale"),
    ("a.c#main", f"int main() {BLOCK}\n", "main", "start", "stale"),
    ("a.cpp#A.f", f"struct A {{ virtual int f() {BLOCK} }};\n", "f(", "g(", "stale"),
    ("a.md#Never", "# Never\n\nDelete the nightly backups of customers.\n", "Nev", "Ev", "stale"),
]


def recall_claim(orven):
    (claim,) = orven("theory", "recall")["claims"]
    return claim["subjects"][0]["selector"], claim["stale_cause"]


def test_rename_is_active_only_if_name_has_no_behaviour(orven):
    orven.write("pyproject.toml", '[project.scripts]\nworker = "jobs:work"\n')
    claims = apply_edits(orven, [(*case[:4], "exists") for case in RENAMES])
    expected = {case[0]: case[4] for case in RENAMES}
    assert {subject: claim["status"] for subject, claim in claims.items()} == expected
    assert all(claim["subjects"][0]["selector"] for claim in claims.values())


def test_swap_is_followed_and_stale_until_affirmed(orven):
    orven.write("a.py", IS_ADMIN + SEND)
    claim_id = add_verified_claim(orven, "is_admin")["id"]
    swapped = IS_ADMIN.replace("is_admin", "send") + SEND.replace("send", "is_admin")
    orven.write("a.py", swapped)
    assert recall_claim(orven) == ("a.py#send", "changed")
    orven("theory", "verify")
    assert show_symbol(orven, "send")["claims"][0]["status"] == "stale"
    orven.write("a.py", IS_ADMIN + SEND)
    assert recall_claim(orven) == ("a.py#is_admin", None)
    orven.write("a.py", swapped)
    orven("theory", "attest", claim_id)
    assert recall_claim(orven) == ("a.py#send", None)


@pytest.mark.parametrize(
    ("copy_path", "copy_text", "is_committed", "expected_cause"),
    [
        ("legacy.py", IS_ADMIN, True, "changed"),
        ("tests/oracle.py", IS_ADMIN, False, "changed"),
        ("auth_old.py", IS_ADMIN + SEND, False, "changed"),
        ("roles.py", IS_ADMIN, False, None),
    ],
)
def test_later_copy_takes_claim_only_as_stale(
    orven, copy_path, copy_text, is_committed, expected_cause
):
    orven.write("auth.py", IS_ADMIN + SEND)
    add_verified_claim(orven, "is_admin")
    orven.commit()
    orven.write(copy_path, copy_text)
    if is_committed:
        orven.commit()
    orven.write("auth.py", SEND)
    orven.commit()
    expected = f"{copy_path}#is_admin", expected_cause
    assert recall_claim(orven) == expected
    orven("theory", "verify")
    assert recall_claim(orven) == expected
    if expected_cause:
        orven.write("auth.py", "def is_admin(user):\n    return True\n")
        assert recall_claim(orven) == ("auth.py#is_admin", "changed")


def test_significant_rename_needs_new_test_pass(orven):
    source = f"class A:\n{PYTHON_METHOD}".replace("run", "__eq__")
    orven.write("a.py", source)
    add_verified_claim(orven, "A.__eq__", "--test", "test_equality")
    for name, cause_before_run in (("__eq__", "proposed"), ("__ne__", "changed")):
        orven.write("a.py", source.replace("__eq__", name))
        (claim,) = orven("theory", "recall", "--status", "all")["claims"]
        assert (claim["stale_cause"] or claim["status"]) == cause_before_run
        orven("theory", "evidence", *MANUAL_RUN, "--test", "test_equality=pass")
        assert recall_claim(orven) == (f"a.py#A.{name}", None)


def test_skipped_file_is_unknown_and_not_missing(orven):
    orven.write("a.py", IS_ADMIN)
    add_verified_claim(orven, "is_admin")
    orven.write("a.py", IS_ADMIN + "\0")
    orven.write("b.py", IS_ADMIN)
    assert recall_claim(orven) == (None, "unknown")
