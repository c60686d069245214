"""The inverted index from search terms to files.

FTS5 is only the storage: each token is a term, a field and a count, as in `pars_t12`. So a file
costs one token for each distinct term, and one range of tokens covers every field.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import NamedTuple

from orven_core.code.index import tokenizer

TEXT_FIELD, NAMES_FIELD, TITLE_FIELD, DIRECTORIES_FIELD = "tnfd"
"""The fields of a document: its text, symbol names, file name and directory names."""
KEY_PREFIX = "@"
"""Marks the token for a symbol's complete name."""
FIELD_KEY_PREFIX = "_"
"""Starts the key of a field's name."""
COMPOUND_PREFIX = "+"
"""Marks a compound of two words of a name, so that a prefix query for the first one skips it."""
MAX_COMPOUND_NAME_LENGTH = 24
"""A longer name is a sentence, and no query concatenates its words."""
MAX_CHARACTER = "\U0010ffff"
PACKAGE_FILE_STEMS = ("index", "init", "mod", "main", "lib")
"""A file with such a name represents its directory."""
SCHEMA = f"""
-- Terms are those of stemmer {tokenizer.STEMMER_VERSION}.
CREATE TABLE documents (file INTEGER PRIMARY KEY, length INTEGER, names INTEGER);
CREATE VIRTUAL TABLE tokens USING fts5(
    list, detail=none, columnsize=0, tokenize="ascii tokenchars '_{KEY_PREFIX}{COMPOUND_PREFIX}'");
CREATE VIRTUAL TABLE postings USING fts5vocab(tokens, instance);
"""


class Document(NamedTuple):
    """The searchable form of a file."""

    length: int
    """The number of words in its text."""
    names: int
    """The number of terms in the names of its symbols."""
    tokens: str


class Posting(NamedTuple):
    """The ids of the `files` that contain `term` exactly `counts` times in `field`."""

    term: str
    field: str
    frequency: int
    file_ids: list[int]


def build_document(
    path: str, text: bytes, symbol_names: list[str], field_names: Iterable[str] = ()
) -> Document:
    """Return the document of a file. `field_names` match only as a whole, and add no weight."""
    fields = {
        TEXT_FIELD: tokenizer.count_terms(text),
        NAMES_FIELD: _count_name_terms(symbol_names),
        TITLE_FIELD: _count_name_terms([get_file_title(path)]),
        DIRECTORIES_FIELD: _count_name_terms(path.split("/")[:-1]),
    }
    tokens = [f"{term}_{field}{count}" for field in fields for term, count in fields[field].items()]
    tokens += [KEY_PREFIX + tokenizer.make_name_key(name) for name in symbol_names]
    tokens += [
        KEY_PREFIX + FIELD_KEY_PREFIX + tokenizer.make_name_key(name) for name in field_names
    ]
    return Document(
        sum(fields[TEXT_FIELD].values()), sum(fields[NAMES_FIELD].values()), " ".join(tokens)
    )


def get_file_title(path: str) -> str:
    """Return the stem of `path`, or its directory's name for a file such as `index.js`."""
    *directories, name = path.split("/")
    stem = name.rpartition(".")[0] or name
    return directories[-1] if directories and stem.strip("_") in PACKAGE_FILE_STEMS else stem


def insert_document(connection: Connection, file_id: int, document: Document) -> None:
    length, name_term_count, tokens = document
    connection.execute("INSERT INTO documents VALUES (?,?,?)", (file_id, length, name_term_count))
    connection.execute("INSERT INTO tokens (rowid, list) VALUES (?,?)", (file_id, tokens))


def delete_document(connection: Connection, file_id: int) -> None:
    connection.execute("DELETE FROM documents WHERE file = ?", (file_id,))
    connection.execute("DELETE FROM tokens WHERE rowid = ?", (file_id,))


def load_postings(connection: Connection, term: str, *, as_prefix: bool) -> Iterator[Posting]:
    """Yield the postings of `term`, and with `as_prefix`, of every term that starts with it."""
    prefix = term if as_prefix else f"{term}_"
    query = "SELECT term, group_concat(doc) FROM postings WHERE term BETWEEN ? AND ? GROUP BY term"
    for token, id_list in connection.execute(query, (prefix, prefix + MAX_CHARACTER)).fetchall():
        matched_term, _, suffix = token.removeprefix(COMPOUND_PREFIX).partition("_")
        yield Posting(matched_term, suffix[0], int(suffix[1:]), list(map(int, id_list.split(","))))


def find_files_with_key(connection: Connection, key: str) -> set[int]:
    """Return the ids of the files with a symbol whose `make_name_key` is `key`."""
    query = "SELECT doc FROM postings WHERE term = ?"
    return {file_id for (file_id,) in connection.execute(query, (KEY_PREFIX + key,))}


def find_files_with_key_part(connection: Connection, part: str, *, as_substring: bool) -> set[int]:
    """Return the files with a name key that starts with `part`, or has it `as_substring`."""
    prefix = KEY_PREFIX if as_substring else KEY_PREFIX + part
    query = "SELECT DISTINCT doc FROM postings WHERE term BETWEEN ? AND ? AND instr(term, ?)"
    rows = connection.execute(query, (prefix, prefix + MAX_CHARACTER, part))
    return {file_id for (file_id,) in rows}


def _count_name_terms(names: list[str]) -> dict[str, int]:
    counts = tokenizer.count_terms(" ".join(names).encode(errors="replace"))
    short_names = (name for name in names if len(name) <= MAX_COMPOUND_NAME_LENGTH)
    compounds = (term for name in short_names for term in tokenizer.find_compound_words(name))
    return counts | Counter(COMPOUND_PREFIX + term for term in compounds)
