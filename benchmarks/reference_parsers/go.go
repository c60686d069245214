// Prints the functions and types that Go's own parser finds in the files given as arguments.
package main

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
)

func main() {
	fileSet, encoder := token.NewFileSet(), json.NewEncoder(os.Stdout)
	for _, path := range os.Args[1:] {
		printTag := func(name *ast.Ident, kind string) {
			line := fileSet.PositionFor(name.Pos(), false).Line
			encoder.Encode(map[string]any{"path": path, "name": name.Name, "line": line, "kind": kind})
		}
		file, _ := parser.ParseFile(fileSet, path, nil, 0)
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				printTag(node.Name, "function")
			case *ast.TypeSpec:
				printTag(node.Name, "type")
				if interfaceType, ok := node.Type.(*ast.InterfaceType); ok {
					for _, method := range interfaceType.Methods.List {
						for _, name := range method.Names {
							printTag(name, "method")
						}
					}
				}
			}
			return true
		})
	}
}
