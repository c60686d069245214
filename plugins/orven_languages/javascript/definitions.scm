; TypeScript and TSX inherit this file, so it uses only node types that all three grammars have.
; A match with @outer is a symbol only outside functions and arguments: see definitions.py.

(function_declaration name: (_) @name body: (_) @body) @definition.function
(generator_function_declaration name: (_) @name body: (_) @body) @definition.function
(class_declaration name: (_) @name body: (_) @body) @definition.class

(class_body
  (method_definition
    name: [(property_identifier) (private_property_identifier) (computed_property_name) (number)] @name
    body: (_) @body) @definition.method)
(class_body
  (method_definition name: (string (string_fragment) @name) body: (_) @body) @definition.method)
(class_body
  (_
    [(property_identifier) (private_property_identifier)] @name
    value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition.method)

(variable_declarator
  name: (identifier) @name
  value: [
    (arrow_function body: (_) @body)
    (function_expression body: (_) @body)
    (generator_function body: (_) @body)
  ]) @definition.function @outer
(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @definition.class @outer
(lexical_declaration kind: "const" (variable_declarator name: (identifier) @name) @definition.constant @outer)
(lexical_declaration kind: "let" (variable_declarator name: (identifier) @name) @definition.variable @outer)
(variable_declaration (variable_declarator name: (identifier) @name) @definition.variable @outer)
(export_statement
  (lexical_declaration
    (variable_declarator
      name: [
        (array_pattern (identifier) @name @definition.constant)
        (object_pattern (shorthand_property_identifier_pattern) @name @definition.constant)
        (object_pattern (pair_pattern value: (identifier) @name) @definition.constant)
      ])))

(object (method_definition name: (property_identifier) @name body: (_) @body) @definition.function @outer)
(pair
  key: [(property_identifier) @name (string (string_fragment) @name)]
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition.function @outer
(pair key: [(property_identifier) @name (string (string_fragment) @name)] value: (object)) @definition.scope @outer

(export_statement
  "default" @name
  value: [
    (arrow_function body: (_) @body)
    (function_expression body: (_) @body)
    (generator_function body: (_) @body)
  ]) @definition.function
(export_statement "default" @name value: (class body: (_) @body)) @definition.class
((export_statement "default" @name value: (_) @_value) @definition.constant
  (#match? @_value "^[^=]*?[({\\[]"))

; `exports.f = …`, `module.exports = …`, `A.prototype.f = …` and `A.f = …`: definitions.py derives the name.
(assignment_expression
  left: (member_expression) @assigned
  right: [
    (arrow_function body: (_) @body)
    (function_expression body: (_) @body)
    (generator_function body: (_) @body)
  ]) @definition.function @outer
(assignment_expression left: (member_expression) @assigned right: (class body: (_) @body)) @definition.class @outer
(assignment_expression left: (member_expression) @assigned right: (object)) @definition.scope @outer
((assignment_expression left: (member_expression) @assigned) @definition.constant @outer
  (#match? @assigned "^(module\\.)?exports\\.[\\w$]+$"))

; The first pattern also matches methods, which take precedence. titled_tests.py adds the tests.
(class_body (_ [(property_identifier) (private_property_identifier)] @field.name) @field)
(assignment_expression left: (member_expression object: (this) property: (_) @field.name)) @field.assigned
