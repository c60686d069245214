"""Call resolution in Python."""

from support.call_annotations import assert_annotated_calls

TAX_SOURCE = "def rate(): ...\ndef update(): ...\n"


def test_calls_resolve_through_aliases(project_without_git):
    sources = {
        "tax.py": TAX_SOURCE,
        "cart.py": """
            import os
            import tax as t
            from tax import rate as _r
            fee = t.rate
            def total(b):
                _r()  # -> tax.py#rate
                t.rate()  # -> tax.py#rate
                fee()  # -> cart.py#fee tax.py#rate
                local = _r
                local()  # -> tax.py#rate
                dict(a=1).update(b)  # ->
                b.update()  # ->
                os.environ.update()  # ->
                update()  # ->
            def late():
                from tax import update
                update()  # -> tax.py#update
        """,
    }
    assert_annotated_calls(project_without_git, sources)


def test_calls_resolve_through_package_reexports(project_without_git):
    sources = {
        "src/shop/__init__.py": "from . import cart\nfrom .tax import rate as vat\n",
        "src/shop/tax.py": TAX_SOURCE,
        "src/shop/json.py": "def loads(): ...\n",
        "src/shop/all.py": "from .tax import *\nfrom .loop import *\n",
        "src/shop/loop.py": "from .all import *\n",
        "src/shop/cart/__init__.py": """
            import json
            from .. import tax
            from ..loop import update
            def add():
                tax.rate()  # -> src/shop/tax.py#rate
                update()  # -> src/shop/tax.py#update
                json.loads()  # ->
        """,
        "libs/pay/pay/__init__.py": "def charge(): ...\n",
        "space/inner/tool.py": "def run(): ...\n",
        "tests/helpers.py": "def make(): ...\n",
        "tests/test_shop.py": """
            import shop.cart, space.inner.tool
            from shop import vat
            from pay import charge
            from helpers import make
            vat()  # -> src/shop/tax.py#rate
            shop.cart.add()  # -> src/shop/cart/__init__.py#add
            space.inner.tool.run()  # -> space/inner/tool.py#run
            charge()  # -> libs/pay/pay/__init__.py#charge
            make()  # -> tests/helpers.py#make
        """,
    }
    assert_annotated_calls(project_without_git, sources)


def test_local_name_shadows_module_function(project_without_git):
    sources = {
        "a.py": """
            def flush(): ...
            def step(): ...
            def serve():
                def step():
                    flush()  # -> a.py#flush
                step()  # -> a.py#serve.step
            def shadows(flush, *step):
                flush()  # ->
                step()  # ->
            def default(flush=flush()):  # -> a.py#flush
                (lambda step: step())()  # ->
                [step() for step in ()]  # ->
                step()  # -> a.py#step
            class Job:
                def step(self):
                    step()  # -> a.py#step
                first = step(None)  # -> a.py#Job.step
        """
    }
    assert_annotated_calls(project_without_git, sources)


def test_method_calls_resolve_through_inheritance(project_without_git):
    sources = {
        "a.py": """
            class Base:
                def __init__(self): ...
                def save(self):
                    self.check()  # -> a.py#Base.check ?b.py#Right.check
                def check(self): ...
                @classmethod
                def make(cls):
                    return cls()  # -> a.py#Base a.py#Base.__init__
                def copy(self):
                    twin = self.__class__()  # -> a.py#Base a.py#Base.__init__
                    twin.save()  # -> a.py#Base.save
            class Stranger:
                def check(self): ...
        """,
        "b.py": """
            from a import Base
            class Left(Base): ...
            class Right(Base):
                def __init__(self):
                    super().__init__()  # -> a.py#Base.__init__
                def check(self): ...
            class Both(Left, Right):
                def run(self):
                    self.check()  # -> b.py#Right.check
                    self.save()  # -> a.py#Base.save
            class Mine(dict):
                def check(self):
                    super().check()  # ->
        """,
        "c.py": "from b import Left as L\nL()  # -> b.py#Left a.py#Base.__init__\n",
    }
    assert_annotated_calls(project_without_git, sources)


def test_method_calls_resolve_by_receiver_type(project_without_git):
    sources = {
        "a.py": """
            from typing import Optional
            class Cart:
                def add(self): return self
            class Box:
                def add(self): ...
            def new() -> "Cart | None": ...
            class Shop:
                spare: Box
                def __init__(self, cart: Cart):
                    self.cart = cart
                @property
                def box(self) -> Box: ...
                async def sell(self, one: Optional[Cart], many: list[Cart], other):
                    self.cart.add()  # -> a.py#Cart.add
                    self.spare.add()  # -> a.py#Box.add
                    self.box.add()  # -> a.py#Box.add
                    one.add()  # -> a.py#Cart.add
                    many.add()  # ->
                    either: Union[Cart, Annotated[Box, Cart]] = other
                    either.add()  # -> a.py#Cart.add a.py#Box.add
                    other.add()  # -> ?a.py#Cart.add ?a.py#Box.add
                    (await new()).add()  # -> a.py#new a.py#Cart.add
                    it = Cart()
                    it = it.add()  # -> a.py#Cart.add
                    it.add()  # -> a.py#Cart.add
                    it = Box()
                    it.add()  # -> a.py#Box.add
        """
    }
    assert_annotated_calls(project_without_git, sources)


def test_resolution_terminates_on_cycle_or_long_chain(project_without_git):
    assignments = "x = x.f();" * 600
    sources = {
        "a.py": "from b import B, g\nclass A(B):\n  def f(self): return self.f()\ng()  # ->\n",
        "b.py": "from a import A, g\nclass B(A): ...\nA().f().g()  # -> a.py#A a.py#A.f\n",
        "c.py": f"def long(x):\n  {assignments} x{'.f()' * 600}\n",
    }
    assert_annotated_calls(project_without_git, sources)


def test_assignment_does_not_shadow_declared_global(project_without_git):
    source = (
        "_hook = None\ndef run(new):\n  global _hook\n  _hook = new\n  _hook()  # -> a.py#_hook\n"
    )
    assert_annotated_calls(project_without_git, {"a.py": source})
