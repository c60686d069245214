"""The code in a file that gives a symbol its meaning: conditions, constants and imports."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from orven_core.api.languages import Definition
from orven_core.api.links import Import, Scoping
from orven_core.api.semantics import ContextSpan, MarkedToken
from orven_core.code.symbols import SourceFile, get_short_name

VALUE_KINDS = ("constant", "variable", "macro", "property")
ACCESSORS = (".", "?.", "::")
QUOTES = ('"', "'", "`")
WILDCARD = "*"
WORD_PATTERN = re.compile(rb"[\w$\x80-\xff]+")
INTERPOLATION_PATTERN = re.compile(r"[${]([^\W\d]\w*)")


class NameUse(NamedTuple):
    """A use of `name`: as a member of `qualifier`, or without one if that is None."""

    qualifier: str | None
    name: str


class ImportedName(NamedTuple):
    """A name `alias` that is bound to `name` in `module`, or to the module if `name` is empty."""

    alias: str
    module: str
    name: str


class FileContext:
    """Finds the context of the symbols in `file`, given what its language reports."""

    def __init__(
        self,
        file: SourceFile,
        spans: Sequence[ContextSpan],
        imports: Sequence[Import],
        scoping: Scoping,
    ) -> None:
        self._file = file
        self._own_qualifiers = {name.lstrip("$") for name in (*scoping.instance, *scoping.own_type)}
        self._definitions = {
            ContextSpan("constant", part.start, part.end, name=part.name): part
            for part in file.definitions
            if part.kind in VALUE_KINDS and (part.kind != "property" or not part.body)
        }
        self._constants = _group_constants([*self._definitions, *spans])
        self._imports: defaultdict[str, list[Import]] = defaultdict(list)
        for entry in imports:
            self._imports[_bind_import(entry).alias].append(entry)
        self._imports.pop("", None)
        self.wildcard_imports = list(map(_bind_import, self._imports.get(WILDCARD, ())))
        self._import_scopes: dict[Import, Definition | None] = {}
        self._names: set[str] = set()
        """The constants and imports that the selected code mentions."""
        self._directives = [span for span in spans if span.kind == "directive"]
        offsets = {part.start for part in file.definitions} | {entry.at for entry in imports}
        offsets.update(span.start for span in spans if span.name)
        self._conditions = _group_conditions(spans, sorted(offsets))

    def select_spans(self, source: bytes, parts: Iterable[Definition]) -> list[ContextSpan]:
        """Prepare to find the context of `parts`, and return the spans that may need tokens."""
        selected: dict[ContextSpan, None] = {}
        ranges = [(part.start, part.end) for part in parts if part.name]
        pending_spans = [span for start, _ in ranges for span in self.get_conditions(start)]
        unused_names = self._constants.keys() | self._imports.keys() - {WILDCARD}
        while ranges or pending_spans:
            for span in pending_spans:
                if span not in selected:
                    selected[span] = None
                    ranges.append((span.start, span.end))
            names = unused_names.intersection(_iter_words(source, ranges))
            unused_names -= names
            self._names |= names
            constants = [span for name in names for span in self._constants.get(name, ())]
            offsets = [entry.at for name in names for entry in self._imports.get(name, ())]
            offsets += (span.start for span in constants)
            conditions = (span for offset in offsets for span in self.get_conditions(offset))
            ranges, pending_spans = [], [*constants, *conditions]
        return [span for span in selected if not span.tokens]

    def to_definition(self, span: ContextSpan) -> Definition:
        """Return the argument for which `Language.tokens` returns the tokens of `span`."""
        default = Definition(f"<{span.kind}>", span.kind, span.start, span.end, 1, 1)
        return self._definitions.get(span, default)

    def get_conditions(self, offset: int) -> Sequence[ContextSpan]:
        """Return the conditions and directives that apply to the definition at `offset`."""
        return self._conditions.get(offset, ())

    def find_directives(self, part: Definition) -> list[ContextSpan]:
        """Return the directives within `part`."""
        return [span for span in self._directives if part.start <= span.start < part.end]

    def find_name_uses(self, tokens: Sequence[str], start: int) -> set[NameUse]:
        """Return the constants and imports that `tokens`, from the offset `start`, may refer to."""
        distinct_tokens = set(tokens)
        interpolated_names = INTERPOLATION_PATTERN.findall("\0".join(distinct_tokens))
        uses = {NameUse(None, name) for name in self._names.intersection(interpolated_names)}
        if names := self._names & distinct_tokens:
            words = ["", "", *[token for token in tokens if token >= "\t"]]
            for index in [index for index, word in enumerate(words) if word in names]:
                uses.update(_classify_name(words[index - 2 : index + 1], start))
        return uses

    def find_constants(self, use: NameUse, user: str) -> list[ContextSpan]:
        """Return the definitions and changes of what `use` means in the symbol named `user`."""
        if use.qualifier is None or use.qualifier in self._own_qualifiers:
            owners = self._list_owners(user) | ({""} if use.qualifier is None else set())
        else:
            owners = {use.qualifier} - {""}
        spans = self._constants.get(use.name, ()) if use.name in self._names else ()
        return [span for span in spans if _get_owner(span) in owners]

    def find_imports(self, name: str, offset: int) -> list[tuple[ImportedName, int]]:
        """Return the bindings of `name` that are visible at `offset`, each with its own offset."""
        bindings = {}
        for entry in self._imports.get(name, ()):
            scope = self._find_import_scope(entry)
            if not scope or scope.start <= offset < scope.end:
                bindings[_bind_import(entry)] = entry.at
        return list(bindings.items())

    def find_inner_imports(self, part: Definition) -> Iterator[ImportedName]:
        for entries in self._imports.values():
            yield from (_bind_import(item) for item in entries if part.start <= item.at < part.end)

    def _find_import_scope(self, entry: Import) -> Definition | None:
        """Return the innermost definition whose body contains `entry`."""
        if entry not in self._import_scopes:
            parts = (
                part for part in self._file.definitions if 0 < part.body <= entry.at < part.end
            )
            self._import_scopes[entry] = max(parts, key=lambda part: part.start, default=None)
        return self._import_scopes[entry]

    def _list_owners(self, name: str) -> set[str]:
        """Return the short names of the symbol `name`, of those around it, and of their bases."""
        owners = set(name.split("."))
        while name:
            if (symbol := self._file.symbols.get(name)) and symbol.kind == "class":
                owners.update(re.findall(r"\w+", symbol.signature))
            name = name.rpartition(".")[0]
        return owners


def _group_constants(spans: Sequence[ContextSpan]) -> dict[str, list[ContextSpan]]:
    """Return the constants in `spans`, and the changes to them, by short name in source order."""
    constants = {(span.start, span.name): span for span in spans if span.kind == "constant"}
    names = {span.name for span in constants.values()}
    changes = {(span.start, span.name): span for span in spans if span.name in names}
    grouped = defaultdict(list)
    for _, span in sorted((changes | constants).items()):
        grouped[get_short_name(span.name)].append(span)
    return dict(grouped)


def _group_conditions(
    spans: Iterable[ContextSpan], offsets: Sequence[int]
) -> dict[int, list[ContextSpan]]:
    """Return, for each of the sorted `offsets`, the `spans` that have it in their scope."""
    grouped = defaultdict(list)
    for span in sorted((span for span in spans if span.scope), key=lambda span: span.start):
        first, last = bisect_left(offsets, span.scope.start), bisect_left(offsets, span.scope.stop)
        for offset in offsets[first:last]:
            grouped[offset].append(span)
    return grouped


def _iter_words(source: bytes, ranges: Collection[tuple[int, int]]) -> Iterator[str]:
    """Yield the words in the `ranges` of `source`, which may overlap, with and without a `$`."""
    offset, words = 0, set[bytes]()
    for start, end in sorted(ranges):
        if end > offset:
            words.update(WORD_PATTERN.findall(source, max(start, offset), end))
            offset = end
    for word in words:
        text = word.decode("utf-8", "surrogateescape")
        yield from (text, *text.split("$"))


def _classify_name(tokens: Sequence[str], start: int) -> Iterator[NameUse]:
    """Yield what the last of three `tokens` may refer to, in code from the offset `start`."""
    qualifier, previous, token = tokens
    marked = token if isinstance(token, MarkedToken) else MarkedToken(token)
    role, is_local = marked.role, marked.role == "variable" and marked.scope_start >= start
    if previous in ACCESSORS or (previous == "->" and role == "member"):
        yield NameUse(qualifier, str(token))
        if previous == "::":  # The qualifier may be a module or a namespace.
            yield NameUse(None, str(token))
    elif role != "member" and previous not in QUOTES and not is_local:
        yield NameUse(None, str(token))


def _get_owner(span: ContextSpan) -> str:
    return get_short_name(span.name.rpartition(".")[0])


def _bind_import(entry: Import) -> ImportedName:
    if not entry.name and entry.alias == entry.module:
        package = entry.module.partition(".")[0]  # `import a.b` binds `a`.
        return ImportedName(package, package, "")
    return ImportedName(entry.alias or entry.name, entry.module, entry.name)
