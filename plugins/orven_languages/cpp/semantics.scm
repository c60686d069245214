[(for_range_loop) (if_statement) (while_statement) (switch_statement) (catch_clause) (lambda_expression)] @scope
(reference_declarator (identifier) @binding)
(structured_binding_declarator (identifier) @binding)
(for_range_loop declarator: (identifier) @binding)
(for_range_loop declarator: (_) @pattern right: (_) @initializer)

(field_declaration_list (access_specifier) @label)
(class_specifier "class" @condition)
(namespace_definition "namespace" @condition !name)
(template_declaration parameters: (_) @condition [(class_specifier) (struct_specifier)])

(_
  name: (_) @owner
  body: (field_declaration_list
    (field_declaration declarator: (field_identifier) @name default_value: (_)) @constant))
