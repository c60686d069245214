; TypeScript and TSX inherit this file, so it uses only node types that all three grammars have.

(call_expression function: (_) @call)
(new_expression constructor: (_) @call)
(decorator [(identifier) (member_expression)] @call)

(primary_expression/identifier) @use
(member_expression) @use
(shorthand_property_identifier) @use

(import_statement "import" . source: (_) @import.module)
(import_statement
  (import_clause [
    (identifier) @import.default
    (namespace_import (identifier) @import.alias)
    (named_imports (import_specifier name: (_) @import.name alias: (_)? @import.alias))
  ])
  source: (_) @import.module)
(export_statement "*" @import.all source: (_) @import.module)
(export_statement (namespace_export (_) @import.alias @export) source: (_) @import.module)
(export_statement
  (export_clause [
    (export_specifier name: (_) @import.name @export !alias)
    (export_specifier name: (_) @import.name alias: (_) @import.alias @export)
  ])
  source: (_) @import.module)

(export_statement (export_clause (export_specifier name: (_) @export !alias)) !source)
(export_statement (export_clause (export_specifier name: (_) @value alias: (_) @binding @export)) !source)
(export_statement declaration: [(_ name: (_) @export) (_ (_ name: (identifier) @export))])
(export_statement
  declaration: (_ (variable_declarator name: (_ [(identifier) (shorthand_property_identifier_pattern)] @export))))
(export_statement "default" @default [declaration: (_ name: (_) @value) value: (identifier) @value])

(variable_declarator name: (identifier) @binding value: (_) @value)
(variable_declarator . name: (identifier) @binding .)
(variable_declarator
  name: (object_pattern [
    (shorthand_property_identifier_pattern) @binding @member
    (pair_pattern key: (property_identifier) @member value: (identifier) @binding)
  ])
  value: (_) @value)
(assignment_expression left: (identifier) @binding.again right: (_) @value)
(shorthand_property_identifier_pattern) @binding
(pair_pattern value: (identifier) @binding)
(array_pattern (identifier) @binding)
(rest_pattern (identifier) @binding)
(assignment_pattern left: (identifier) @binding)
(arrow_function parameter: (_) @binding)
(catch_clause parameter: (identifier) @binding)
(for_in_statement left: (identifier) @binding)

(assignment_expression left: (member_expression object: (this) property: (_) @field) right: (_) @value)
(class_body (_ (property_identifier) @field . value: (_) @value))
(class_body (_ (private_property_identifier) @field . value: (_) @value))
(export_statement
  value: (object [(shorthand_property_identifier) @field @value (pair key: (_) @field value: (identifier) @value)]))

(return_statement [(this) (identifier) (call_expression) (new_expression)] @returns @value)
(arrow_function body: [(call_expression) (new_expression)] @returns @value)

[(arrow_function) (catch_clause)] @scope
[(function_expression) (generator_function)] @scope.detached
(object (method_definition) @scope.detached)

; CommonJS and `import()`: references.py converts these matches.
(call_expression
  function: [(identifier) (import)] @_loader
  arguments: (arguments . (string) @import.module .)
  (#any-of? @_loader "require" "import")) @loaded
(assignment_expression
  left: (member_expression) @exported
  right: (_) @value
  (#match? @exported "^(module\\.exports|(module\\.)?exports\\.[\\w$]+)$"))
