["," ";" (line_continuation)] @ignore
(print_statement "," @keep)

[(parenthesized_expression) (parenthesized_list_splat)] @unwrap
(with_clause ["(" ")"] @ignore)
(import_from_statement ["(" ")"] @ignore)
(future_import_statement ["(" ")"] @ignore)
((class_definition superclasses: (_) @ignore) (#match? @ignore "^\\(\\s*\\)$"))
[(with_item) (as_pattern_target) (case_pattern)] @inline
(call arguments: (argument_list . (generator_expression) .) @unwrap)

; These parentheses change the meaning, but not the tree that the grammar builds.
(await (parenthesized_expression (binary_operator operator: "**")) @keep)
(conditional_expression . (parenthesized_expression (named_expression)) @keep)

[(tuple) (tuple_expression) (tuple_pattern) (expression_list) (pattern_list)] @call.tokenize_tuple
(subscript ",") @call.tokenize_bare_tuple
(generic_type (type_parameter ",") @call.tokenize_bare_tuple)
(match_statement ",") @call.tokenize_bare_tuple
(case_clause ",") @call.tokenize_bare_tuple

; An annotation has its own node types, unless it is parenthesized.
(type) @inline
(generic_type (type_parameter) @inline) @as.subscript
(member_type) @as.attribute
(union_type) @call.tokenize_union
(list_pattern) @as.list

; tokens.py moves the star before its whole operand.
(list_splat "*" @call.tokenize_star) @inline
(list_splat_pattern "*" @call.tokenize_star) @inline
(splat_type "*" @call.tokenize_star) @inline

[(string) (concatenated_string)] @call.tokenize_string
(format_specifier) @spaced
[(integer) (float)] @call.tokenize_number

(call function: (identifier) @self.function)
(argument_list (identifier) @self.function)
(keyword_argument value: (identifier) @self.function)
(attribute object: (identifier) @self.function)
(return_statement (identifier) @self.function)
(type (identifier) @self.function)
(decorator (attribute object: (identifier) @self.method))
((attribute object: (identifier) @_owner attribute: (identifier) @self.method)
  (#any-of? @_owner "self" "cls"))

(parameters (identifier) @self.shadow)
(lambda_parameters (identifier) @self.shadow)
(typed_parameter (identifier) @self.shadow)
(default_parameter name: (identifier) @self.shadow)
(typed_default_parameter name: (identifier) @self.shadow)
(assignment left: (identifier) @self.shadow)
(for_statement left: (identifier) @self.shadow)
(for_in_clause left: (identifier) @self.shadow)
(named_expression name: (identifier) @self.shadow)
(pattern_list (identifier) @self.shadow)
(tuple_pattern (identifier) @self.shadow)
(as_pattern_target (identifier) @self.shadow)
(aliased_import alias: (identifier) @self.shadow)
(import_statement name: (dotted_name . (identifier) @self.shadow))
(import_from_statement name: (dotted_name (identifier) @self.shadow))
