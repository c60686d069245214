"""Call resolution in JavaScript and TypeScript."""

import pytest

from support.call_annotations import assert_annotated_calls


def test_calls_resolve_through_es_modules(project_without_git):
    sources = {
        "lib/tax.ts": """
            export function rate() {}
            function hidden() {}
            const inner = () => inner();  // -> lib/tax.ts#inner
            export { inner as outer };
            export default class Table { static load() {} }
        """,
        "lib/more.ts": "export function hidden() {}\nexport default function () {}\n",
        "lib/index.ts": """
            export * from "./tax";
            export * from "./more.js";
            export * as tax from "./tax";
            export { rate as vat, default as Table } from "./tax";
        """,
        "app.tsx": """
            import * as lib from "./lib";
            import { vat as v, outer, hidden, Table } from "./lib/";
            import Rates from "./lib/tax";
            import anon from "./lib/more";
            import { rate } from "elsewhere";
            v();  // -> lib/tax.ts#rate
            lib.tax.rate();  // -> lib/tax.ts#rate
            outer();  // -> lib/tax.ts#inner
            hidden();  // -> lib/more.ts#hidden
            Table.load();  // -> lib/tax.ts#Table.load
            new Rates();  // -> lib/tax.ts#Table
            anon();  // -> lib/more.ts#default
            rate();  // ->
            [].map((v) => v());  // ->
            const page = <div><Rates /></div>;  // -> lib/tax.ts#Table
            async function late() {
              const { rate: r } = await import("./lib/tax");
              r();  // -> lib/tax.ts#rate
            }
        """,
    }
    assert_annotated_calls(project_without_git, sources)


def test_calls_resolve_through_commonjs_exports(project_without_git):
    sources = {
        "one.js": "module.exports = function () {};\n",
        "queue.js": """
            function Queue() {}
            Queue.prototype.push = function () {
              this.grow();  // -> queue.js#Queue.grow
            };
            Queue.prototype.grow = function () {};
            module.exports = Queue;
        """,
        "many/index.js": """
            function a() {}
            function b() {}
            module.exports = { a, renamed: b, c() {}, one: require("../one") };
            exports.d = () => {};
        """,
        "app.cjs": """
            const run = require("./one"), Line = require("./queue.js");
            const many = require("./many");
            const { a, renamed: r } = require("./many");
            const d = require("./many").d;
            run();  // -> one.js#exports
            new Line().push();  // -> queue.js#Queue queue.js#Queue.push
            a();  // -> many/index.js#a
            r();  // -> many/index.js#b
            many.c();  // -> many/index.js#c
            many.one();  // -> one.js#exports
            d();  // -> many/index.js#d
        """,
    }
    assert_annotated_calls(project_without_git, sources)


def test_method_calls_resolve_by_receiver_type(project_without_git):
    sources = {
        "a.ts": """
            export interface Store { put(): void }
            export class Disk implements Store { put() {} }
            export class Base { constructor() {} run() {} }
            type Kept = Disk;
            const api = { get() { this.put(); }, put() {} };  // -> a.ts#api.put
            async function open(): Promise<Disk | null> {}
            class Job extends Base {
              spare = new Disk();
              constructor(private disk: Kept, store?: Store, all: Disk[] = []) {
                super();  // -> a.ts#Base.constructor
                all.put();  // ->
                store?.put();  // -> a.ts#Store.put
              }
              go = async () => {
                super.run();  // -> a.ts#Base.run
                this.disk!.put();  // -> a.ts#Disk.put
                const { spare } = this;
                spare.put();  // -> a.ts#Disk.put
                (await open()).put();  // -> a.ts#open a.ts#Disk.put
                later(() => this.run());  // -> a.ts#Base.run
                later(function () { this.run(); });  // -> ?a.ts#Base.run
                api.get();  // -> a.ts#api.get
              };
            }
        """
    }
    assert_annotated_calls(project_without_git, sources)
    edges = project_without_git("graph", "callers", "Disk.put")["edges"]
    assert {edge["line"] for edge in edges if edge["basis"] == "by-name"} == {12}


def test_imports_resolve_through_project_configuration(project_without_git):
    sources = {
        "tsconfig.base.json": """{
            // Shared by all packages: see https://example.invalid/
            "compilerOptions": {"baseUrl": ".", "paths": {"@core/*": ["none/*", "core/*"],},},
        }""",
        "core/log.ts": "export function log() {}\n",
        "ui/package.json": '{"name": "@shop/ui", "exports": {".": ["./dist/main.js"]}}',
        "ui/src/main.ts": "export function draw() {}\n",
        "web/package.json": '{"imports": {"#db": "./db.js"}}',
        "web/tsconfig.json": '{"extends": "../tsconfig.base"}',
        "web/db.js": "export function query() {}\n",
        "web/src/page.ts": """
            import { log } from "@core/log";
            import { log as again } from "core/log";
            import { draw } from "@shop/ui";
            import { query } from "#db";
            log();  // -> core/log.ts#log
            again();  // -> core/log.ts#log
            draw();  // -> ui/src/main.ts#draw
            query();  // -> web/db.js#query
        """,
    }
    assert_annotated_calls(project_without_git, sources)


@pytest.mark.parametrize(
    "config", ["{", "[]", '{"extends": "./tsconfig"}', '{"compilerOptions": {"paths": {"*": 1}}}']
)
def test_invalid_tsconfig_does_not_affect_relative_import(project_without_git, config):
    importer = 'import { f } from "./a"; import g from "g";\nf(); g();  // -> a.ts#f\n'
    sources = {"tsconfig.json": config, "a.ts": "export function f() {}", "b.ts": importer}
    assert_annotated_calls(project_without_git, sources)


def test_variable_has_type_of_last_assignment(project_without_git):
    sources = {
        "a.js": """
            class A { m() {} }
            class B { m() {} }
            describe(() => {
              let it = new A();
              it.m();  // -> a.js#A.m
              before(() => { it = new B(); });
              test(() => it.m());  // -> a.js#B.m
            });
        """
    }
    assert_annotated_calls(project_without_git, sources)
