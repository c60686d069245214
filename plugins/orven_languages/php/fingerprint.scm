(arguments "," @ignore)
(formal_parameters "," @ignore)
(anonymous_function_use_clause "," @ignore)
(match_block "," @ignore)
(match_condition_list "," @ignore)
(namespace_use_group "," @ignore)
(attribute_group "," @ignore)
(unset_statement "," @ignore)
(array_creation_expression ["array" "(" ")" "[" "]" ","] @ignore)
; In `[, $second] = $pair` the commas determine the indexes.
((list_literal "," @ignore) @_list (#not-match? @_list "[\\[(,]\\s*,"))
(list_literal ["list" "(" ")" "[" "]"] @ignore)
(object_creation_expression (arguments) @ignore (#match? @ignore "^\\(\\s*\\)$"))
(anonymous_class (arguments) @ignore (#match? @ignore "^\\(\\s*\\)$"))

; `($this->handler)()` calls a property, and `$this->handler()` a method: the trees differ.
(parenthesized_expression) @unwrap
(_ body: (compound_statement) @unwrap)

[(boolean) (null) (primitive_type) (cast_type) (integer) (float)] @lower

((string) @string (#match? @string "^'") (#not-match? @string "\\\\\""))
((encapsed_string) @string
  (#match? @string "^\"([^\\\\]|\\\\[^nrtvef0-7xu$'])*$")
  (#not-match? @string "\\$[^\\x00-\\x40\\\\|)/]|\\{\\$"))
[(heredoc) (nowdoc)] @call.dedent_literal

(function_call_expression function: (name) @self.function)
(member_call_expression object: (variable_name) @_this name: (name) @self.method (#eq? @_this "$this"))
(scoped_call_expression scope: (relative_scope) @_scope name: (name) @self.method (#not-eq? @_scope "parent"))
