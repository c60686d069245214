// Prints the methods and types that Roslyn finds in the files given as arguments:
// once with no preprocessor symbol defined, and once with every symbol that the file tests in an #if.
// Compile it against the SDK's Microsoft.CodeAnalysis.CSharp.dll.
using System.Linq;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

foreach (var path in args)
{
    var text = System.IO.File.ReadAllText(path);
    var symbols = Regex.Matches(text, @"(?<=#(el)?if .*)\b[A-Za-z]\w*").Select(match => match.Value);
    var options = new[] { new CSharpParseOptions(), new(preprocessorSymbols: symbols) };
    var nodes = options.SelectMany(option => CSharpSyntaxTree.ParseText(text, option).GetRoot().DescendantNodes());
    foreach (var node in nodes.DistinctBy(syntax => (syntax.RawKind, syntax.Span.End)))
    {
        var (name, kind) = node switch
        {
            BaseTypeDeclarationSyntax declaration => (declaration.Identifier.Text, "type"),
            DelegateDeclarationSyntax declaration => (declaration.Identifier.Text, "type"),
            MethodDeclarationSyntax declaration => (declaration.Identifier.Text, "method"),
            LocalFunctionStatementSyntax declaration => (declaration.Identifier.Text, "function"),
            ConstructorDeclarationSyntax declaration => (declaration.Identifier.Text, "method"),
            DestructorDeclarationSyntax declaration => ($"~{declaration.Identifier}", "method"),
            OperatorDeclarationSyntax declaration => ($"operator{declaration.OperatorToken}", "method"),
            ConversionOperatorDeclarationSyntax declaration => ($"operator {declaration.Type}", "method"),
            _ => ("", ""),
        };
        var line = node.SyntaxTree.GetLineSpan(node.Span).StartLinePosition.Line + 1;
        if (name != "")
            System.Console.WriteLine(System.Text.Json.JsonSerializer.Serialize(new { path, name, line, kind }));
    }
}
