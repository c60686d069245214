"""The JavaScript language, which TypeScript and TSX inherit."""

from orven_languages.javascript.definitions import JsDefinitions
from orven_languages.javascript.facts import JsFacts
from orven_languages.javascript.imports import JsImports
from orven_languages.javascript.references import JsReferences
from orven_languages.javascript.titled_tests import JsTitledTests
from orven_languages.javascript.tokens import JsTokens


class JavaScript(JsDefinitions, JsFacts, JsImports, JsReferences, JsTitledTests, JsTokens):
    """The rules for JavaScript and TypeScript that their queries cannot express."""
