"""Compare the functions, methods and types that a language plugin finds with a reference parser.

    python -m benchmarks.languages LANGUAGE PROJECT [--tags FILE] [--verbose]

The default reference is universal-ctags. `--tags` supplies the output of another, such as the
language's own parser, in the ctags format: one JSON object per line with `path` (relative to
PROJECT), `name`, `line` and `kind`. A tag is found if a definition has its name and spans its line.
A function, method or type that matches no tag of any kind is unconfirmed.
"""

import argparse
import json
import re
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from orven_core import Definition, Language
from orven_languages import orven_languages

COUNTED_KINDS = frozenset(
    {"func", "function", "method", "methodSpec", "singletonMethod"}
    | {"class", "enum", "interface", "object", "protocol", "struct", "trait", "union"}
    | {"annotation", "delegate", "section", "talias", "type", "typealias", "typedef"}
)
CTAGS_LANGUAGE_NAMES = {"bash": "Sh", "cpp": "C++", "csharp": "C#"}


class Tag(NamedTuple):
    name: str
    line: int
    kind: str

    def matches_definition(self, definition: Definition) -> bool:
        """Return whether `definition` has this tag's name and spans its line."""
        if not definition.line <= self.line <= definition.end_line:
            return False
        name = "." + normalize_name(definition.name)
        # A macro-generated definition starts with the macro's name, which is all that a tag has.
        is_macro_match = self.name.isupper() and f".{self.name}." in name
        return is_macro_match or name.endswith("." + normalize_name(self.name).rpartition(".")[2])


def normalize_name(name: str) -> str:
    return re.sub(r"[\s`]|^r#", "", name).replace("::", ".")


def run_ctags(language: Language, root: Path, paths: list[str]) -> str:
    ctags_name = CTAGS_LANGUAGE_NAMES.get(language.name, language.name)
    command = ["ctags", "--output-format=json", "--fields=+nK", f"--language-force={ctags_name}"]
    command += ["--extras=-{anonymous}", "--sort=no", "--excmd=number", "-f", "-", "-L", "-"]
    command += ["--kinds-C=+p", "--kinds-C++=+p"]
    return subprocess.run(
        command, input="\n".join(paths), cwd=root, capture_output=True, text=True, check=True
    ).stdout


def parse_tags(json_lines: str) -> dict[str, list[Tag]]:
    tags_by_path = defaultdict(list)
    for tag in map(json.loads, json_lines.splitlines()):
        tags_by_path[tag["path"]].append(Tag(tag["name"], tag["line"], tag["kind"]))
    return tags_by_path


def compare_file(
    definitions: Sequence[Definition], tags: list[Tag]
) -> Iterator[tuple[str, int, str]]:
    """Yield `(outcome, line, description)` for the `tags` and `definitions` of one file."""
    for tag in tags:
        if tag.kind in COUNTED_KINDS:
            outcome = "found" if any(map(tag.matches_definition, definitions)) else "missed"
            yield outcome, tag.line, f"{tag.kind} {tag.name}"
    for definition in definitions:
        if definition.kind in COUNTED_KINDS:
            outcome = (
                "confirmed"
                if any(tag.matches_definition(definition) for tag in tags)
                else "unconfirmed"
            )
            yield outcome, definition.line, f"{definition.kind} {definition.name}"
        if definition.broken:
            yield "broken", definition.line, definition.name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language")
    parser.add_argument("project", type=Path)
    parser.add_argument("--tags", type=Path)
    parser.add_argument("--verbose", action="store_true", help="list each disagreement")
    options = parser.parse_args()
    root = options.project
    language = {language.name: language for language in orven_languages()}[options.language]
    files = {file for pattern in language.files for file in root.rglob(pattern) if file.is_file()}
    paths = sorted(file.relative_to(root).as_posix() for file in files)
    tags_by_path = parse_tags(
        options.tags.read_text("utf-8") if options.tags else run_ctags(language, root, paths)
    )
    counts: Counter[str] = Counter()
    start_time = time.process_time()
    parses = {path: language.parse(path, (root / path).read_bytes()) for path in paths}
    cpu_seconds = time.process_time() - start_time
    for path, parse in parses.items():
        for outcome, line, description in compare_file(parse.definitions, tags_by_path[path]):
            counts[outcome] += 1
            if options.verbose and outcome not in ("found", "confirmed"):
                print(f"{outcome} {path}:{line} {description}")
    tag_count = counts["found"] + counts["missed"]
    print(
        f"{language.name}: {len(paths)} files in {cpu_seconds:.2f} s;"
        f" found {counts['found']} of {tag_count} ({counts['found'] / max(tag_count, 1):.1%});"
        f" unconfirmed {counts['unconfirmed']} of {counts['confirmed'] + counts['unconfirmed']};"
        f" with a syntax error {counts['broken']}"
    )


if __name__ == "__main__":
    main()
