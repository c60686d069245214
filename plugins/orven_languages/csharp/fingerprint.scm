(initializer_expression "," @ignore)
(enum_member_declaration_list "," @ignore)
(anonymous_object_creation_expression "," @ignore)
(switch_expression "," @ignore)
(collection_expression "," @ignore)
(parenthesized_expression) @unwrap
["#" (preproc_region) (preproc_endregion)] @ignore
(preproc_else) @call.tokenize_skipped_branch
[(integer_literal) (real_literal)] @lower

(invocation_expression function: (identifier) @self.function @self.method)
(invocation_expression function: (member_access_expression "this" name: (_) @self.method))
(constructor_declaration name: (_) @self.function)
(destructor_declaration name: (_) @self.function)
(_ type: (identifier) @self.function)
(method_declaration returns: (identifier) @self.function)
(parameter name: (_) @self.shadow)
