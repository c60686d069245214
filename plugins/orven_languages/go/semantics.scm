[(function_declaration body: (_) @body) (method_declaration body: (_) @body)] @function
(func_literal body: (_) @body) @function
[
  (block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
  (expression_case) (type_case) (default_case) (communication_case)
] @scope

(_ (parameter_list (_ name: (identifier) @binding)) body: (block))
(short_var_declaration left: (expression_list (identifier) @binding))
(short_var_declaration left: (_) @pattern right: (_) @initializer)
(var_spec name: (identifier) @binding)
(var_spec name: (_) @pattern value: (_) @initializer)
(range_clause left: (expression_list (identifier) @binding) ":=")
(range_clause left: (_) @pattern right: (_) @initializer)
(type_switch_statement alias: (expression_list (identifier) @binding) @pattern value: (_) @initializer)
(keyed_element . (literal_element (identifier) @key))
(field_declaration name: (_) @member)

((function_declaration name: (_) @_name body: (_) @initialization) (#eq? @_name "init"))
(assignment_statement left: (expression_list (_) @target)) @change
(inc_statement (_) @target) @change
(dec_statement (_) @target) @change
((call_expression function: (identifier) @_function arguments: (argument_list . (_) @target)) @change
  (#any-of? @_function "clear" "delete"))

(comment) @comment
