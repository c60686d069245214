; The tree distinguishes a 1-tuple from parentheses, except in macro arguments and in patterns.
"," @ignore
(token_tree "," @keep . _ @_next (#not-match? @_next "^[)\\]}]$"))
(token_tree_pattern "," @keep)
(token_repetition "," @keep)
(token_repetition_pattern "," @keep)
(tuple_pattern "(" . (_) . "," @keep . ")")
(tuple_type "(" . (_) . "," @keep . ")")
(token_tree (token_tree "(" . (_) . "," @keep . ")"))

(parenthesized_expression) @unwrap
((or_pattern . "|" (_) .) @unwrap (#match? @unwrap "^\\|"))
((or_pattern "|" @ignore) @inline (#match? @inline "^\\|\\s*_$"))
(shorthand_field_initializer) @unwrap
((field_initializer field: (_) @ignore value: (identifier) @_value) @unwrap (#eq? @ignore @_value))
(use_list) @sorted
(use_list "{" . (_) . "}") @unwrap
[(integer_literal) (float_literal)] @lower

; Braces around a single expression, and a `;` after a jump expression, do not change the meaning.
(match_arm value: (block "{" . (_expression) . "}") @unwrap)
(closure_expression body: (block "{" . (_expression) . "}") @unwrap)
((match_arm value: (block "{" . (expression_statement) @inline . "}") @unwrap)
  (#not-match? @inline ";$"))
((closure_expression body: (block "{" . (expression_statement) @inline . "}") @unwrap)
  (#not-match? @inline ";$"))
(match_arm
  value: (block "{" . (expression_statement [(return_expression) (break_expression) (continue_expression)]) . "}") @unwrap)
(closure_expression body: (block "{" . (expression_statement (return_expression)) . "}") @unwrap)
((token_tree _ @_before . (token_tree . "{" @ignore "}" @ignore .) @inline)
  (#any-of? @_before "|" "||" "=>")
  (#not-match? @inline ";|^\\{\\s*\\}$"))
(expression_statement [(return_expression) (break_expression) (continue_expression)]) @unwrap

(call_expression function: (identifier) @self.function)
(call_expression function: (field_expression value: (self) field: (_) @self.method))
((scoped_identifier path: (identifier) @_type name: (_) @self.method) (#eq? @_type "Self"))
(type_identifier) @self.function
(parameter pattern: (identifier) @self.shadow)
(let_declaration pattern: (identifier) @self.shadow)
