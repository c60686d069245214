"""Finding the file that a path or a module name in a text refers to."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile

SEPARATOR_PATTERN = re.compile(r"[./\\]|::")


class PathMatcher:
    """Matches names against `paths`. A name may be from another machine, or be partial."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._files_by_stem: dict[str, list[tuple[str, list[str], str]]] = defaultdict(list)
        for path in paths:
            stem, _, extension = path.rpartition(".")
            parts = SEPARATOR_PATTERN.split(stem)
            self._files_by_stem[parts[-1]].append((path, parts, extension))

    def find_files(self, name: str) -> list[str]:
        """Return the files whose paths share the most trailing parts with a prefix of `name`."""
        name_parts, overlaps = SEPARATOR_PATTERN.split(name), {}
        for end, stem in enumerate(name_parts, 1):
            for path, parts, extension in self._files_by_stem.get(stem, ()):
                pairs = zip(reversed(parts), reversed(name_parts[:end]), strict=False)
                overlap = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
                # A file name alone matches only if no directory contradicts it.
                is_file_name = name_parts[end:] == [extension] and overlap in (end, len(parts))
                if overlap > 1 or is_file_name:
                    overlaps[path] = overlap
        best_overlap = max(overlaps.values(), default=0)
        return [path for path, overlap in overlaps.items() if overlap == best_overlap]
