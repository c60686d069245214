"""Rust, where a `use` nests to any depth and a module's path depends on the importer's path."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from orven_core import Definition, Files, Import, Parse, Reference, TreeSitterLanguage, source_text

if TYPE_CHECKING:
    from tree_sitter import Node

CRATE_ROOTS = ("lib.rs", "main.rs")
MODULE_ROOTS = ("mod.rs", *CRATE_ROOTS)
"""The files whose submodules are in the same directory."""
RELATIVE_SEGMENTS = {"self": ".", "super": ".."}


class Rust(TreeSitterLanguage):
    def parse(self, path: str, source: bytes) -> Parse:
        result = super().parse(path, source)
        definitions, links = result.definitions, result.links
        modules = [definition for definition in definitions if definition.kind == "module"]
        imports = [use for tree in links.imports for use in _flatten_use(tree, modules)]
        # The first segment of a path is an implicit import, unless the file binds that name.
        bindings = {use.alias or use.name for use in imports if use.alias != use.module}
        bindings.update(module.name for module in modules)
        imports = [use for use in imports if use.alias != use.module or use.alias not in bindings]
        offsets = {item.name.rpartition(".")[2]: item.start for item in definitions}
        references = [_move_base_reference(item, source, offsets) for item in links.references]
        return result._replace(links=links._replace(imports=imports, references=references))

    def context(self, node: Node) -> list[str]:
        """Return the attributes and header of the `impl` around `node`, without the type's name."""
        impl = node.parent and node.parent.parent
        if impl is None or impl.type != "impl_item":
            return []
        (owner,) = impl.children_by_field_name("type")
        header = [child for child in impl.children[:-1] if child != owner and child.type != "impl"]
        if owner.type != "type_identifier":
            header += owner.children_by_field_name("type_arguments") or [owner]
        previous = impl.prev_sibling
        while previous and (previous.type == "attribute_item" or previous.is_extra):
            header.append(previous)
            previous = previous.prev_sibling
        return [token for child in header for token in _iter_leaf_texts(child) if token != ","]

    def resolve_import(self, module: str, importer: str, files: Files) -> Sequence[str]:
        directory, filename = posixpath.split(importer)
        module_directory = directory if filename in MODULE_ROOTS else importer.removesuffix(".rs")
        segments = module.split("::")
        if segments[0] == "crate":
            stems = [posixpath.join(_find_crate_directory(directory, files), *segments[1:])]
        else:
            segments = [RELATIVE_SEGMENTS.get(segment, segment) for segment in segments]
            # A test or an example is a crate root too, so its modules are in its directory.
            stems = [posixpath.join(base, *segments) for base in (module_directory, directory)]
        for stem in map(posixpath.normpath, stems):
            root_paths = (f"{stem}/{name}".removeprefix("./") for name in MODULE_ROOTS)
            for path in (f"{stem}.rs", *root_paths):
                if path in files.paths():
                    return [path]
        return super().resolve_import(module, importer, files)


def _iter_leaf_texts(node: Node) -> Iterator[str]:
    stack = [node]
    while stack:
        if (node := stack.pop()).is_extra:
            continue
        stack += reversed(node.children)
        if not node.child_count:
            yield source_text(node.text)


def _move_base_reference(reference: Reference, source: bytes, offsets: dict[str, int]) -> Reference:
    """Move the reference to `Trait` in `impl Trait for Type` to the offset that defines `Type`."""
    if reference.kind != "base":
        return reference
    match = re.match(rb">*\w*\s+for\s+(\w+)", source[reference.at : reference.at + 200])
    if match and (type_name := match[1].decode()) in offsets:
        return reference._replace(at=offsets[type_name])
    return reference


def _find_crate_directory(directory: str, files: Files) -> str:
    """Return the nearest ancestor of `directory` that has a crate root, or `directory` itself."""
    for ancestor in (PurePosixPath(directory), *PurePosixPath(directory).parents):
        if any(str(ancestor / name) in files.paths() for name in CRATE_ROOTS):
            return str(ancestor)
    return directory


def _flatten_use(use: Import, inline_modules: Sequence[Definition]) -> Iterator[Import]:
    """Yield one import for each name in `use`. In an inline module, `super` is the same file."""
    depth = sum(module.start <= use.at < module.end for module in inline_modules)
    for path, alias in _parse_use_tree(use.module):
        alias = alias or (use.alias if use.module == path[0] else "")
        for _ in range(depth):
            if path[0] == "super":
                path = path[1:] if path[1:2] == ["super"] else ["self", *path[1:]]
        if len(path) == 1:
            yield use._replace(module=path[0], alias=alias or path[0])
        else:
            yield use._replace(module="::".join(path[:-1]), name=path[-1], alias=alias)


def _parse_use_tree(text: str) -> Iterator[tuple[list[str], str]]:
    """Yield the segments and the alias of each path in a `text` like `a::{self, b as c, d::*}`."""
    prefixes: list[list[str]] = [[]]
    words: list[str] = []
    for token in re.findall(r"\w+|[*{},]", re.sub(r"(?s)//[^\n]*|/\*.*?\*/|\br#", "", text) + ","):
        if token == "{":
            prefixes.append(prefixes[-1] + words)
        elif token not in "},":
            words.append(token)
            continue
        elif words:
            path, alias = (words[:-2], words[-1]) if words[-2:-1] == ["as"] else (words, "")
            yield prefixes[-1] if path == ["self"] and prefixes[-1] else prefixes[-1] + path, alias
        if token == "}" and len(prefixes) > 1:
            prefixes.pop()
        words = []
