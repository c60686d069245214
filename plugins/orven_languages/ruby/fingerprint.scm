[";" "then"] @ignore
((comment) @keep (#match? @keep "^#\\s*frozen_string_literal:"))

; Commas are kept where a trailing comma destructures: `a, = pair` and `|a,|`.
(argument_list ["(" "," ")"] @ignore)
(method_parameters ["(" "," ")"] @ignore)
((method_parameters) @ignore (#match? @ignore "^\\(\\s*\\)$"))
(array "," @ignore)
(hash "," @ignore)

; In `(a&.b).c` the parentheses end the short circuit.
((parenthesized_statements . (_) .) @unwrap (#not-match? @unwrap "&\\."))

(block ["{" "}"] @ignore)
(do_block ["do" "end"] @ignore) @as.block
(block_body) @as.body_statement

((string) @string (#match? @string "^'") (#not-match? @string "\\\\\""))
((string) @string (#match? @string "^\"([^\\\\]|\\\\[\"'\\\\])*$") (#not-match? @string "#[{$@]"))
((heredoc_beginning) @as.heredoc (#not-match? @as.heredoc "['`]"))
((heredoc_beginning) @as.raw_heredoc (#match? @as.raw_heredoc "'"))
(heredoc_body) @call.tokenize_heredoc
(interpolation) @bare
[(string_array) (symbol_array) (chained_string)] @bare
(regex) @spaced

(call !receiver method: (identifier) @self.function @self.method)
(call receiver: (self) method: (identifier) @self.method)
