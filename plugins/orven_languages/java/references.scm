(method_invocation !object name: (_) @call)
(method_invocation object: (_) @receiver name: (_) @call)
(object_creation_expression type: (_) @call)
(explicit_constructor_invocation constructor: (_) @call)
(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))
[(field_access) (method_reference) (scoped_type_identifier) (type_identifier)] @use
(primary_expression/identifier) @use
(annotation name: (_) @use)
(marker_annotation name: (_) @use)

; A package may span several directories, for example sources and tests.
(package_declaration [(identifier) (scoped_identifier)] @import.module @import.all)
(import_declaration (scoped_identifier scope: (_) @import.module name: (_) @import.name) . ";")
(import_declaration [(identifier) (scoped_identifier)] @import.module (asterisk) @import.all)

(formal_parameter type: (_) @type name: (_) @binding)
(spread_parameter (variable_declarator name: (_) @binding))
(catch_formal_parameter (catch_type) @type name: (_) @binding)
(enhanced_for_statement type: (_) @type name: (_) @binding)
(resource type: (_) @type name: (_) @binding)
(instanceof_expression right: (_) @type name: (_) @binding)
((local_variable_declaration type: (_) @type declarator: (variable_declarator name: (_) @binding))
  (#not-eq? @type "var"))
(local_variable_declaration declarator: (variable_declarator name: (_) @binding value: (_) @value))
(lambda_expression parameters: [(identifier) @binding (inferred_parameters (identifier) @binding)])
(field_declaration type: (_) @type declarator: (variable_declarator name: (_) @field))
(record_declaration parameters: (formal_parameters (formal_parameter type: (_) @type name: (_) @field)))
(method_declaration type: (_) @returns @type)
(lambda_expression) @scope
