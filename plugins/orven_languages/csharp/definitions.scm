(namespace_declaration name: (_) @name) @definition.namespace

(class_declaration name: (_) @name body: (_)? @body) @definition.class
(record_declaration name: (_) @name body: (_)? @body) @definition.class
(struct_declaration name: (_) @name body: (_)? @body) @definition.struct
(interface_declaration name: (_) @name body: (_)? @body) @definition.interface
(enum_declaration name: (_) @name body: (_)? @body) @definition.enum
(delegate_declaration name: (_) @name) @definition.type

(method_declaration name: (_) @name body: (_)? @body) @definition.method
(constructor_declaration name: (_) @name body: (_)? @body) @definition.method
(destructor_declaration "~" @name name: (_) @name body: (_)? @body) @definition.method
(operator_declaration "operator" @name operator: _ @name body: (_)? @body) @definition.method
(conversion_operator_declaration "operator" @name type: (_) @name body: (_)? @body)
  @definition.method
(local_function_statement name: (_) @name body: (_)? @body) @definition.function

(property_declaration name: (_) @name [(accessor_list) (arrow_expression_clause)] @body)
  @definition.property
(indexer_declaration "this" @name [(accessor_list) (arrow_expression_clause)] @body)
  @definition.property
(event_declaration name: (_) @name accessors: (_)? @body) @definition.event
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name)))
  @definition.event
((field_declaration
  (modifier) @_modifier
  (variable_declaration (variable_declarator name: (_) @name))) @definition.constant
  (#eq? @_modifier "const"))

(field_declaration (variable_declaration (variable_declarator name: (_) @field.name))) @field
(enum_member_declaration name: (_) @field.name) @field
(record_declaration (parameter_list (parameter name: (_) @field.name) @field))
