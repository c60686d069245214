"""Single-file components. Script blocks are parsed at their offsets, with the markup blanked."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from orven_core import ContextSpan, Definition, Files, Language, Parse, TreeSitterLanguage, blank

# The grammars for this markup end a tag at a quoted `>`, and parse tags in `{{ "<script>" }}`.
MARKUP_PATTERN = re.compile(
    rb"""
      <!--.*?(?:-->|\Z)
    | \{[^{}]*+\}
    | <(?P<raw>style|svelte:head)[\s>].*?(?:</(?P=raw)\s*>|\Z)
    | <(?P<close>/)template\s*>
    | <(?P<tag>script|template)(?P<attributes>\s(?:"[^"]*+"|'[^']*+'|[^"'<>])*+)?>
    """,
    re.DOTALL | re.VERBOSE,
)
SCRIPT_END_PATTERN = re.compile(rb"</script\s*>")
LANG_ATTRIBUTE_PATTERN = re.compile(
    rb"""\s(?:lang|type)\s*=\s*["']?(?:text/|application/)?(?!module)([\w+]+)"""
)


class SingleFileComponent(TreeSitterLanguage):
    """Vue or Svelte, which delegate to the language of their script blocks."""

    @cached_property
    def version(self) -> str:
        return f"{super().version}-{self._script_languages['tsx'].version}"

    def parse(self, path: str, source: bytes) -> Parse:
        language, script, _ = self._split_source(source)
        return language.parse(path, script)

    def tokens(
        self, path: str, source: bytes, definitions: Sequence[Definition]
    ) -> list[list[str]]:
        """Return the script tokens of `definitions`. The whole file also has the markup's lines."""
        language, script, markup = self._split_source(source)
        lines = markup.decode("utf-8-sig", "backslashreplace").splitlines()
        pairs = zip(definitions, language.tokens(path, script, definitions), strict=True)
        return [tokens if definition.name else [*tokens, *lines] for definition, tokens in pairs]

    def find_context_spans(self, path: str, source: bytes) -> Sequence[ContextSpan]:
        language, script, _ = self._split_source(source)
        return language.find_context_spans(path, script)

    def resolve_import(self, module: str, importer: str, files: Files) -> Sequence[str]:
        return self._script_languages["typescript"].resolve_import(module, importer, files)

    def _split_source(self, source: bytes) -> tuple[Language, bytes, bytes]:
        """Return the scripts' language, `source` with the markup blanked, and the markup."""
        names_by_lang: dict[str, str] = self.settings["scripts"]
        script, markup = bytearray(blank(source)), bytearray()
        name, offset = "javascript", 0
        for lang, start, end in _iter_script_blocks(source):
            if lang in names_by_lang:
                script[start:end] = source[start:end]
                markup += source[offset:start]
                offset = end
                # If one block is TypeScript, JavaScript blocks are parsed as TypeScript too.
                name = names_by_lang[lang] if name == "javascript" else name
        return self._script_languages[name], bytes(script), bytes(markup + source[offset:])

    @cached_property
    def _script_languages(self) -> dict[str, TreeSitterLanguage]:
        names = set(self.settings["scripts"].values())
        directory = Path(__file__).parent
        languages = {name: TreeSitterLanguage.load(directory.parent / name) for name in names}
        for language in languages.values():
            language.folders.append(directory)  # Adds the patterns in vue/definitions.scm.
        return languages


def _iter_script_blocks(source: bytes) -> Iterator[tuple[str, int, int]]:
    """Yield the `lang`, start and end of each script that is not in a comment or a template."""
    offset = template_depth = 0
    while match := MARKUP_PATTERN.search(source, offset):
        offset, attributes = match.end(), match["attributes"] or b""
        if match["close"]:
            template_depth = max(template_depth - 1, 0)
        elif attributes.endswith(b"/"):
            continue
        elif match["tag"] == b"template":
            template_depth += 1
        elif match["tag"] and not template_depth:
            end_tag = SCRIPT_END_PATTERN.search(source, offset)
            end = end_tag.start() if end_tag else len(source)
            lang = LANG_ATTRIBUTE_PATTERN.search(attributes)
            yield lang[1].decode() if lang else "js", offset, end
            offset = end
