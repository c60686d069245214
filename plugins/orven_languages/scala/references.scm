(call_expression function: [(identifier) (field_expression)] @call)
(generic_function function: [(identifier) (field_expression)] @call)
(infix_expression left: (_) @receiver operator: (identifier) @call)
(instance_expression [(type_identifier) @call (stable_type_identifier) @call (generic_type type: (_) @call)])
(extends_clause [(type_identifier) @base (stable_type_identifier) @base (generic_type type: (_) @base)])

(_ type: [(type_identifier) (stable_type_identifier)] @use)
(_ return_type: [(type_identifier) (stable_type_identifier)] @use)
(type_arguments (type_identifier) @use)
(field_expression) @use
(arguments (identifier) @use)
(block (identifier) @use)
(indented_block (identifier) @use)
(interpolation (identifier) @use)
(infix_expression left: (identifier) @use)
(infix_expression right: (identifier) @use)
(_ body: (identifier) @use)

; An import path has no node of its own, so its first and last identifiers delimit it.
(import_declaration . (identifier) @import.module (identifier) @import.module . (identifier) @import.name .)
(import_declaration . (identifier) @import.module . (identifier) @import.name .)
(import_declaration
  . (identifier) @import.module
  (identifier)? @import.module
  .
  [
    (namespace_wildcard) @import.all
    (as_renamed_identifier name: (_) @import.name alias: (_) @import.alias)
    (namespace_selectors
      [
        (identifier) @import.name
        (namespace_wildcard) @import.all
        (_ name: (_) @import.name alias: (_) @import.alias)
      ])
  ])

(parameter name: (_) @binding type: (_) @type)
(class_parameter name: (_) @field type: (_) @type)
(template_body (_ pattern: (identifier) @field type: (_) @type))
(template_body (_ pattern: (identifier) @field value: (_) @value))
(block (_ pattern: (identifier) @binding type: (_)? @type value: (_) @value))
(indented_block (_ pattern: (identifier) @binding type: (_)? @type value: (_) @value))
(binding name: (_) @binding)
(lambda_expression parameters: (identifier) @binding)
(typed_pattern pattern: (identifier) @binding type: (_) @type)
(_ return_type: (_) @returns @type)

[(lambda_expression) (case_clause) (for_expression)] @scope
