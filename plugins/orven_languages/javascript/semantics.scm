; TypeScript and TSX inherit this file, so it uses only node types that all three grammars have.

[
  (function_declaration body: (_) @body)
  (generator_function_declaration body: (_) @body)
  (method_definition body: (_) @body)
  (arrow_function)
  (function_expression)
  (generator_function)
] @function
[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope

(_ parameters: (formal_parameters (_) @binding) body: (_))
(arrow_function parameter: (_) @binding)
(catch_clause parameter: (identifier) @binding)
(variable_declaration (variable_declarator name: (identifier) @binding.function))
(lexical_declaration
  (variable_declarator
    name: [
      (identifier) @binding
      (array_pattern [(identifier) @binding (rest_pattern (identifier) @binding)])
      (object_pattern [(pair_pattern value: (identifier) @binding) (rest_pattern (identifier) @binding)])
    ]))
(for_in_statement
  kind: ["const" "let"]
  left: [(identifier) @binding (array_pattern (identifier) @binding)])

(pair key: [(property_identifier) @member (string (string_fragment) @member)])
(pair_pattern key: [(property_identifier) @member (string (string_fragment) @member)])
[(shorthand_property_identifier) (shorthand_property_identifier_pattern)] @pinned
(function_declaration name: (_) @pinned)
; A function or a class takes the name of its variable.
(variable_declarator name: (_) @pinned value: [(arrow_function) (function_expression) (class)])
(call_expression function: (identifier) @dynamic (#eq? @dynamic "eval"))
(with_statement) @dynamic
(import_statement (import_clause) source: (_) @module)
(export_statement (export_clause) source: (_) @module)

(if_statement condition: (_) @condition)
(else_clause "else" @condition)
(switch_statement value: (_) @condition)
(switch_case value: (_) @condition)
(catch_clause "catch" @condition)
(class_declaration decorator: (_) @condition)
(export_statement ["export" (decorator)] @condition)
(program
  (expression_statement (string (string_fragment) @condition (#match? @condition "^use ")))) @extent

(class_declaration
  name: (_) @owner
  body: (class_body (_ (property_identifier) @name value: (_) @_value) @constant)
  (#not-match? @_value "=>|^(async )?function"))
(assignment_expression left: (_) @target) @change
(augmented_assignment_expression left: (_) @target) @change
(update_expression argument: (_) @target) @change
(unary_expression "delete" argument: (_) @target) @change
(expression_statement
  (call_expression function: (member_expression object: (_) @target property: (_) @method)) @change)
((call_expression function: (_) @_function arguments: (arguments . (identifier) @target)) @change
  (#any-of? @_function "Object.assign" "Object.defineProperty" "Object.freeze"))

[(comment) (hash_bang_line)] @comment
