"""The definitions that the Python, JavaScript and TypeScript parsers report."""

import pytest

from support.languages import parse_source

JAVASCRIPT_CASES = [
    ("export const load = async (id) => { const step = () => 1 }", "load:function"),
    ("const MAX = 3; let n; rows.map(r => r.id); watch({ next() {} })", "MAX:constant n:variable"),
    (
        "class A { #p() {} f = () => 1; n = 1; get x() {} }",
        "A:class A.#p:method A.f:method A.x:method",
    ),
    (
        "const api = { get() {}, v: { put: () => 1 } }",
        "api:constant api.get:function api.v.put:method",
    ),
    ("export default function () {}", "default:function"),
    ("export default class { m() {} }", "default:class default.m:method"),
    ("export default known", ""),
    ("exports.a = function () {}; module.exports.B = 1; exports.c = c", "a:function B:constant"),
    ("module.exports = function named() {}", "named:function"),
    ("A.prototype.m = function () {}; B.prototype = { n() {} }", "A.m:method B.n:method"),
    ("const fs = require('fs'); (function () { var f = function () {} })()", "f:function"),
    ("(function () { var f = function () {} }).call(this)", "f:function"),
    ("(function (make) { make() })(function () { A.f = function () {} })", "A.f:method"),
    ("rows.map(function () { var f = function () {} })", ""),
]
CASES = [
    *((name, *case) for case in JAVASCRIPT_CASES for name in ("javascript", "typescript", "tsx")),
    ("typescript", "function f(a: A): void; function f(a) {}", "f:function f:function"),
    ("typescript", "namespace N { export const x = 1 }", "N:module N.x:constant"),
    ("typescript", "interface I { m(): void; n: 1 } type T = 1", "I:interface I.m:method T:type"),
    (
        "typescript",
        "abstract class A { abstract m(): void } enum E {}",
        "A:class A.m:method E:enum",
    ),
    ("python", "type A[T] = int\nB: TypeAlias = int", "A:type B:type"),
    ("python", "A, (b, *C) = d = f()", "A:constant b:variable C:constant d:variable"),
    ("python", "if a:\n try: X = 1\n except E: X = 2", "X:constant X:constant"),
    ("python", "def f():\n if a: X = 1\nif __name__ == '__main__': y = 1", "f:function"),
]


@pytest.mark.parametrize(("language", "source", "expected"), CASES)
def test_parser_reports_kind_of_each_definition(language, source, expected):
    definitions = parse_source(language, source).definitions
    labels = [f"{definition.name}:{definition.kind}" for definition in definitions]
    assert sorted(labels) == sorted(expected.split())


@pytest.mark.parametrize(
    ("language", "body"),
    [
        ("python", "@retry(3)\ndef send():\n    pass"),
        ("typescript", "@Service()\nexport class Mail {\n}"),
        ("javascript", "export const load = async (id) => {\n  return id;\n};"),
    ],
)
def test_definition_span_includes_decorators_or_export(language, body):
    source = f"'größe'\n\n{body}\n\nnext()\n"
    (definition,) = parse_source(language, source).definitions
    assert source.encode()[definition.start : definition.end].decode() == body
    assert (definition.line, definition.end_line) == (3, 5)
