"""The Python language."""

from orven_languages.python.definitions import PythonDefinitions
from orven_languages.python.facts import PythonFacts
from orven_languages.python.imports import PythonImports
from orven_languages.python.indentation import PythonIndentation
from orven_languages.python.tokens import PythonTokens


class Python(PythonDefinitions, PythonFacts, PythonImports, PythonIndentation, PythonTokens):
    """The rules for Python that its queries cannot express."""
