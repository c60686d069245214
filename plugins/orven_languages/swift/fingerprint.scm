"," @ignore
[(source_file) (statements) (class_body) (enum_class_body) (protocol_body)] @bare
((comment) @keep (#match? @keep "^//\\s*swift-tools-version"))
(multi_line_string_literal) @call.dedent_literal

; In `(a?.b).c` the parentheses end the optional chain.
((tuple_expression !name . value: (_) .) @unwrap (#not-match? @unwrap "\\?[.(\\[]"))

(call_expression . (simple_identifier) @self.function @self.method)
(navigation_expression target: (self_expression) suffix: (navigation_suffix (simple_identifier) @self.method))
(parameter name: (simple_identifier) @self.shadow)
