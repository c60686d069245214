["," ";"] @ignore
(for_clause ";" @keep)
[(parenthesized_expression) (parenthesized_type)] @unwrap
[(int_literal) (float_literal) (imaginary_literal)] @lower
(_ result: (parameter_list . (parameter_declaration !name) @unwrap .) @unwrap)
(_ result: (parameter_list "(" . ")") @ignore)
(const_spec !value) @call.tokenize_constant
((const_spec value: (_) @_value) @call.tokenize_constant (#match? @_value "iota"))
(import_spec_list) @sorted
((comment) @keep @words (#match? @keep "^//(go:|export )"))

(call_expression function: (identifier) @self.function)
(call_expression function: (selector_expression operand: (identifier) field: (_) @self.method))
(type_identifier) @self.function
(method_declaration
  receiver: (parameter_list
    (parameter_declaration
      type: [
        (type_identifier) @self.owner
        (generic_type type: (_) @self.owner)
        (pointer_type [(type_identifier) @self.owner (generic_type type: (_) @self.owner)])
      ])))
(parameter_declaration name: (_) @self.shadow)
(short_var_declaration left: (expression_list (identifier) @self.shadow))
