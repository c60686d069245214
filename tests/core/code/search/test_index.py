"""What the search index contains, and how it follows changes to files."""

import random
from contextlib import closing
from functools import partial

import pytest

from orven_core.operations.code.search import search_symbols
from orven_core.project.project import open_project
from support.sample_code import read_database_bytes, search_selectors
from support.verified_claims import add_verified_claim

VOCABULARY = ["load", "loader", "price", "Prices", "cart", "tax", "größe", "queue", "retry"]


def generate_module(rng):
    choose_word = partial(rng.choice, VOCABULARY)
    return "\n".join(
        f"def {choose_word()}_{choose_word()}():\n    {choose_word()}({choose_word()})\n"
        for _ in range(3)
    )


@pytest.mark.parametrize("seed", range(3))
def test_incremental_index_equals_rebuilt_index(project_without_git, seed):
    rng = random.Random(seed)
    queries = [*VOCABULARY, "load price", "cart_tax", "retr"]

    def run_queries(project):
        return [project.run(partial(search_symbols, query=query, limit=30)) for query in queries]

    with closing(project_without_git.project()) as project:
        for _ in range(25):
            path = f"{rng.choice(['src', 'tests'])}/{rng.choice(VOCABULARY[:3])}.py"
            file = project_without_git.write(path, generate_module(rng))
            if rng.random() < 0.3:
                file.unlink()
            project.run(partial(search_symbols, query="load"))
        incremental_responses = run_queries(project)
        project.services.databases.discard_all()
        assert run_queries(open_project(project.root)) == incremental_responses
    assert any(response.results for response in incremental_responses)


def test_search_follows_file_changes(orven):
    file = orven.write("a.py", "def ship():\n    return pigeon\n")
    assert search_selectors(orven, "pigeon") == ["a.py#ship"]
    orven.edit("a.py", "pigeon", "camels")
    assert search_selectors(orven, "pigeon") == []
    assert search_selectors(orven, "camel") == ["a.py#ship"]
    file = file.rename(orven.root / "b.py")
    assert search_selectors(orven, "camel") == ["b.py#ship"]
    file.unlink()
    assert search_selectors(orven, "camel") == []


def test_search_locates_symbol_in_crlf_file_with_bom(project_without_git):
    source = "\ufeffdef ship():\r\n    return pigeon\r\n\r\ndef wait():\r\n    pass\r\n"
    project_without_git.write("a.py", source)
    assert search_selectors(project_without_git, "pigeon") == ["a.py#ship"]


def test_match_outside_symbols_returns_file(project_without_git):
    project_without_git.write("job.py", "def run():\n    pass\n\nprint('nightly backup')\n")
    assert search_selectors(project_without_git, "nightly") == ["job.py"]


def test_data_files_are_not_indexed(project_without_git):
    project = project_without_git
    project.write("settings.yaml", "password: swordfish\n")
    project.write("keys.json", '{"token": "swordfish"}')
    project.write("compose.yaml", "x-key: swordfish\nservices:\n  mailer:\n    image: postfix\n")
    assert search_selectors(project, "swordfish") == search_selectors(project, "settings") == []
    (selector,) = search_selectors(project, "postfix")
    assert selector.partition("#")[0] == "compose.yaml"
    assert b"swordfish" not in read_database_bytes(project, "index")


def test_claim_statement_matches_its_subject_without_being_indexed(orven):
    orven.write("pay.py", "def charge(card):\n    return card\n\ndef other():\n    pass\n")
    orven.write("log.py", "def note():\n    pass  # twice\n")
    claim = add_verified_claim(orven, "charge", statement="Idempotent: asking twice bills once.")
    selectors = search_selectors(orven, "idempotent when asked twice")
    assert selectors == ["pay.py#charge", "log.py#note"]
    assert b"dempot" not in read_database_bytes(orven, "index")
    orven("theory", "attest", claim["id"], "--retire")
    assert search_selectors(orven, "idempotent") == []
