"""Writing sample source files into a project, and reading them back through the CLI."""

from collections.abc import Mapping
from textwrap import dedent

from orven_testing import Scratch

# Enough files for the index to parse them in worker processes.
PARALLEL_FILE_COUNT = 450


def write_sources(project: Scratch, sources: Mapping[str, str]) -> None:
    """Write `sources`, a mapping of path to text, without indentation or leading newlines."""
    for path, source in sources.items():
        project.write(path, dedent(source).lstrip("\n"))


def write_numbered_modules(project: Scratch, count: int = PARALLEL_FILE_COUNT) -> None:
    """Write `count` modules. Module `pkg/m7.py` defines the function `f7`."""
    for number in range(count):
        project.write(f"pkg/m{number}.py", f"def f{number}(x):\n    return x + {number}\n")


def show_symbol(project: Scratch, selector: str) -> dict[str, object]:
    """Return the JSON object of the one symbol that `orven show selector` prints."""
    symbol: dict[str, object]
    (symbol,) = project("show", selector)["symbols"]
    return symbol


def list_mapped_paths(project: Scratch) -> list[str]:
    """Return the paths of all files in the page table."""
    return [file["path"] for file in project("map", "--budget", 0)["files"]]


def search_selectors(project: Scratch, *arguments: object) -> list[str]:
    """Return the selectors that `orven search` finds, best match first."""
    return [symbol["selector"] for symbol in project("search", *arguments)["results"]]


def read_database_bytes(project: Scratch, name_pattern: str) -> bytes:
    """Return the contents of the local databases that match `name_pattern`, with their journals."""
    files = list(project.root.glob(f".orven/local/{name_pattern}.db*"))
    assert files, f"no database matches {name_pattern!r}"
    return b"".join(file.read_bytes() for file in files)
