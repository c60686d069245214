"""Detects the dialect of a YAML or JSON file. Most files match none, and are not parsed.

A dialect is a module of this package with the functions `read_documents` and `is_malformed`, and
with `matches_document` if it can be detected by content.
"""

import re
from importlib import import_module
from itertools import chain

from orven_infra.resource_builder import ResourceBuilder

# Each dialect's module, the file names that identify it, and the substrings that a file with any
# other name must contain.
DIALECTS = (
    ("npm", r"package\.json", ()),
    ("compose", r"(docker-)?compose([.-].*)?\.ya?ml", (b"services",)),
    ("serverless", r"serverless\.(ya?ml|json)", (b"functions", b"provider", b"service")),
    ("cloudformation", "", ()),
    ("kubernetes", r"kustomization\.ya?ml", (b"metadata",)),
)
# The text before a top-level key: a BOM, stray indentation or a quote.
KEY_START = rb"(?m)^[^\w\n#]{0,6}"
# The substrings alone are common in lock files and data, so each of these must also match. They
# tolerate syntax errors, so that a malformed file is recognized too.
KEY_PATTERNS = {
    "compose": (KEY_START + rb"services\b", rb"\b(?:image|build)\W{0,3}:"),
    "serverless": (KEY_START + rb"functions\b", KEY_START + rb"provider\b"),
    "cloudformation": (
        rb"Resources|AWSTemplateFormatVersion",
        rb"Type\W+\w+::\w|AWSTemplateFormatVersion|\n +Properties:",
    ),
    "kubernetes": (KEY_START + rb"(?:apiVersion\b|kind\W+[A-Z])",),
}
HELM_PATTERN = re.compile(rb"""\{\{-?\s*(?:\$?\.(?:Values|Release|Chart)\b|include ")""")
TEMPLATE_PATTERN = re.compile(rb"\{\{(?!resolve:)|\{%|<%")
UNQUOTED_TEMPLATE_PATTERN = re.compile(rb"(?m)^[^\n\"'#]*?(?:%s)" % TEMPLATE_PATTERN.pattern)


def read_yaml(builder: ResourceBuilder) -> None:
    """Add the file's resources and errors to `builder`, using the first dialect that matches.

    Skip Helm charts, and files that are not valid data until a template engine has rendered them.
    """
    source = builder.source
    name_matches = [name for name, files, _ in DIALECTS if re.fullmatch(files, builder.file_name)]
    candidates = name_matches or [
        name
        for name, _, substrings in DIALECTS
        if name in KEY_PATTERNS and all(substring in source for substring in substrings)
        if all(re.search(pattern, source) for pattern in KEY_PATTERNS[name])
    ]
    if not candidates or HELM_PATTERN.search(source):
        return
    from orven_infra.yaml_tree import load_documents  # PyYAML is slow to import.  # noqa: PLC0415

    documents, error_offsets = load_documents(source)
    if TEMPLATE_PATTERN.search(source) and (
        any(_is_template_error(source, offset) for offset in error_offsets)
        or any(key == "{{" for document in documents for key, _ in document.iter_nodes())
    ):
        return
    builder.error_offsets = error_offsets
    for name in candidates:
        dialect = import_module(f"{__package__}.{name}")
        builder.is_malformed |= any(
            root.text or dialect.is_malformed(root, bool(name_matches)) for root in documents
        )
        matches = documents if name_matches else list(filter(dialect.matches_document, documents))
        dialect.read_documents(builder, matches)
        if name_matches or builder.resources:
            builder.file_tokenizer = lambda: chain(*(root.iter_tokens() for root in documents))
            return


def _is_template_error(source: bytes, offset: int) -> bool:
    """Return whether template syntax explains the error at `offset`, which may end the file."""
    if offset == len(source):
        return bool(UNQUOTED_TEMPLATE_PATTERN.search(source))
    line = source[source.rfind(b"\n", 0, offset) + 1 :].partition(b"\n")[0]
    return bool(TEMPLATE_PATTERN.search(line))
