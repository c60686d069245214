"""The version of a symbol's body: a short hash of its selector and text."""

from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.snapshots import compute_content_id

VERSION_LENGTH = 8


def read_versioned_text(codebase: Codebase, symbol: Symbol) -> tuple[str, str]:
    """Return the text of `symbol` and its version."""
    _, source = codebase.read_source(symbol.path)
    text = symbol.extract_text(source, with_doc_comment=True)
    return text, compute_content_id(f"{symbol.selector}\n{text}".encode())[:VERSION_LENGTH]
