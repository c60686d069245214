"""`orven grep` finds the lines that `git grep -I` does, and serves no secret."""

import random
import subprocess

import pytest

from orven_core.code.search import line_pattern
from orven_core.code.search.line_pattern import LinePattern
from orven_core.operations.code.grep import grep_files

WORDS = ["load", "Load", "loader", "_load", "tax", "42", "a.b", "(x)", "[y]", " ", "\t", "", "|"]
ATOMS = [*WORDS[:6], ".", r"\.", r"\d", r"\s", r"\W", "[a-l]", "[^a]", "(?:load|tax)", r"\("]
ASSERTIONS = ["^", "$", r"\b", "(?!l)", "|"]


def list_lines(project, *arguments):
    matches = project("grep", *arguments)["matches"]
    return [(match["path"], match["line"], match["text"]) for match in matches]


def run_git_grep(project, *arguments):
    command = ["git", "grep", "-Inz", "--untracked", *arguments, "--", ":!.orven"]
    result = subprocess.run(command, cwd=project.root, capture_output=True)
    assert result.returncode in (0, 1), result.stderr
    rows = (row.split("\0") for row in result.stdout.decode().split("\n")[:-1])
    return sorted((path, int(line), text) for path, line, text in rows)


def generate_text(rng):
    lines = ("".join(rng.choices(WORDS, k=rng.randrange(5))) for _ in range(rng.randrange(12)))
    return "\n".join(lines) + rng.choice(["", "\n"])


def generate_expression(rng):
    def generate_term():
        atom = rng.choice(ATOMS) + rng.choice(["", "", "", "+", "*", "?", "{2}"])
        return rng.choice(["", "", "", *rng.sample(ASSERTIONS, 1)]) + atom

    return "".join(generate_term() for _ in range(rng.randint(1, 3))) + rng.choice(["", "", "$"])


def test_lines_equal_those_of_git_grep(orven):
    rng = random.Random(17)
    paths = ["a.txt", "docs/b.rst", "c.py", "Notes", "d e.json", "marked.dat", "ignored.log"]
    orven.write(".gitignore", "*.log\n")
    orven.write(".gitattributes", "*.dat binary\n")
    orven.write("image.bin", b"load\0tax\n")
    for path in paths:
        orven.write(path, generate_text(rng))
    orven.commit()
    project, match_count = orven.project(), 0
    for index in range(80):
        if index % 10 == 0:
            file = orven.write(rng.choice([*paths, "untracked.md"]), generate_text(rng))
            if rng.random() < 0.3:
                file.unlink()
        is_literal, ignore_case = rng.random() < 0.3, rng.random() < 0.3
        whole_word = is_literal and rng.random() < 0.5
        text = rng.choice(WORDS[:9]) if is_literal else generate_expression(rng)
        options = ["-F" if is_literal else "-P", *["-i"] * ignore_case, *["-w"] * whole_word]
        pattern = LinePattern(
            text, is_literal=is_literal, ignore_case=ignore_case, whole_word=whole_word
        )
        results = project.run(
            lambda project, pattern=pattern: grep_files(project, pattern, limit=0)
        )
        expected = run_git_grep(orven, *options, "-e", text)
        assert [match[:3] for match in results.matches] == expected, (options, text)
        match_count += len(expected)
    assert match_count > 200


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [(r"\Ab", [2]), (r"a\z", [1]), (r"a(?!\s)", [1]), (r"a[^x]b|(?s)a.b", []), ("", [1, 2])],
)
def test_pattern_sees_one_line_at_a_time(pattern, expected):
    assert [match.line for match in LinePattern(pattern).find_lines("a\nb\n")] == expected


def test_encodings_and_long_lines_without_git(project_without_git):
    project = project_without_git
    project.write("bom.txt", "\ufeffcafé\r\nother\r\n")
    project.write("latin.txt", b"other\ncaf\xe9\n")
    project.write("wide.txt", "other\nCAFÉ".encode("utf-16"))
    project.write("long.js", f"{'x' * 3_000_000} needle {'y' * 1000}")
    expected = [("bom.txt", 1, "café"), ("latin.txt", 2, "café"), ("wide.txt", 2, "CAFÉ")]
    assert list_lines(project, "-i", "^café$") == expected
    selector, line = project.run("grep", "-Fw", "needle").out.splitlines()
    assert selector == "long.js"
    assert " needle " in line
    assert len(line) < 300


def test_matches_are_grouped_by_symbol_and_limited(project_without_git):
    project = project_without_git
    project.write(
        "a.py", "import tax\nclass Cart:\n    def total(self):\n        tax\n        tax\n"
    )
    project.write("docs/b.txt", "tax\ntax\n")
    assert project.run("grep", "tax", "--limit", 3, "--context", 1).out.splitlines() == [
        "a.py",
        "  1: import tax",
        "  2- class Cart:",
        "a.py#Cart.total",
        "  3-     def total(self):",
        "  4:         tax",
        "  5:         tax",
        "[2 more matching lines: narrow the scope, or raise the limit; 0 gives all]",
    ]
    assert project("grep", "tax", "--scope", "docs", "--limit", 1)["omitted_count"] == 1
    assert "'absent'" in project.error("grep", "tax", "--scope", "absent")["message"]
    assert "limit" in project.error("grep", "tax", "--limit", -1)["message"]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("f(", "missing )"),
        ("a)(b", "not a valid"),
        ("(a{999}){999}", "too large"),
        ("a\nb", "one line"),
        ("(a|aa)+$", "timed out"),
    ],
)
def test_bad_pattern_is_reported(project_without_git, monkeypatch, pattern, message):
    monkeypatch.setattr(line_pattern, "BASE_TIMEOUT_SECONDS", 0.05)
    project_without_git.write("a.txt", "a" * 80 + "!")
    error = project_without_git.error("grep", pattern)
    assert error["code"] == "bad-pattern"
    assert message in error["message"]


def test_secrets_are_withheld_and_their_files_named(project_without_git):
    project = project_without_git
    project.write(".orven/config.json", '{"maxFileBytes": 1000}')
    credential_files = {
        ".env": "A=tapir\n",
        "large.ini": "password = tapir42\n" + "#\n" * 1000,
        "secrets.yaml": "wifi: tapir\n",
    }
    served_files = {
        "app.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\ndata:\n  VAULT: tapir\n",
        "compose.yml": "services:\n  db:\n    image: pg\n    environment:\n      PORT: 5432\n"
        "      DB_PASSWORD: tapir\n      URL: pg://me:tapir@db\n",
        "run.sh": "API_TOKEN='tapir'\nlogin --password tapir\nTOKEN=$(read_token)\n",
    }
    for path, text in (credential_files | served_files).items():
        project.write(path, text)
    response = project("grep", "tapir")
    assert response["matches"] == []
    assert [file["path"] for file in response["incomplete"]] == [*credential_files, *served_files]
    incomplete = project("grep", "absent")["incomplete"]
    assert [file["path"] for file in incomplete] == list(credential_files)
    output = project.run("grep", "kind|PORT|TOKEN", "--context", 9).out
    assert "tapir" not in output
    for text in ("kind: Secret", "PORT: 5432", "DB_PASSWORD: [withheld]", "TOKEN=$(read_token)"):
        assert text in output


def test_server_pages_matches_and_follows_edits(orven):
    orven.write("a.py", "def f():\n" + "    call(a.b)\n" * 900)
    with orven.connect_mcp() as call_tool:
        text = call_tool("orven_search", query="(a.b)", mode="text")
        assert text.startswith("a.py#f\n  2:     call(a.b)")
        assert "800 more matching lines" in text
        pages = [call_tool("orven_search", query=r"call\(", mode="regex", limit=0)]
        while cursor := pages[-1].partition("cursor=")[2].rstrip("]"):
            pages.append(call_tool("orven_search", query=r"call\(", cursor=cursor))
        assert len(pages) > 1
        assert "".join(pages).count("call(a.b)") == 900
        orven.write("a.py", "x = 1\n")
        orven.write("new.rst", "(a.b)\n")
        assert call_tool("orven_search", query="(a.b)", mode="text") == "new.rst\n  1: (a.b)"
