["," ";"] @ignore
((comment) @keep (#match? @keep "^//>\\s*using"))

; Parentheses delimit a placeholder function: `f((_ + 1) * 2)` is not `f(_ + 1 * 2)`.
((parenthesized_expression) @unwrap (#not-match? @unwrap "\\b_\\b"))

; In Scala 2 a line that starts with a unary operator is a new statement.
((infix_expression operator: (_) @call.tokenize_operator) (#match? @call.tokenize_operator "^[-+!~]$"))

; Braces and indentation are equivalent.
(block ["{" "}"] @ignore)
(indented_block) @unwrap
(function_definition body: (block) @unwrap)
(if_expression [consequence: (block) alternative: (block)] @unwrap)
(template_body ["{" "}" ":"] @ignore)
(namespace_selectors) @sorted

(call_expression function: (identifier) @self.function @self.method)
(parameter name: (identifier) @self.shadow)
