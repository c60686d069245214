"""Languages and frameworks defined by a directory of tree-sitter queries and settings."""

from orven_core.treesitter.framework import TreeSitterFramework
from orven_core.treesitter.indentation import blank
from orven_core.treesitter.language import TreeSitterLanguage
from orven_core.treesitter.syntax import Syntax
from orven_core.treesitter.tokens import nested, source_text

__all__ = ["Syntax", "TreeSitterFramework", "TreeSitterLanguage", "blank", "nested", "source_text"]
