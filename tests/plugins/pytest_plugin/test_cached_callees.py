"""What a test depends on when an earlier test has filled the cache that it reads."""

import re

from support.pytest_project import PytestRepository

HELPERS = """\
def by_import(): return "by_import"
def by_module(): return "by_module"
def by_package(): return "by_package"
def by_export(): return "by_export"
def namesake(): return "unused_function"
"""
LIBRARY = """\
import functools
import re
from collections import defaultdict

import shop.helpers
from shop import by_export, helpers
from shop.helpers import by_import as renamed

def by_table(): return "by_table"
def by_attribute(): return "by_attribute"
def namesake(): return 1
TABLE = {"key": by_table}
FACTORIES = {"key": lambda: Late()}
REGISTRY = []

def register(cls):
    REGISTRY.append(cls)
    return cls

@register
class Plugin:
    def run(self): return "registered"

class Late:
    def __init__(self): self.text = "lambda"

class Default:
    def __init__(self): self.text = "default"

class Factory:
    def __init__(self): self.text = "factory"

class Base:
    def __init__(self): self.text = "base"
    @property
    def size(self): return "property"
    @size.setter
    def size(self, value): pass

class Child(Base):
    handlers: dict = {"key": by_attribute}
    other = 1
    def __len__(self): return len("operator")
    @classmethod
    def create(cls): return cls()
    def describe(self):
        self.size = self.stream = 1
        return self.size, self.stream, len(self), self.handlers["key"]()

class Annotation:
    def __init__(self): self.text = "unused_constructor"
    def compile(self): return "unused_method"
    def stream(self): return "unused_attribute"

class Unknown:
    def describe(self): return "unused_class"

@functools.cache
def compute(option: Annotation = None, cls=Default):
    return (
        renamed(), helpers.by_module(), shop.helpers.by_package(), by_export(), namesake(),
        TABLE["key"](), FACTORIES["key"](), REGISTRY[0]().run(), cls(), defaultdict(Factory)[0],
        Child.create().describe(), re.compile("a"),
    )
"""
FILES = {"src/shop/helpers.py": HELPERS, "src/shop/library.py": LIBRARY}


def test_set_has_exactly_the_callees_of_a_cached_function(tmp_path):
    project = PytestRepository(tmp_path / "project")
    for path, source in FILES.items():
        project.write(path, source)
    project.write("src/shop/__init__.py", "from shop.helpers import by_export\n")
    project.write(
        "test_cache.py",
        "from shop.library import compute\n"
        "def test_first():\n    assert compute()\n"
        "def test_second():\n    assert compute()\n",
    )
    project.propose_claims({"cached": ("compute", "test_second")})
    project.run_pytest("--orven")
    wrong_literals = []
    for path, source in FILES.items():
        for literal in re.findall(r'(?:return |text = |len\()("\w+")', source):
            project.write(path, source.replace(literal, '"other"'))
            is_active = project.list_claims()["cached"]["status"] == "active"
            wrong_literals += [literal] * (is_active != ("unused" in literal))
        project.write(path, source)
    assert wrong_literals == []
