"""The `Language` implementation that every format in this package uses."""

import hashlib
import pkgutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from orven_core import Definition, Files, Language, Naming, Parse
from orven_infra.resource_builder import ResourceBuilder
from orven_infra.targets import resolve_module


class Manifest(Language):
    """A file format whose symbols are resources.

    `reader` is the `module:function` in this package that fills a `ResourceBuilder`. It is
    imported on first use.
    """

    naming = Naming(special_names=".*")  # A resource is deployed and referred to by its name.

    def __init__(self, name: str, files: Sequence[str], reader: str, sparse: bool = False) -> None:
        self.name = name
        self.files = tuple(files)
        self.sparse = sparse
        self._reader = reader

    @cached_property
    def version(self) -> str:
        """A hash of this package's source code."""
        source = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.rglob("*.py")))
        return hashlib.sha256(source.replace(b"\r\n", b"\n")).hexdigest()[:12]

    def parse(self, path: str, source: bytes) -> Parse:
        return self._read_resources(path, source).build_parse()

    def tokens(
        self, path: str, source: bytes, definitions: Sequence[Definition]
    ) -> list[list[str]]:
        """Return each definition's tokens, or its lines if it is broken or has no tokenizer."""
        builder = self._read_resources(path, source)
        tokenizers = {(item.name, item.start): item.tokenizer for item in builder.resources}
        if builder.file_tokenizer and not builder.error_offsets:
            tokenizers["", 0] = builder.file_tokenizer
        tokenize_lines = super().tokens
        return [
            list(tokenizer())
            if not part.broken and (tokenizer := tokenizers.get((part.name, part.start)))
            else tokenize_lines(path, source, [part])[0]
            for part in definitions
        ]

    def resolve_import(self, module: str, importer: str, files: Files) -> Sequence[str]:
        return resolve_module(module, importer, files.paths())

    def _read_resources(self, path: str, source: bytes) -> ResourceBuilder:
        builder = ResourceBuilder(path, source)
        pkgutil.resolve_name(f"{__package__}.{self._reader}")(builder)
        return builder
