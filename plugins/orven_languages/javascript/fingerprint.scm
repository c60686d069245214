; TypeScript and TSX inherit this file, so it uses only node types that all three grammars have.

["," ";"] @ignore
(for_statement ";" @keep)
[(array) (array_pattern)] @call.tokenize_array
(program (empty_statement) @ignore)
(statement_block (empty_statement) @ignore)
(switch_case (empty_statement) @ignore)
(switch_default (empty_statement) @ignore)
(expression_statement) @inline

(parenthesized_expression) @unwrap
(new_expression arguments: (arguments) @unwrap)
((arrow_function parameters: (formal_parameters . (_) @_parameter @inline .) @unwrap)
  (#match? @_parameter "^[\\w$]+$"))

; Parentheses end an optional chain: `(a?.b).c` throws where `a?.b.c` does not.
((member_expression object: (parenthesized_expression) @keep ".") (#match? @keep "\\?\\."))
((subscript_expression object: (parenthesized_expression) @keep) (#match? @keep "\\?\\."))
((call_expression function: (parenthesized_expression) @keep) (#match? @keep "\\?\\."))

; `a && (b && c)` is equivalent to `a && b && c`.
(binary_expression operator: ["&&" "||" "??"] right: (parenthesized_expression)) @call.tokenize_logical_chain

(string) @string
([
  (pair key: (string) @call.tokenize_key)
  (pair_pattern key: (string) @call.tokenize_key)
  (class_body (_ . (string) @call.tokenize_key))
  (method_definition name: (string) @call.tokenize_key)
] (#match? @call.tokenize_key "^.[\\w$.]+.$"))
(number) @call.tokenize_number
(regex_flags) @call.tokenize_regex_flags

(call_expression function: (identifier) @self.function)
(new_expression constructor: (identifier) @self.function)
(function_expression name: (identifier) @self.function)
(arguments (identifier) @self.function)
(member_expression object: (identifier) @self.function)
(return_statement (identifier) @self.function)
(binary_expression operator: "instanceof" right: (identifier) @self.function)
(member_expression object: (this) property: (_) @self.method)

(variable_declarator name: (identifier) @self.shadow)
(arrow_function parameter: (identifier) @self.shadow)
(formal_parameters [(_) @self.shadow (_ . (identifier) @self.shadow)])
(for_in_statement left: (identifier) @self.shadow)
(catch_clause parameter: (identifier) @self.shadow)
(array_pattern (identifier) @self.shadow)
(shorthand_property_identifier_pattern) @self.shadow

; The JSX patterns are in tokens.py, since the TypeScript grammar has no JSX node types.
