"""The definitions and fingerprint tokens that a built-in language extracts from source text."""

from orven_core import Definition, Language
from support.languages import LANGUAGES, parse_source


def parse_definitions(language_name: str, source: str) -> dict[str, Definition]:
    """Return the definitions in `source` by qualified name."""
    definitions = parse_source(language_name, source).definitions
    return {definition.name: definition for definition in definitions}


def tokenize_definitions(
    language_name: str, source: str, *definitions: Definition
) -> list[list[str]]:
    return LANGUAGES[language_name].tokens("file", source.encode(), definitions)


def tokenize_file(language: Language, source: str) -> list[str]:
    """Return the tokens of all of `source`, including the code outside its definitions."""
    content = source.encode()
    file_definition = Definition("", "file", 0, len(content), 1, content.count(b"\n") + 1)
    (tokens,) = language.tokens("file", content, [file_definition])
    return tokens
