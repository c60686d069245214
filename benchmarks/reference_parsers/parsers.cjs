// Prints the functions, types and headings that each language's usual parser finds in the files
// given as arguments. NODE_PATH must include the packages required below.
const fs = require("node:fs");

function* iterNodes(node) {
  if (node === null || typeof node !== "object") return;
  yield node;
  for (const child of Object.values(node)) yield* iterNodes(child);
}

function* iterScriptTags(tree, text, offset = 0) {
  const declarationPattern = /^(Function|Class|TS(Interface|TypeAlias|Enum))Declaration$|^(Class)?Method/;
  for (const node of iterNodes(tree)) {
    const isFunctionVariable = node.type === "VariableDeclarator" && /FunctionExpression$/.test(node.init?.type);
    const isMethod = node.method === true;
    const id = node.id ?? node.key;
    if ((declarationPattern.test(node.type) || isFunctionVariable || isMethod) && id?.name)
      yield [id.name, text.slice(0, offset + id.start).split("\n").length];
  }
}

const parsers = {
  *vue(text) {
    const { parse, babelParse } = require("@vue/compiler-sfc");
    const { descriptor } = parse(text);
    for (const block of [descriptor.script, descriptor.scriptSetup].filter(Boolean)) {
      const tree = babelParse(block.content, { sourceType: "module", plugins: ["typescript"] });
      yield* iterScriptTags(tree, text, block.loc.start.offset);
    }
  },
  *svelte(text) {
    const { module, instance } = require("svelte/compiler").parse(text, { modern: true });
    yield* iterScriptTags([module, instance], text);
  },
  *scala(text) {
    const { parseSource } = require("scalameta-parsers");
    const trees = ["Scala213", "Scala3"].map((dialect) => parseSource(text, { dialect }));
    const declarationPattern = /^(Defn|Decl)\.(Def|Macro|Class|Trait|Object|Enum|Type|Given\w*)$|^Ctor\.Secondary$/;
    for (const node of iterNodes(trees.find((tree) => !tree.error))) {
      const name = node.type === "Ctor.Secondary" ? "this" : node.name?.value;
      if (declarationPattern.test(node.type) && name)
        yield [name, text.slice(0, node.name.pos.start).split("\n").length];
    }
  },
  *md(text) {
    const withoutFrontMatter = text.replace(/^---\n[^]*?\n---$/m, (match, offset) =>
      offset ? match : match.replace(/./g, ""),
    );
    const tree = new (require("commonmark").Parser)().parse(withoutFrontMatter);
    for (let node = tree.firstChild; node; node = node.next) {
      if (node.type !== "heading") continue;
      let title = "";
      for (let walker = node.walker(), step; (step = walker.next()); ) {
        if (step.node.type === "image" && step.entering) walker.resumeAt(step.node, false);
        else if (["text", "code"].includes(step.node.type)) title += step.node.literal;
      }
      // Normalize the title as a selector does.
      const name = title.replace(/\{#.*\}\s*$|[. ]+$|\p{Cf}/gu, "").replace(/[.#]/g, "_");
      if (name.trim()) yield [name, node.sourcepos[0][0]];
    }
  },
  *bash(text) {
    const tree = require("node:child_process").execFileSync("shfmt", ["-ln=bash", "--to-json"], {
      input: text,
      maxBuffer: Infinity,
    });
    for (const node of iterNodes(JSON.parse(tree)))
      if (node.Type === "FuncDecl") yield [node.Name.Value, node.Pos.Line];
  },
};
parsers.sh = parsers.bash;
parsers.sc = parsers.scala;

for (const path of process.argv.slice(2)) {
  try {
    // Functions and types are counted together, so both are reported as "function".
    for (const [name, line] of parsers[path.split(".").pop()](fs.readFileSync(path, "utf8")))
      console.log(JSON.stringify({ path, name, line, kind: "function" }));
  } catch (error) {
    console.error(`${path}: ${error.message}`);
  }
}
