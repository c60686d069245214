[
  (function_definition body: (_) @body)
  (method_declaration body: (_) @body)
  (anonymous_function body: (_) @body)
] @function
(declaration_list) @class

(simple_parameter name: (variable_name (name) @binding))
(assignment_expression left: (variable_name (name) @binding))
(list_literal (variable_name (name) @binding))
(foreach_statement "as" [(variable_name (name) @binding) (pair (variable_name (name) @binding))])
(catch_clause name: (variable_name (name) @binding))
(variable_name (name) @reference)

(member_access_expression name: (name) @member)
(scoped_property_access_expression name: (variable_name (name) @member))
(argument name: (_) @member)
(global_declaration (variable_name (name) @nonlocal))
(arrow_function parameters: (_) @pinned)
[(anonymous_function_use_clause) (heredoc) (variadic_parameter) (property_promotion_parameter)] @pinned
((variable_name) @pinned (#match? @pinned "^\\$(_[A-Z]+|GLOBALS|http_response_header)$"))
((function_call_expression function: (name) @dynamic)
  (#any-of? @dynamic "compact" "eval" "extract" "get_defined_vars"))
[
  (dynamic_variable_name) (include_expression) (include_once_expression) (require_expression)
  (require_once_expression)
] @dynamic

(if_statement condition: (_) @condition)
(if_statement (else_if_clause condition: (_) @condition)) @extent
(else_clause "else" @condition)
(_ [(attribute_list) (abstract_modifier) (final_modifier) (readonly_modifier)] @condition body: (declaration_list))
(program (declare_statement (declare_directive) @condition)) @extent

((function_call_expression
  function: (name) @_function
  arguments: (arguments . (argument (_ (string_content) @name)))) @constant
  (#eq? @_function "define"))

(comment) @comment
