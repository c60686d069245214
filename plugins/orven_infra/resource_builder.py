"""Collects the resources of one file and converts them to a `Parse`. Offsets are in bytes."""

import re
from bisect import bisect_right
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from orven_core import Definition, Fact, Links, Parse

Tokenizer = Callable[[], Iterable[str]]
"""Produces fingerprint tokens on demand. Their hashes are stored, so they must not change."""

MAX_SIGNATURE_LENGTH = 160
VARIABLE_NAME_PATTERN = re.compile(r"[A-Za-z_][\w.-]*")


class Resource:
    """One symbol of an infrastructure file.

    Its signature, facts and keywords are indexed and appear in listings, so they must not contain
    the value of a setting, which may be a secret.
    """

    def __init__(self, name: str, start: int, end: int, signature: str, tokenizer: Tokenizer):
        self.name = name
        self.start = start
        self.end = end
        self.signature = " ".join(signature.split())[:MAX_SIGNATURE_LENGTH]
        self.tokenizer = tokenizer
        self.facts: dict[tuple[str, str, str], int] = {}
        """Maps each fact's kind, name and target to the offset of its first occurrence."""
        self.keywords: list[str] = []

    def add_fact(self, kind: str, name: str, offset: int, target: str = "") -> None:
        self.facts.setdefault((kind, name, target), offset)

    def add_link(self, target: str, offset: int) -> None:
        """Add a `link` fact, unless `target` is empty."""
        if target:
            self.add_fact("link", "", offset, target)

    def add_entry_point(self, kind: str, name: str, offset: int, target: str) -> None:
        """Add an entry point and a link to `target`, the code that implements it."""
        self.add_fact(kind, name, offset, target)
        self.add_link(target, offset)

    def add_variable(self, kind: str, name: str, offset: int) -> None:
        """Add a fact about the environment variable `name`, unless the name is invalid."""
        if VARIABLE_NAME_PATTERN.fullmatch(name):
            self.add_fact(kind, name, offset)


class ResourceBuilder:
    """The source of one file, and the resources and syntax errors that a reader finds in it."""

    def __init__(self, path: str, source: bytes) -> None:
        self.file_name = path.rpartition("/")[2].lower()
        self.source = source
        self.resources: list[Resource] = []
        self.error_offsets: list[int] = []
        self.is_malformed = False
        """Whether the file has an error that truncates no resource, such as a missing key."""
        self.file_tokenizer: Tokenizer | None = None
        """Tokenizes the whole file. If it is None, the file is fingerprinted line by line."""

    def add(self, name: str, start: int, end: int, signature: str, tokenize: Tokenizer) -> Resource:
        """Add and return a resource that spans `start` to `end`, less trailing whitespace."""
        end = start + len(self.source[start:end].rstrip())
        self.resources.append(Resource(name, start, end, signature, tokenize))
        return self.resources[-1]

    def iter_lines(self) -> Iterator[tuple[int, int, str]]:
        """Yield each line's start, end and text. The text has no line terminator or BOM."""
        start = len(BOM_UTF8) if self.source.startswith(BOM_UTF8) else 0
        for line in self.source[start:].splitlines(keepends=True):
            yield start, start + len(line), line.rstrip(b"\r\n").decode("utf-8", "backslashreplace")
            start += len(line)

    def build_parse(self) -> Parse:
        resources = sorted(self.resources, key=lambda resource: resource.start)
        starts = [resource.start for resource in resources]
        # A syntax error can truncate a resource, so it breaks the last one that starts before it.
        broken_indexes = {bisect_right(starts, offset) - 1 for offset in self.error_offsets}
        definitions, facts = [], []
        for index, resource in enumerate(resources):
            definitions.append(self._build_definition(resource, index in broken_indexes))
            for fact, offset in resource.facts.items():
                # A fact inherited from a YAML anchor or a default belongs to this resource too.
                owner_offset = offset if resource.start <= offset < resource.end else resource.start
                facts.append(Fact(*fact, owner_offset, self._get_line_number(offset)))
        broken = self.is_malformed or bool(self.error_offsets)
        return Parse(definitions, Links(facts=facts), broken, secret=True)

    def _build_definition(self, resource: Resource, broken: bool) -> Definition:
        start, end = resource.start, resource.end
        span = start, end, self._get_line_number(start), self._get_line_number(end - 1)
        # Variables, entry points and the names of linked symbols are searchable too.
        fact_names = (name or target.rpartition("#")[2] for _, name, target in resource.facts)
        keywords = " ".join(dict.fromkeys([*resource.keywords, *fact_names]))
        fields = resource.name, "resource", *span, resource.signature
        return Definition(*fields, broken=broken, secret=True, keywords=keywords)

    def _get_line_number(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset) + 1

    @cached_property
    def _line_starts(self) -> list[int]:
        return [match.end() for match in re.finditer(rb"\n", self.source)]
