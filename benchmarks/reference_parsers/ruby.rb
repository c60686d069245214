# Prints the classes, modules and methods that Ruby's own parser finds in the files given as arguments.
require "json"

def print_tags(node, path)
  return unless node.is_a?(RubyVM::AbstractSyntaxTree::Node)

  name = case node.type
         when :DEFN then node.children[0]
         when :DEFS then node.children[1]
         when :CLASS, :MODULE then node.children[0].children.last
         end
  kind = %i[DEFN DEFS].include?(node.type) ? "method" : "class"
  puts({ path: path, name: name, line: node.first_lineno, kind: kind }.to_json) if name
  node.children.each { |child| print_tags(child, path) }
end

ARGV.each { |path| print_tags(RubyVM::AbstractSyntaxTree.parse_file(path), path) }
