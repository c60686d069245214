"""Python's tokens differ exactly when the syntax trees do. The `ast` module is the oracle."""

import ast
import importlib
import inspect
import io
import random
import textwrap
import tokenize
import warnings
from itertools import islice

import pytest

from orven_core import Definition
from support.languages import LANGUAGES

MODULES = ["argparse", "asyncio.tasks", "dataclasses", "difflib", "fractions", "textwrap", "typing"]
INSERTIONS = [
    *"( ) [ ] , , : * ** - ~ . = == not await async yield lambda: None 0 x @ ; / f r b".split(),  # noqa: SIM905
    *(" ", "\n", "\\", "    ", "''", "{", "}"),
]
# Each `_` stands for a subexpression.
EXPRESSION_TEMPLATES = [
    *(f"_ {operator} _" for operator in "+ - * ** | & << < in is and or".split()),  # noqa: SIM905
    *("-_", "not _", "await _", "_.a", "_[_]", "_[_,]", "_[_:_]", "_(_)", "_(*_)", "_(k=_)"),
    *("(_)", "(_)", "(_)", "(_)", "(_,)", "_, _", "[_]", "[*_]", "{_: _}", "{**_}", "(n := _)"),
    *("_ if _ else _", "lambda: _", "(yield _)", "[_ for i in _]", "[i for i in _ if _]"),
]


class TreeNormalizer(ast.NodeTransformer):
    """Removes the details that a syntax tree records but that do not affect behaviour."""

    def visit_FunctionDef(self, node):
        if ast.get_docstring(node, clean=False) is not None:
            del node.body[0]
        return self.generic_visit(node)

    visit_AsyncFunctionDef = visit_ClassDef = visit_FunctionDef  # noqa: N815

    def visit_Constant(self, node):
        return ast.Constant(node.value)

    def visit_JoinedStr(self, node):
        if all(isinstance(value, ast.Constant) for value in node.values):
            return ast.Constant("".join(value.value for value in node.values))
        return self.generic_visit(node)

    def visit_Delete(self, node):
        if len(node.targets) == 1 and isinstance(node.targets[0], ast.Tuple):
            node.targets = node.targets[0].elts
        return self.generic_visit(node)

    def visit_BoolOp(self, node):
        first_operand, *later_operands = self.generic_visit(node).values
        if isinstance(first_operand, ast.BoolOp) and type(first_operand.op) is type(node.op):
            node.values = first_operand.values + later_operands
        return node


def compute_tokens(source):
    """Return the fingerprint tokens of the whole of `source`."""
    content = source.encode()
    file_definition = Definition("", "file", 0, len(content), 1, 1)
    return LANGUAGES["python"].tokens("file", content, [file_definition])


def dump_normalized_tree(source):
    """Return the normalized syntax tree of `source` as text, or None on a syntax error."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.dump(TreeNormalizer().visit(ast.parse(source)))
        except SyntaxError:
            return None


def iter_function_sources(module_name):
    """Yield the source of each short function in the module `module_name`."""
    module_source = inspect.getsource(importlib.import_module(module_name))
    lines = module_source.splitlines(keepends=True)
    for node in ast.walk(ast.parse(module_source)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            first_line = min(part.lineno for part in (node, *node.decorator_list))
            source = textwrap.dedent("".join(lines[first_line - 1 : node.end_lineno]))
            if len(source) < 1500 and dump_normalized_tree(source):
                yield source


def iter_mutants(source, rng):
    """Yield an endless sequence of copies of `source`, each with one random edit.

    An edit deletes, replaces, inserts, splits or parenthesizes tokens, or reindents a line.
    """
    line_offsets = [0]
    for line in source.splitlines(keepends=True):
        line_offsets.append(line_offsets[-1] + len(line))
    spans = [
        tuple(line_offsets[row - 1] + column for row, column in (token.start, token.end))
        for token in tokenize.generate_tokens(io.StringIO(source).readline)
        if token.string.strip()
    ]
    while True:
        index = rng.randrange(len(spans))
        start, end = spans[index]
        replacement = source[slice(*rng.choice(spans))]
        group_end = rng.choice(spans[index : index + 7])[1]
        split_offset, line_offset = rng.randint(start, end), rng.choice(line_offsets)
        yield source[:start] + source[end:]
        yield source[:start] + replacement + source[end:]
        yield source[:start] + rng.choice(INSERTIONS) + source[start:]
        yield source[:split_offset] + rng.choice(INSERTIONS) + source[split_offset:]
        group = source[start:group_end] + rng.choice(["", ","])
        yield f"{source[:start]}({group}){source[group_end:]}"
        yield source[:line_offset] + "    " + source[line_offset:]
        yield source[:line_offset] + source[line_offset:].removeprefix("    ")


def generate_expression(rng, depth):
    if not depth:
        return "x"
    prefix, *separators = rng.choice(EXPRESSION_TEMPLATES).split("_")
    return prefix + "".join(
        generate_expression(rng, rng.randrange(depth)) + separator for separator in separators
    )


@pytest.mark.parametrize("module_name", MODULES)
def test_tokens_change_with_every_semantic_mutation(module_name):
    rng, semantic_mutant_count = random.Random(module_name), 0
    for source in iter_function_sources(module_name):
        original_tree, original_tokens = dump_normalized_tree(source), compute_tokens(source)
        for mutant in islice(iter_mutants(source, rng), 21):
            if dump_normalized_tree(mutant) not in (None, original_tree):
                semantic_mutant_count += 1
                assert compute_tokens(mutant) != original_tokens, mutant
    assert semantic_mutant_count > 20


@pytest.mark.parametrize("module_name", MODULES)
def test_tokens_are_unchanged_by_ast_round_trip(module_name):
    sources = list(iter_function_sources(module_name))
    assert len(sources) > 0
    for source in sources:
        assert compute_tokens(ast.unparse(ast.parse(source))) == compute_tokens(source), source


def test_tokens_distinguish_parentheses_that_regroup():
    rng, valid_variant_count = random.Random(1), 0
    for _ in range(1000):
        expression = generate_expression(rng, 4)
        word_boundaries = [
            offset
            for offset in range(len(expression) + 1)
            if not expression[max(offset - 1, 0) : offset + 1].isalpha()
        ]
        variants = [f"y = {expression}"]
        for _ in range(12):
            start, end = sorted(rng.choices([0, *word_boundaries, len(expression)], k=2))
            variants.append(f"y = {expression[:start]}({expression[start:end]}){expression[end:]}")
        first_by_tokens = {}
        for variant in variants:
            if tree := dump_normalized_tree(variant):
                valid_variant_count += 1
                tokens = repr(compute_tokens(variant))
                first_tree, first_variant = first_by_tokens.setdefault(tokens, (tree, variant))
                assert first_tree == tree, (first_variant, variant)
    assert valid_variant_count > 1000
