[(method_declaration body: (_) @body) (constructor_declaration body: (_) @body)] @function
(lambda_expression) @function
(class_body) @class
[
  (block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement)
  (switch_block)
] @scope

(variable_declarator name: (identifier) @binding)
(formal_parameter name: (identifier) @binding)
(catch_formal_parameter name: (identifier) @binding)
(resource name: (identifier) @binding)
(lambda_expression parameters: [(identifier) @binding (inferred_parameters (identifier) @binding)])
(enhanced_for_statement name: (identifier) @binding @pattern value: (_) @initializer)
(record_declaration parameters: (_) @pinned)

(field_access field: (_) @member)
(method_invocation name: (_) @member)
(method_declaration name: (_) @member)
(method_reference "::" (identifier) @member)
(element_value_pair key: (_) @member)
(import_declaration (scoped_identifier scope: (_) @module) . ";")

(_ (modifiers) @condition body: [(class_body) (interface_body) (enum_body) (annotation_type_body)])

(_
  name: (_) @owner
  body: (class_body
    (field_declaration
      (modifiers ["final" "static"])
      declarator: (variable_declarator name: (_) @name value: (_))) @constant))
(assignment_expression left: (_) @target) @change
(expression_statement (method_invocation object: (_) @target name: (_) @method) @change)
