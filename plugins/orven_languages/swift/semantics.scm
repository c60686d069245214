; Patterns that name a declaration's node type are slow to compile.

[(function_body) (lambda_literal) (computed_property)] @function
[(class_body) (enum_class_body)] @class
[(statements) (for_statement)] @scope

(statements (_ name: (pattern bound_identifier: (_) @binding)))
(statements (_ name: (pattern) @pattern . value: (_) @initializer))
(lambda_parameter name: (simple_identifier) @binding)
(for_statement item: (pattern bound_identifier: (_) @binding) @pattern collection: (_) @initializer)

(navigation_suffix (simple_identifier) @member)
(value_argument_label (simple_identifier) @member)
(prefix_expression "." (simple_identifier) @member)
[(parameter) (switch_pattern) (multi_line_string_literal) (key_path_expression)] @pinned
(tuple_expression name: (_) @pinned)
(class_body (_ name: (_) @pinned))

(_ [(modifiers) (type_constraints)] @condition body: [(class_body) (enum_class_body) (protocol_body)])
