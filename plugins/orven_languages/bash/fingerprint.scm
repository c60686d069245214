((comment) @keep (#match? @keep "^#!"))
(function_definition ["function" "(" ")"] @ignore)
(case_item ["(" ";;"] @ignore)
(command_substitution ["$(" ")" "`"] @ignore)

; Only the semicolons distinguish the clauses of `for ((;;))`.
";" @ignore
(c_style_for_statement ";" @keep "))")

; The text between the children of these nodes is whitespace and line continuations.
[
  (array) (binary_expression) (case_item) (command) (declaration_command) (file_redirect)
  (for_statement) (herestring_redirect) (if_statement) (list) (pipeline) (redirected_statement)
  (subshell) (test_command) (variable_assignments) (while_statement)
] @bare

(raw_string) @string
((string) @string (#not-match? @string "[$`\\\\!]"))
(expansion) @spaced
(heredoc_redirect) @call.tokenize_heredoc

(command_name (word) @self.function)
