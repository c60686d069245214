"," @ignore
[(source_file) (statements) (class_body) (enum_class_body) (when_entry) (import_header)] @bare
(enum_class_body ";" @ignore)
(parenthesized_expression) @unwrap
; An accessor is parsed as a child on the same line, and as a sibling on the next line.
(property_declaration) @inline
(modifiers) @sorted
(import_list) @sorted
(string_literal) @text

; A line that starts with one of these is a new statement, but the grammar joins it to the previous line.
(additive_expression ["+" "-"] @call.tokenize_operator)
(multiplicative_expression ["*" "/" "%"] @call.tokenize_operator)
(range_expression ".." @call.tokenize_operator)
(call_suffix (value_arguments "(" @call.tokenize_operator))
(indexing_suffix "[" @call.tokenize_operator)
(navigation_suffix "::" @call.tokenize_operator)
(callable_reference (type_identifier) . "::" @call.tokenize_operator)

; The tree's nesting already encodes the braces of a branch.
(control_structure_body (statements) @unwrap)
(control_structure_body) @unwrap

(call_expression . (simple_identifier) @self.function @self.method)
(navigation_expression (this_expression) (navigation_suffix (simple_identifier) @self.method))
(parameter . (simple_identifier) @self.shadow)
(variable_declaration . (simple_identifier) @self.shadow)
