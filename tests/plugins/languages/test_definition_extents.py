"""The line ranges, signatures and doc comments of definitions."""

# ruff: noqa: E501

import pytest

from support.language_output import parse_definitions
from support.languages import parse_source

# For each language: source text, and the kind, name and line range of each definition in it.
SAMPLES = {
    "ruby": (
        """\
module Shop
  # Holds items.
  class Cart < Base
    # The limit.
    QUERY = <<~SQL
      select 1
    SQL
    attr_reader :items, :owner
    def self.empty = new
    class << self
      def load(id); end
    end
    private def total=(value)
      @total = value
    end
  end
  def helper; end
end
Point = Struct.new(:x) do
  def +(other) = other
end
""",
        """\
module Shop 1-18
class Shop.Cart 3-16
constant Shop.Cart.QUERY 5-7
property Shop.Cart.items 8-8
property Shop.Cart.owner 8-8
method Shop.Cart.empty 9-9
method Shop.Cart.load 11-11
method Shop.Cart.total= 13-15
method Shop.helper 17-17
class Point 19-21
method Point.+ 20-20
""",
    ),
    "php": (
        """\
<?php
namespace App\\Shop;

/** Holds items. */
#[Entity]
final class Cart extends Base {
    const A = 1, B = 2;
    public static function empty(): self { return array_map(fn($x) => $x, []); }
}
interface Priced { function price(); }
function helper() {}
""",
        """\
class Cart 5-9
constant Cart.A 7-7
constant Cart.B 7-7
method Cart.empty 8-8
interface Priced 10-10
method Priced.price 10-10
function helper 11-11
""",
    ),
    "kotlin": (
        """\
package app.shop
import app.Base

/** Holds items. */
class Cart
// Made by the shop.
internal constructor(val base: Base) : Base by base {
    val size: Int
        get() = 1
    companion object { fun empty() = 1 }
    fun `adds an item`() { val local = 1 }
}
interface Priced { fun price(): Int }
@JvmName("help")
fun <T> List<T>.helper() {}
""",
        """\
class Cart 5-12
property Cart.size 8-9
method Cart.empty 10-10
method Cart.adds an item 11-11
interface Priced 13-13
method Priced.price 13-13
function helper 14-15
""",
    ),
    "swift": (
        """\
/// Holds items.
@MainActor
struct Cart<T> {
    init() { done(.success(())) }
    #if os(iOS)
    var size: Int { 1 }
    #endif
    static func == (a: Cart, b: Cart) -> Bool { let local = 1 }
}
extension Array<Int> { func total() -> Int { 0 } }
protocol Priced { func price() -> Int }
""",
        """\
struct Cart 2-9
method Cart.init 4-4
property Cart.size 6-6
method Cart.== 8-8
method Array.total 10-10
interface Priced 11-11
method Priced.price 11-11
""",
    ),
    "scala": (
        """\
package app.shop

/** Holds items. */
@entity
case class Cart(size: Int) {
  def ::(item: Int): Cart = { val local = 1; this }
}
object Cart:
  def empty =
    Cart(0)

trait Priced { def price: Int }
""",
        """\
class Cart 4-7
method Cart.:: 6-6
object Cart 8-10
method Cart.empty 9-10
trait Priced 12-12
method Priced.price 12-12
""",
    ),
    "bash": (
        """\
#!/bin/bash
readonly LIMIT=3
# Holds items.
function Cart {
  local inner=1
}
add-item() ( cd "$1" )
""",
        "constant LIMIT 2-2\nfunction Cart 4-6\nfunction add-item 7-7\n",
    ),
    "markdown": (
        """\
---
# a comment in the front matter
title: Shop
---
# Cart

Holds items.

## C# and `Node.js` {#id}
```sh
# a comment in code
```
> # A quoted heading

Usage
-----
# Other
## Usage
""",
        """\
section Cart 5-16
section Cart.C_ and Node_js 9-13
section Cart.Usage 15-16
section Other 17-18
section Other.Usage 18-18
""",
    ),
    "vue": (
        """\
<template><template v-if="a > b">größe</template>{{ "<script>" }}</template>
<!-- <script>function commented() {}</script> -->
<script lang="ts">
/** Holds items. */
export interface Cart { size: number }
</script>
<script setup lang="ts" generic="T extends Array<string>">
function add(item: T): void {}
</script>
""",
        "interface Cart 5-5\nfunction add 8-8\n",
    ),
    "svelte": (
        """\
<svelte:head><script>function foreign() {}</script></svelte:head>
<script module>
  /** Holds items. */
  export class Cart {}
</script>
<p>größe {count}</p>
<script type="application/ld+json">{"a": 1}</script>
""",
        "class Cart 4-4\n",
    ),
}


@pytest.mark.parametrize("language", SAMPLES)
@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")], ids=["lf", "crlf"])
def test_parse_returns_line_ranges(language, bom, newline):
    source, expected = SAMPLES[language]
    source = bom + source.replace("\n", newline)
    result = parse_source(language, source)
    labels = [
        f"{definition.kind} {definition.name} {definition.line}-{definition.end_line}"
        for definition in result.definitions
    ]
    assert labels == expected.splitlines()
    assert not result.broken
    for definition in result.definitions:
        assert source.encode().count(b"\n", 0, definition.start) + 1 == definition.line
        assert source.encode().count(b"\n", 0, definition.end) + 1 == definition.end_line


@pytest.mark.parametrize(
    ("language", "signature"),
    [
        ("ruby", "class Cart < Base"),
        ("php", "final class Cart extends Base"),
        ("kotlin", "class Cart internal constructor(val base: Base) : Base by base"),
        ("swift", "struct Cart<T>"),
        ("scala", "case class Cart(size: Int)"),
        ("bash", "function Cart"),
        ("markdown", "# Cart"),
        ("vue", "export interface Cart"),
        ("svelte", "export class Cart"),
    ],
)
def test_parse_returns_signature_and_doc(language, signature):
    definitions = parse_source(language, SAMPLES[language][0]).definitions
    cart = next(definition for definition in definitions if definition.name.endswith("Cart"))
    assert (cart.signature, cart.doc) == (signature, "Holds items.")


@pytest.mark.parametrize(
    ("language", "prefix", "body", "suffix", "signature"),
    [
        ("rust", "/// Sends.\n", "#[inline]\nfn send(\n  a: u8, // why\n) {}", "", "fn send(a: u8)"),
        ("go", "// Sends.\n", "type send struct{}", "", "type send struct"),
        ("go", "// Sends.\n", "//go:embed a.txt\nvar send string", "", "var send string"),
        ("go", "type (\n\ta int\n\t// Sends.\n\t", "send int", "\n)", "send int"),
        ("java", "class A {\n/**\n * Sends.\n */\n", "@Retry(3)\nvoid send() {}", "}", "void send()"),
        ("csharp", "class A {\n/// <summary>Sends.</summary>\n", "[Fact]\nvoid send() {}", "}", "void send()"),
        ("c", "/* Sends. */\n", "COLD\nint /* ok */ send(void) {}", "", "COLD int send(void)"),
        ("c", "/* Sends. */\n", "API char *send(void);", "", "API char *send(void)"),
        ("cpp", "// Sends.\n", "template <class T>\nvoid send(T) {}", "", "template <class T> void send(T)"),
        ("python", "", '@retry(3)\ndef send(a,  # why\n  b):  # note\n  "Sends."', "\n  # end\n", "def send(a, b)"),
    ],
)  # fmt: skip
def test_decorators_are_in_extent_but_not_in_signature(language, prefix, body, suffix, signature):
    source = prefix + body + suffix
    definition = parse_source(language, source).definitions[-1]
    assert source[definition.start : definition.end] == body
    assert (definition.signature, definition.doc) == (signature, "Sends.")


@pytest.mark.parametrize("prefix", ["var a = 1 // About a.\n", "// A heading.\n\n"])
def test_doc_excludes_unrelated_comment(prefix):
    assert parse_definitions("go", prefix + "func f() {}\n")["f"].doc == ""
