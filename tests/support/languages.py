"""Direct access to the built-in programming languages."""

from orven_core import Language, Parse
from orven_languages import orven_languages

LANGUAGES: dict[str, Language] = {language.name: language for language in orven_languages()}


def parse_source(language_name: str, source: str) -> Parse:
    return LANGUAGES[language_name].parse("file", source.encode())
