"""The query-driven `Language`. docs/languages.md describes a language's directory."""

from __future__ import annotations

import hashlib
import pkgutil
from bisect import bisect_right
from collections import ChainMap
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from orven_core.api.dependencies import DependencyRules
from orven_core.api.errors import PluginDefinitionError
from orven_core.api.languages import Definition, Files, Language, Naming, Parse, StubTemplate
from orven_core.api.links import Fact, Scoping
from orven_core.api.semantics import ContextSpan
from orven_core.treesitter.definitions import extract_definitions
from orven_core.treesitter.links import extract_facts, extract_links
from orven_core.treesitter.masks import mask_rejected_syntax
from orven_core.treesitter.minor_definitions import extract_minor_definitions
from orven_core.treesitter.module_resolver import ModuleResolver, find_declared_modules
from orven_core.treesitter.omissions import TruncatedParse, reaches_depth_limit
from orven_core.treesitter.queries import compile_query, expand_predicates, read_query_file
from orven_core.treesitter.recovery import recover_from_errors
from orven_core.treesitter.semantics import Semantics
from orven_core.treesitter.settings import (
    LANGUAGE_FILE,
    check_keys,
    load_language_settings,
    load_toml,
)
from orven_core.treesitter.syntax import Syntax, match_with_timeout, parse_with_timeout
from orven_core.treesitter.tokens import Tokenizer
from orven_core.treesitter.vocabulary import LANGUAGE_KEYS

if TYPE_CHECKING:
    import tree_sitter

QUERY_NAMES = ("definitions", "references", "facts")
EXTRACTOR_VERSION = b"3"  # Increment when the extractors' output changes for the same directory.

ParsedTrees = list[tuple["TreeSitterLanguage", Syntax]]
_parsed_trees: ContextVar[ParsedTrees] = ContextVar("parsed_trees")


class TreeSitterLanguage(Language):
    """A language defined by a directory with `language.toml` and query files."""

    _pending_semantics: Semantics | None = None
    """The analysis of `find_context_spans`, which the call of `tokens` that follows reuses."""

    def __init__(self, folder: Path) -> None:
        self.folders, self.settings = load_language_settings(folder)
        try:
            self.name = self.settings["name"]
            self.files = tuple(self.settings["files"])
            self.scoping = Scoping(**self.settings.get("scoping", {}))
            self.naming = Naming(**self.settings.get("naming", {}))
            self.stub_template = StubTemplate(**self.settings.get("stub", {}))
        except (KeyError, TypeError) as error:
            for directory in self.folders:
                check_keys(directory / LANGUAGE_FILE, LANGUAGE_KEYS)
            problem = f"a key is missing or invalid: {error}"
            raise PluginDefinitionError(folder / LANGUAGE_FILE, 1, problem) from error
        self._module_resolver: ModuleResolver | None = None

    @classmethod
    def load(cls, folder: Path) -> TreeSitterLanguage:
        """Return the language in `folder`, as an instance of its `class` setting if it has one."""
        subclass = load_language_settings(folder)[1].get("class")
        language: TreeSitterLanguage = (pkgutil.resolve_name(subclass) if subclass else cls)(folder)
        return language

    @cached_property
    def version(self) -> str:
        """A hash of the files in the language's directory and in those that it inherits."""
        digest = hashlib.sha256(EXTRACTOR_VERSION)
        for directory in self.folders:
            for file in sorted(directory.glob("*.*")):
                digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
        return digest.hexdigest()[:12]

    @cached_property
    def dependency_rules(self) -> DependencyRules | None:
        """The rules in dependencies.toml, whose keys override the inherited ones."""
        files = filter(Path.is_file, (path / "dependencies.toml" for path in self.folders))
        tables = list(map(load_toml, files))
        return DependencyRules(**ChainMap(*reversed(tables))) if tables else None

    @cached_property
    def grammar(self) -> tree_sitter.Language:
        """The `grammar` setting, loaded: a bundled name, or `module:function` from a package."""
        name = self.settings["grammar"]
        if ":" in name:
            from tree_sitter import Language as Grammar  # noqa: PLC0415

            return Grammar(pkgutil.resolve_name(name)())
        from tree_sitter_language_pack import get_language  # noqa: PLC0415

        return get_language(name)

    def query_text(self, name: str) -> str:
        """Return the patterns in `name`.scm, inherited ones first."""
        files = (directory / f"{name}.scm" for directory in self.folders)
        return "".join(read_query_file(file) for file in files if file.is_file())

    def list_query_files(self) -> list[Path]:
        """Return the query files in the language's directory and in those that it inherits."""
        return [file for directory in self.folders for file in sorted(directory.glob("*.scm"))]

    def compile_queries(self) -> dict[str, tree_sitter.Query]:
        """Compile all queries now, and return those that `syntax` does not run, by name."""
        _ = self._combined_query
        return {"semantics": self._semantics_query, "fingerprint": self._fingerprint_query}

    def tree(self, source: bytes, ranges: Sequence[tree_sitter.Range] = ()) -> tree_sitter.Tree:
        """Return the syntax tree of `source`, or of its `ranges` if any are given.

        Override it to blank out text that the grammar cannot parse. Offsets must not change.
        """
        from tree_sitter import Parser  # noqa: PLC0415

        return parse_with_timeout(Parser(self.grammar, included_ranges=ranges or None), source)

    def syntax(self, source: bytes) -> Syntax:
        """Return the tree and query matches of `source`, with each syntax error contained."""
        syntax = self._parse_and_match(source)
        if not syntax.root.has_error:
            return syntax
        reparse, settings = self._parse_and_match, self.settings
        syntax = mask_rejected_syntax(syntax, reparse, settings.get("masks", ()))
        masked_source = b"" if syntax.source == source else syntax.source
        if syntax.root.has_error:
            syntax = recover_from_errors(syntax, reparse, settings.get("unreadable"))
        return syntax._replace(source=source, masked_source=masked_source)

    def parse(self, path: str, source: bytes) -> Parse:
        syntax = self.syntax(source)
        _parsed_trees.get([]).append((self, syntax))
        definitions = extract_definitions(syntax, self.settings.get("definitions", {}))
        links = extract_links(syntax, self.settings.get("references", {}))
        modules = find_declared_modules(source, self.settings.get("imports", {}))
        links = links._replace(facts=self.facts(path, syntax, definitions), modules=modules)
        parse_type = TruncatedParse if reaches_depth_limit(syntax.root, definitions) else Parse
        minor = extract_minor_definitions(syntax, definitions, self.settings)
        return parse_type(definitions, links, bool(syntax.errors), minor_definitions=minor)

    def facts(self, path: str, syntax: Syntax, found: Sequence[Definition]) -> list[Fact]:
        """Return the entry points and environment variables that facts.scm captures.

        Override it to add those that a query cannot express. `found` is the file's definitions.
        """
        return extract_facts(syntax)

    def tokens(
        self, path: str, source: bytes, definitions: Sequence[Definition]
    ) -> list[list[str]]:
        if not definitions:
            return []
        semantics = self._take_semantics(source)
        return Tokenizer(self, semantics, self._fingerprint_query, definitions).build_tokens()

    def find_context_spans(self, path: str, source: bytes) -> Sequence[ContextSpan]:
        if not self._has_semantics:
            return ()
        self._pending_semantics = semantics = self._take_semantics(source)
        return semantics.find_context_spans()

    def get_name_marker(self, source: bytes) -> Callable[[str, int], str]:
        """Return a function that marks the name at an offset, for `tokens` that use a lexer."""
        return self._take_semantics(source).variables.mark_name

    def context(self, node: tree_sitter.Node) -> Sequence[str]:
        """Return tokens for code outside the definition at `node` that affects its meaning."""
        return ()

    def resolve_import(self, module: str, importer: str, files: Files) -> Sequence[str]:
        resolver, paths = self._module_resolver, files.paths()
        if resolver is None or resolver.paths is not paths:
            resolver = ModuleResolver(paths, self.files, self.settings.get("imports", {}))
            self._module_resolver = resolver
        return resolver.resolve_module(module, importer, files)

    def _take_semantics(self, source: bytes) -> Semantics:
        semantics, self._pending_semantics = self._pending_semantics, None
        if semantics and semantics.syntax.source == source:
            return semantics
        syntax = self.syntax(source)._replace(source=source)  # An override may have altered it.
        return Semantics(syntax, self._semantics_query, self.settings.get("semantics", {}))

    def _parse_and_match(self, source: bytes) -> Syntax:
        query, query_names = self._combined_query
        syntax = Syntax(source, self.tree(source).root_node, {name: [] for name in QUERY_NAMES})
        match_lists = [syntax.matches[name] for name in query_names]
        for pattern_index, match in match_with_timeout(query, syntax.root):
            match_lists[pattern_index].append(match)
        return syntax

    def _compile_query(self, text: str) -> tree_sitter.Query:
        return compile_query(self.grammar, text, self.list_query_files())

    @cached_property
    def _combined_query(self) -> tuple[tree_sitter.Query, list[str]]:
        """All `QUERY_NAMES` as one query, to walk the tree once, and the name for each pattern."""
        texts = [self.query_text(name) for name in QUERY_NAMES]
        query = self._compile_query("".join(texts))
        ends = list(accumulate(len(expand_predicates(text).encode()) for text in texts))
        starts = map(query.start_byte_for_pattern, range(query.pattern_count))
        return query, [QUERY_NAMES[bisect_right(ends, start)] for start in starts]

    @cached_property
    def _fingerprint_query(self) -> tree_sitter.Query:
        return self._compile_query(self.query_text("fingerprint"))

    @cached_property
    def _has_semantics(self) -> bool:
        return bool(self.query_text("semantics"))

    @cached_property
    def _semantics_query(self) -> tree_sitter.Query:
        return self._compile_query(self.query_text("semantics"))


def parse_with_syntax(language: Language, path: str, source: bytes) -> tuple[Parse, ParsedTrees]:
    """Return the parse of `source` by `language`, and the trees that it was extracted from.

    A language may delegate to another, or rebuild its result, so the trees are passed beside it.
    """
    trees: ParsedTrees = []
    token = _parsed_trees.set(trees)
    try:
        return language.parse(path, source), trees
    finally:
        _parsed_trees.reset(token)
