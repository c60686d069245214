"""Measure the false positives of the credential check on ordinary prose.

    python -m benchmarks.credentials PROJECT...

Checks each project's commit messages, Python docstrings and Markdown paragraphs, and prints the
location of each rejected text.
"""

import argparse
import ast
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from benchmarks.harness import print_row
from orven_core.git.repository import GitRepository
from orven_core.theory.credentials import find_credential
from orven_core.theory.model.records import MAX_TEXT_LENGTH

DOCSTRING_NODE_TYPES = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def iter_prose(root: Path) -> Iterator[tuple[str, str]]:
    """Yield `(text, location)` for each commit message, paragraph and docstring in `root`."""
    log = GitRepository(root).read_fields("log", "-z", "--format=%h %B", ok=(0, 128))
    for commit, _, message in (entry.partition(" ") for entry in log):
        yield message, f"{root} {commit}"
    for file in root.rglob("*.md"):
        for paragraph in file.read_text("utf-8", "replace").split("\n\n"):
            yield paragraph, str(file)
    for file in root.rglob("*.py"):
        with suppress(SyntaxError, ValueError):
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, DOCSTRING_NODE_TYPES):
                    yield ast.get_docstring(node) or "", str(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path, nargs="+")
    warnings.simplefilter("ignore")
    locations = {
        text[:MAX_TEXT_LENGTH]: location
        for root in parser.parse_args().projects
        for text, location in iter_prose(root)
        if text.strip()
    }
    start_time = time.process_time()
    rejections = [(kind, locations[text]) for text in locations if (kind := find_credential(text))]
    print_row("distinct texts", len(locations), "")
    print_row("CPU per text", 1e6 * (time.process_time() - start_time) / len(locations), "µs")
    print_row("rejected", len(rejections), "")
    for kind, location in rejections:
        print(f"  {kind}: {location}")


if __name__ == "__main__":
    main()
