"""The stored description of a claim's subject, and the result of locating it."""

import re
from enum import StrEnum
from operator import itemgetter
from typing import Any, NamedTuple, Self

from orven_core.api.symbols import Symbol
from orven_core.code.file_groups import GROUP_KINDS
from orven_core.code.identity.fingerprints import Fingerprint

IDENTICAL = 101
"""The similarity, in percent, that denotes a matching fingerprint."""


class Doubt(StrEnum):
    """Why a claim that followed its subject is stale. The values are part of the store's format."""

    SWAPPED = "swapped"
    COPIED = "copied"
    RENAMED = "renamed"


class Subject(NamedTuple):
    """The data that locates a symbol without an index or a history.

    The field names are part of the store's format. The first seven fields are those of the
    `Symbol` and of its `SymbolFeatures`.
    """

    selector: str
    name: str
    kind: str
    fingerprint: Fingerprint
    sketch: str = ""
    prose: str = ""
    weight: int = 0
    before: str = ""
    """Hashes of the names of the preceding symbols, the nearest first."""
    after: str = ""
    reach: int = 0
    """How many trailing selector segments a symbol in another file must share to be a candidate."""
    anchors: str = ""
    """Hashes of the subject's rarest words."""
    quorum: int = 0
    """How many of `anchors` a symbol in another file must contain to be a candidate."""
    lookalikes: tuple[tuple[str, int], ...] = ()
    """The selector and similarity in percent of each symbol that could be mistaken for it."""
    ceiling: int = 0
    """The highest score, in percent, among the lookalikes that exceeded the limit of the list."""
    members: str = ""
    """Hashes of the names of a type's first members."""
    doubt: str = ""
    """For a recorded move, the `Location.doubt` with which it was followed."""

    @property
    def is_group(self) -> bool:
        return self.kind in GROUP_KINDS

    @property
    def path(self) -> str:
        return get_subject_path(self.selector, self.name)

    def to_json(self) -> dict[str, Any]:
        nested = {"fingerprint": self.fingerprint.to_json(), "lookalikes": dict(self.lookalikes)}
        fields = (self._asdict() | nested).items()
        return {name: value for name, value in fields if value or name not in OPTIONAL_FIELDS}

    @classmethod
    def from_json(cls, data: Any) -> Self:
        """Invert `to_json`. Raise `ValueError` for `data` that it could not have returned."""
        try:
            fingerprint = Fingerprint.from_json(data["fingerprint"])
            lookalikes = tuple(sorted(data["lookalikes"].items()))
            nested = {"fingerprint": fingerprint, "lookalikes": lookalikes}
            subject = cls._make(_get_subject_fields(OPTIONAL_FIELDS | data | nested))
        except (AttributeError, KeyError, TypeError) as error:
            raise ValueError(f"a subject is malformed ({error!r})") from None
        if (
            list(map(type, subject)) != FIELD_TYPES
            or not (0 <= subject.quorum <= 100 and 0 <= subject.weight <= 10**9)
            or not {int}.issuperset(map(type, data["lookalikes"].values()))
            or not (_is_sketch(subject.sketch) and _is_sketch(subject.prose))
        ):
            raise ValueError("a subject has a malformed field")
        return subject


class Location(NamedTuple):
    """The current location of a subject. The subject is missing if `symbol` is None."""

    symbol: Symbol | None = None
    fingerprint: Fingerprint | None = None
    """The current fingerprint of `symbol`."""
    unchanged: bool = False
    """Whether `fingerprint` matches the subject's."""
    candidates: tuple[str, ...] = ()
    """For a missing subject, the selectors that it may have now, the most likely first."""
    doubt: str = ""
    """A `Doubt`, if `symbol` may not be the subject, or may behave differently."""


OPTIONAL_FIELDS = {"members": "", "doubt": ""}
FIELD_TYPES = list(map(type, Subject("", "", "", Fingerprint("", "", ""))))
BASE64_PATTERN = re.compile(r"[A-Za-z0-9+/]*")
_get_subject_fields = itemgetter(*Subject._fields)


def get_subject_path(selector: str, name: str) -> str:
    """Return the path in `selector`. Given `name`, this is exact where `Selector.parse` guesses."""
    return selector.removesuffix(f"#{name}") if name else selector


def _is_sketch(text: str) -> bool:
    return len(text) % 4 == 0 and bool(BASE64_PATTERN.fullmatch(text))
