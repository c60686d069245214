(abstract_class_declaration name: (_) @name body: (_) @body) @definition.class
(interface_declaration name: (_) @name body: (_) @body) @definition.interface
(type_alias_declaration name: (_) @name) @definition.type
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(internal_module name: [(identifier) (nested_identifier)] @name body: (_) @body) @definition.module
(module
  name: [(identifier) @name (nested_identifier) @name (string (string_fragment) @name)]
  body: (_) @body) @definition.module

(function_signature name: (_) @name) @definition.function
(abstract_method_signature name: (_) @name) @definition.method
(class_body (method_signature name: (_) @name) @definition.method)
(interface_body (method_signature name: (_) @name) @definition.method)
(interface_body
  (property_signature name: (property_identifier) @name type: (type_annotation (function_type))) @definition.method)
(type_alias_declaration value: (object_type (method_signature name: (_) @name) @definition.method))

(variable_declarator
  name: (identifier) @name
  value: (_ . (parenthesized_expression [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) . (type))
  ) @definition.function @outer

(interface_body (property_signature name: (property_identifier) @field.name) @field)
(type_alias_declaration
  value: [
    (object_type (property_signature name: (property_identifier) @field.name) @field)
    (intersection_type (object_type (property_signature name: (property_identifier) @field.name) @field))
  ])
(enum_body [name: (property_identifier) @field.name @field (enum_assignment name: (property_identifier) @field.name) @field])
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field.name) @field.assigned
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field.name) @field.assigned
