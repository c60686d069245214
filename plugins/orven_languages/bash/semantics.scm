; No variable is renamed freely: callees see a function's local variables too.

(function_definition) @function

(if_statement "if" . (_) @condition)
(if_statement (elif_clause "elif" . (_) @condition)) @extent
(else_clause "else" @condition)
(case_statement value: (_) @condition)
(case_item value: (_) @condition)
(list . (_) @condition ["&&" "||"] @condition)

(variable_assignment name: (_) @target) @change
(unset_command (variable_name) @target) @change

(comment) @comment
