"""Search covers every text file, and ranks an exact phrase first."""

import pytest

from orven_core.code.search import data_files
from orven_testing import Scratch
from support.sample_code import read_database_bytes, search_selectors

FILES = {
    "pool.py": "def close_connection_pool():\n    pass  # pool, connection, closed, already\n"
    "def invalid_token():\n    pass\n",
    "client.py": 'def send():\n    raise Error(\n        "The connection pool is "\n'
    '        "already closed"\n    )\ndef check():\n    raise Error(f"Token invalid: {x}")\n',
    "tests/test_send.py": 'def test_send():\n    """Retries a closed connection."""\n',
    "docs/deploy.rst": "Deploying\n=========\n\nRoll back with the\nprevious artifact.\n",
    "docs/start.mdx": "# Start\n\n<Tabs>Install the toolchain</Tabs>\n",
    "templates/page.html": "<p>Welcome aboard</p>\n",
    "app.ini": "[mail]\nrelay = smtp\npassword = swordfish\n",
    "locale/de.po": 'msgid "x"\nmsgstr "Die Größe ist ungültig"\n',
    "locale/en.json": '{\n  "a": "b",\n  "quota": "Your quota is exceeded"\n}\n',
    "yarn.lock": "# yarn\nleftpad@1\n",
    "logo.dat": b"\0welcome aboard",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Scratch(tmp_path_factory.mktemp("text"))
    for path, content in FILES.items():
        project.write(path, content)
    return project


@pytest.mark.parametrize(
    ("query", "selector", "line"),
    [
        ("the connection pool is already closed", "client.py#send", 1),
        ("token invalid", "client.py#check", 6),
        ("retries a closed connection", "tests/test_send.py#test_send", 1),
        ("Roll back with the previous artifact", "docs/deploy.rst", 4),
        ("artifacts", "docs/deploy.rst", 5),
        ("toolchain installation", "docs/start.mdx", 3),
        ("welcome", "templates/page.html", 1),
        ("smtp relay", "app.ini", 2),
        ("größe ungültig", "locale/de.po", 2),
        ("Your quota is exceeded", "locale/en.json", 3),
        ("leftpad", "yarn.lock", 2),
    ],
)
def test_best_result(project, query, selector, line):
    result = project("search", query)["results"][0]
    assert (result["selector"], result["line"]) == (selector, line)


def test_binary_file_password_and_data_are_not_indexed(project):
    assert search_selectors(project, "welcome aboard") == ["templates/page.html"]
    assert search_selectors(project, "swordfish") == []
    index_bytes = read_database_bytes(project, "index")
    assert [word for word in (b"swordfish", b"leftpad") if word in index_bytes] == []


def test_large_data_is_scanned_only_for_missing_words_or_quoted_query(
    project_without_git, monkeypatch
):
    monkeypatch.setattr(data_files, "MAX_CHEAP_BYTES", 1)
    project = project_without_git
    project.write("a.py", "def run():\n    pass  # full disk\n")
    project.write("a.po", 'msgid "disk full"\nmsgstr "voll"\n')
    assert search_selectors(project, "disk full") == ["a.py#run"]
    assert search_selectors(project, '"disk full"') == ["a.po", "a.py#run"]
    assert search_selectors(project, "voll") == ["a.po"]


def test_server_follows_edits_of_document(orven):
    file = orven.write("guide.rst", "pigeon\n")
    with orven.connect_mcp() as call_tool:
        assert call_tool("orven_search", query="pigeon").startswith("guide.rst")
        orven.write("guide.rst", "\ncamel\n")
        assert call_tool("orven_search", query="camel").startswith("guide.rst L2")
        file.unlink()
        assert call_tool("orven_search", query="camel").startswith("Nothing matches")
