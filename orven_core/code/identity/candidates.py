"""Selecting the symbols that a subject is compared with.

One rule selects them both when the subject is described and when it is located. So every existing
symbol that could later be mistaken for the subject is recorded as a lookalike.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, partial
from posixpath import basename, splitext

from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.identity.fingerprints import MAX_SKETCHED_LENGTH, is_oversized
from orven_core.code.identity.name_context import Siblings, find_siblings, hash_word, split_name
from orven_core.code.identity.sketches import WORD_PATTERN
from orven_core.code.identity.subjects import Subject
from orven_core.code.identity.word_index import FileWordIndex, SymbolWordIndex
from orven_core.code.snapshots import compute_content_id
from orven_core.code.symbols import get_short_name
from orven_core.common.cache import WeightedLRUCache

MAX_ANCHORS = 6
MAX_MEMBERS = 12
MAX_OWNERS = 2
MAX_INITIAL_MATCHES = 8
"""How many other files, or symbols of the same name, a subject's rule may match when chosen."""
MAX_LATER_MATCHES = 400
"""How many other files the rule may match when it is applied, since the project may have grown."""
WINDOW_RADIUS = 150
MAX_CACHE_ENTRIES = 500
MAX_SIZE_RATIO = 30
FAMILIES = {"method": "function", "function": "function", "constant": "value", "variable": "value"}
"""The family of each kind; by default, `type`. A subject's kind changes only within its family."""


class CandidateFinder:
    """Finds candidates in `codebase`: whole files with `extension`, or symbols if that is None."""

    def __init__(self, codebase: Codebase, extension: str | None) -> None:
        self.codebase = codebase
        self._extension = extension
        self._symbols_by_name = WeightedLRUCache[list[tuple[Symbol, list[str]]]](MAX_CACHE_ENTRIES)
        self._outlines = WeightedLRUCache[tuple[list[Symbol], dict[str, int]]](MAX_CACHE_ENTRIES)
        self._word_indexes = WeightedLRUCache[SymbolWordIndex](MAX_CACHE_ENTRIES)
        self._siblings = WeightedLRUCache[dict[str, Siblings]](MAX_CACHE_ENTRIES)

    @cached_property
    def digest(self) -> str:
        """Changes with any file that a search could read, and with the parser of that file."""
        if self._extension is None:
            return self.codebase.digest
        snapshot, get_version = self.codebase.snapshot, self.codebase.get_parser_version
        self.codebase.prefetch_files(paths := sorted(snapshot.list_paths()))
        versions = [(path, snapshot.get_content_id(path), get_version(path)) for path in paths]
        return compute_content_id(ascii(versions).encode())

    def get_siblings(self, path: str) -> dict[str, Siblings]:
        file = self.codebase.get_file(path)
        return self._siblings.get(path, lambda: find_siblings(file) if file else {})

    def hash_members(self, target: Subject | Symbol) -> list[str]:
        """Return hashes of the names of the first members of `target`, if it is a type."""
        is_type = target.name and target.kind not in FAMILIES
        members = self._list_members(target.path, target.name)[:MAX_MEMBERS] if is_type else ()
        return [hash_word(member.short_name) for member in members]

    def choose_rule(self, subject: Subject, word_hashes: Sequence[str]) -> Subject:
        """Return `subject` with the loosest `reach`, `anchors` and `quorum` that match few symbols.

        The anchors are the rarest of `word_hashes`; of equally rare ones, the last.
        """
        count_files = self._file_index.count_items
        anchors = sorted(filter(count_files, reversed(word_hashes)), key=count_files)[:MAX_ANCHORS]
        subject = subject._replace(reach=self._choose_reach(subject))
        for quorum in range(min(2, len(anchors) or 1), len(anchors) + 1):
            if self._find_by_words(anchors, quorum, MAX_INITIAL_MATCHES) is not None:
                return subject._replace(anchors=" ".join(anchors), quorum=quorum)
        return subject

    def find_candidates(self, subject: Subject, *, all_files: bool = True) -> list[Symbol]:
        """Return the symbols that `subject` may have become; without `all_files`, in its file.

        Each source of candidates needs a corresponding key in prefilter.py.
        """
        symbols = self._find_in_same_file(subject)
        if all_files:
            anchors = subject.anchors.split()
            symbols += self._find_by_name(subject) + self._find_by_owner(subject)
            symbols += self._find_by_words(anchors, subject.quorum, MAX_LATER_MATCHES) or ()
            if not subject.name:
                stem = splitext(subject.path)[0]
                symbols += self._get_file_symbols(self._paths_by_stem.get(stem, ()))
        symbols = _filter_compatible(subject, symbols)
        return [symbol for symbol in symbols if not self._is_far_larger(symbol, subject)]

    def find_users(self, subject: Subject) -> list[Symbol]:
        """Return the symbols that mention `subject`, if few do. It may be inlined into one."""
        name_hash = hash_word(get_short_name(subject.name))
        symbols = self._find_by_words([name_hash], 1, MAX_INITIAL_MATCHES) if subject.name else ()
        return _filter_compatible(subject, symbols or ())

    @cached_property
    def _paths(self) -> Collection[str]:
        if self._extension is None:
            return self.codebase.list_source_paths()
        snapshot = self.codebase.snapshot
        paths = [path for path in snapshot.list_paths() if splitext(path)[1] == self._extension]
        self.codebase.prefetch_files(paths)
        # Git still lists a file whose deletion is not staged.
        return list(filter(snapshot.get_content_id, paths))

    @cached_property
    def _paths_by_stem(self) -> dict[str, list[str]]:
        paths_by_stem = defaultdict(list)
        for path in self.codebase.snapshot.list_paths():
            paths_by_stem[splitext(path)[0]].append(path)
        return paths_by_stem

    @cached_property
    def _file_index(self) -> FileWordIndex:
        return FileWordIndex(self.codebase, ascii(self._extension), self._paths)

    def _is_far_larger(self, symbol: Symbol, subject: Subject) -> bool:
        """Return, without a parse, whether an oversized `symbol` is too long to be `subject`."""
        if not subject.name or not is_oversized(symbol):
            return False
        text = symbol.extract_text(self.codebase.read_source(symbol.path)[1])[:MAX_SKETCHED_LENGTH]
        return len(WORD_PATTERN.findall(text)) > MAX_SIZE_RATIO * (subject.weight + MAX_SIZE_RATIO)

    def _find_in_same_file(self, subject: Subject) -> list[Symbol]:
        """Return the symbols in the file of `subject`; of a large file, those near its position."""
        symbols, positions = self._outlines.get(subject.path, lambda: self._load_outline(subject))
        if len(symbols) <= 2 * WINDOW_RADIUS:
            return list(symbols)
        if subject.name in positions:
            # Wider than the window of a missing subject, which is placed by its siblings alone.
            center, radius = positions[subject.name], 2 * WINDOW_RADIUS
        else:
            name_hashes = [*subject.before.split(), *subject.after.split()]
            indexes = sorted(positions[key] for key in name_hashes if key in positions)
            center, radius = (indexes[len(indexes) // 2], WINDOW_RADIUS) if indexes else (0, 0)
        return symbols[max(center - radius, 0) : center + radius]

    def _load_outline(self, subject: Subject) -> tuple[list[Symbol], dict[str, int]]:
        """Return the symbols in the file of `subject`, and their indexes by name and name hash."""
        file = self.codebase.get_file(subject.path) if self._extension is None else None
        symbols = list(file.symbols.values()) if file else []
        by_name = {symbol.name: index for index, symbol in enumerate(symbols)}
        by_hash = {hash_word(get_short_name(name)): index for name, index in by_name.items()}
        return symbols, by_name | by_hash

    def _find_by_words(self, anchors: list[str], quorum: int, limit: int) -> list[Symbol] | None:
        """Return the symbols that contain `quorum` of `anchors`, or None if too many do.

        `limit` counts files other than the subject's own.
        """
        paths = self._file_index.find_items(anchors, quorum, limit + 1) if quorum else []
        symbols: list[Symbol] = []
        for path in paths or ():
            file = self.codebase.get_file(path)
            names: list[str] | None = [] if self._extension is None else [""]
            if self._extension is None and file and file.definitions:
                index = self._word_indexes.get(path, partial(SymbolWordIndex, self.codebase, path))
                names = index.find_items(anchors, quorum, 8 * limit)
            if names is None:
                return None
            if file:
                symbols += filter(None, map(file.get_symbol, names))
        return None if paths is None else symbols

    def _find_by_name(self, subject: Subject) -> list[Symbol]:
        """Return the symbols whose last `subject.reach` selector segments equal the subject's.

        The last one may gain or lose a leading underscore.
        """
        *owner_segments, name = split_name(subject).segments[-subject.reach :]
        names = dict.fromkeys([name, f"_{name}", name.removeprefix("_")])
        entries = (entry for name in names for entry in self._get_symbols_named(name))
        return [
            symbol
            for symbol, segments in entries
            if segments[-subject.reach : -1] == owner_segments
        ]

    def _find_by_owner(self, subject: Subject) -> list[Symbol]:
        """Return the members of the types that have the name of the subject's type, if few do."""
        name = get_short_name(split_name(subject).owner) if subject.kind == "method" else ""
        owners = [owner for owner, _ in self._get_symbols_named(name)] if name else []
        others = [owner for owner in owners if owner.path != subject.path]
        if len(others) > MAX_OWNERS:
            return []
        return [member for owner in others for member in self._list_members(owner.path, owner.name)]

    def _list_members(self, path: str, owner_name: str) -> list[Symbol]:
        file = self.codebase.get_file(path)
        symbols = file.symbols.items() if file else ()
        return [symbol for name, symbol in symbols if name.rpartition(".")[0] == owner_name]

    def _choose_reach(self, subject: Subject) -> int:
        """Return the fewest trailing selector segments of `subject` that few symbols share."""
        subject_segments = split_name(subject).segments
        reach = 1
        matches = [segments for _, segments in self._get_symbols_named(subject_segments[-1])]
        while len(matches) > MAX_INITIAL_MATCHES + 1 and reach < len(subject_segments):
            reach += 1
            suffix = subject_segments[-reach:]
            matches = [segments for segments in matches if segments[-reach:] == suffix]
        return reach

    def _get_symbols_named(self, name: str) -> list[tuple[Symbol, list[str]]]:
        """Return each symbol or file whose last selector segment is `name`, with all segments."""

        def load_symbols() -> list[tuple[Symbol, list[str]]]:
            if self._extension is None:
                symbols = self.codebase.find_symbols_named(name)
            else:
                paths = (path for path in self._paths if basename(path) == name)
                symbols = self._get_file_symbols(paths)
            return [(symbol, split_name(symbol).segments) for symbol in symbols]

        return self._symbols_by_name.get(name, load_symbols)

    def _get_file_symbols(self, paths: Iterable[str]) -> list[Symbol]:
        files = map(self.codebase.get_file, paths)
        return [file.file_symbol for file in files if file and file.content_id]


class CandidateFinderCache:
    """The `CandidateFinder`s of one `Codebase`, so that successive batches share their caches."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._finders: dict[str | None, CandidateFinder] = {}

    def group_subjects(self, subjects: Iterable[Subject]) -> dict[CandidateFinder, list[Subject]]:
        """Return the distinct `subjects` by finder, sorted by path since the caches are bounded."""
        batches = defaultdict(list)
        for subject in sorted(dict.fromkeys(subjects), key=lambda subject: subject.path):
            extension = None if subject.name else splitext(subject.selector)[1]
            if extension not in self._finders:
                self._finders[extension] = CandidateFinder(self._codebase, extension)
            batches[self._finders[extension]].append(subject)
        return batches


def _filter_compatible(subject: Subject, symbols: Iterable[Symbol]) -> list[Symbol]:
    """Return the distinct `symbols` in the family of `subject`, except the one at its selector."""
    family = FAMILIES.get(subject.kind, "type")
    by_selector = {
        symbol.selector: symbol for symbol in symbols if FAMILIES.get(symbol.kind, "type") == family
    }
    by_selector.pop(subject.selector, None)
    return list(by_selector.values())
