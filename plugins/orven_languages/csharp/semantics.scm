[
  (method_declaration body: (_) @body)
  (constructor_declaration body: (_) @body)
  (local_function_statement body: (_) @body)
  (accessor_declaration body: (_) @body)
  (lambda_expression)
] @function
[
  (block) (for_statement) (foreach_statement) (using_statement) (catch_clause) (switch_body)
] @scope

(variable_declarator name: (identifier) @binding)
(parameter name: (identifier) @binding)
(implicit_parameter) @binding
(catch_declaration name: (identifier) @binding)
(declaration_expression name: (identifier) @binding)
(foreach_statement left: (identifier) @binding @pattern right: (_) @initializer)

(member_access_expression name: (_) @member)
(member_binding_expression name: (_) @member)
(argument name: (_) @member)
(initializer_expression (assignment_expression left: (identifier) @member))
; These take the names of their members from variables, or have names that are not variables.
[
  (anonymous_object_creation_expression) (tuple_expression) (query_expression) (with_expression)
  (property_pattern_clause)
] @pinned
((invocation_expression function: (identifier) @_function arguments: (_) @pinned)
  (#eq? @_function "nameof"))
(preproc_else) @dynamic

(_ [(attribute_list) (modifier)] @condition body: (declaration_list))
(compilation_unit (global_attribute) @condition)

(_
  name: (_) @owner
  body: (declaration_list
    (field_declaration
      (modifier) @_modifier
      (variable_declaration (variable_declarator name: (_) @name "="))) @constant)
  (#any-of? @_modifier "readonly" "static"))
(enum_declaration name: (_) @name) @constant
