// Prints the definitions or calls that the TypeScript compiler finds in a project, as JSON lines.
// Usage: node typescript.cjs definitions|calls ROOT, with the files on standard input, one per line.
const path = require("path");
const ts = require("typescript");

const [mode, root] = process.argv.slice(2);
const files = require("fs").readFileSync(0, "utf8").split("\n").filter(Boolean);
const config = ts.readConfigFile(path.join(root, "tsconfig.json"), ts.sys.readFile).config ?? {};
const program = ts.createProgram(files.map((file) => path.join(root, file)), {
  target: ts.ScriptTarget.Latest,
  moduleResolution: ts.ModuleResolutionKind.Node10,
  ...ts.parseJsonConfigFileContent(config, ts.sys, root).options,
  allowJs: true,
});
const checker = program.getTypeChecker();

const getLine = (node, offset) => node.getSourceFile().getLineAndCharacterOfPosition(offset).line + 1;
const getPath = (node) => path.relative(root, node.getSourceFile().fileName).replaceAll("\\", "/");
const getName = (node) => (ts.isConstructorDeclaration(node) ? "constructor" : node.name?.getText());
const printJson = (value) => console.log(JSON.stringify(value));

function printDefinitions(nodes, prefix) {
  for (const node of nodes) {
    if (ts.isVariableStatement(node)) {
      const variables = node.declarationList.declarations;
      for (const variable of variables.filter(({ name }) => ts.isIdentifier(name))) {
        printDefinition(prefix + getName(variable), variables.length > 1 ? variable : node);
      }
    } else if (node.flags & ts.NodeFlags.GlobalAugmentation) {
      printDefinitions(node.body.statements, prefix); // `declare global` adds no name prefix.
    } else if (isDefinition(node)) {
      const name = prefix + (getName(node) ?? "default").replace(/^["']|["']$/g, "");
      printDefinition(name, node);
      printDefinitions((ts.isModuleDeclaration(node) ? node.body?.statements : node.members) ?? [], `${name}.`);
    }
  }
}

function isDefinition(node) {
  if (ts.isPropertyDeclaration(node)) return node.initializer && ts.isFunctionLike(node.initializer);
  if (ts.isFunctionLike(node)) return getName(node) || ts.isFunctionDeclaration(node);
  const predicates = [ts.isClassDeclaration, ts.isInterfaceDeclaration, ts.isTypeAliasDeclaration];
  return [...predicates, ts.isEnumDeclaration, ts.isModuleDeclaration].some((matches) => matches(node));
}

function printDefinition(name, node) {
  const [line, end_line] = [getLine(node, node.getStart()), getLine(node, node.end)];
  printJson({ path: getPath(node), name, line, end_line });
}

function printCalls(node) {
  if (ts.isCallExpression(node) || ts.isNewExpression(node) || ts.isJsxOpeningLikeElement(node)) {
    let callee = node.expression ?? node.tagName;
    while (ts.isNonNullExpression(callee) || ts.isParenthesizedExpression(callee)) callee = callee.expression;
    const name = callee.name ?? callee;
    let symbol = checker.getSymbolAtLocation(name);
    if (symbol?.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
    const declarations = symbol?.declarations ?? [];
    const signature = checker.getResolvedSignature(node)?.declaration;
    const getLocation = (target) => {
      const line = getLine(target, (target.name ?? target).getStart());
      return [getPath(target), line, getName(target) ?? "default"];
    };
    printJson({
      path: getPath(node),
      line: getLine(node, name.end),
      declarations: name.kind === ts.SyntaxKind.SuperKeyword ? [] : declarations.map(getLocation),
      targets: [...declarations, ...(signature?.parent ? [signature] : [])].map(getLocation),
    });
  }
  ts.forEachChild(node, printCalls);
}

for (const file of files) {
  const source = program.getSourceFile(path.join(root, file));
  mode === "calls" ? printCalls(source) : printDefinitions(source.statements, "");
}
