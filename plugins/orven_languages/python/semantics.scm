[(function_definition body: (_) @body) (lambda body: (_) @body)] @function
(class_definition body: (_) @class)
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope

(parameters (identifier) @binding)
(lambda_parameters (identifier) @binding)
(typed_parameter (identifier) @binding)
(default_parameter name: (identifier) @binding)
(typed_default_parameter name: (identifier) @binding)
(dictionary_splat_pattern (identifier) @binding)
(assignment left: (identifier) @binding)
(augmented_assignment left: (identifier) @binding)
(for_statement left: (identifier) @binding)
(for_in_clause left: (identifier) @binding)
(for_in_clause left: (_) @pattern right: (_) @initializer)
(pattern_list (identifier) @binding)
(tuple_pattern (identifier) @binding)
(list_pattern (identifier) @binding)
(list_splat_pattern (identifier) @binding)
(as_pattern_target [(identifier) @binding (tuple (identifier) @binding)])
(as_pattern_target (parenthesized_expression (identifier) @binding))
(named_expression name: (identifier) @binding.function)

(attribute attribute: (_) @member)
(keyword_argument name: (_) @member)
(function_definition name: (_) @pinned)
(class_definition name: (_) @pinned)
[(case_pattern) (import_statement) (import_from_statement) (interpolation "=")] @pinned
(global_statement (identifier) @nonlocal)
(nonlocal_statement (identifier) @nonlocal)
(call function: (identifier) @dynamic (#any-of? @dynamic "locals" "eval" "exec"))
(call
  function: (identifier) @dynamic
  arguments: (argument_list "(" . ")")
  (#any-of? @dynamic "vars" "dir"))
((attribute attribute: (_) @dynamic) (#any-of? @dynamic "f_locals" "query" "eval"))

(assignment ":" @annotation.variable type: (_) @annotation.variable)
(typed_parameter ":" @annotation type: (_) @annotation)
(typed_default_parameter ":" @annotation type: (_) @annotation)
(function_definition "->" @annotation return_type: (_) @annotation)
(function_definition type_parameters: (_) @annotation)
[(typed_parameter) (default_parameter) (typed_default_parameter)] @annotated
(import_from_statement module_name: (_) @module)

(if_statement condition: (_) @condition)
(if_statement (elif_clause condition: (_) @condition)) @extent
(while_statement condition: (_) @condition)
(for_statement right: (_) @condition)
(with_statement (with_clause) @condition)
(match_statement subject: (_) @condition)
(case_clause [(case_pattern) (if_clause)] @condition)
(else_clause "else" @condition)
(except_clause ["except" (expression)] @condition)
(decorated_definition (decorator) @condition)

(class_definition
  name: (_) @owner
  body: (block (assignment left: (identifier) @name right: (_)) @constant))
(assignment left: (_) @target right: (_)) @change
(augmented_assignment left: (_) @target) @change
(delete_statement (_) @target) @change
(module (call function: (attribute object: (_) @target attribute: (_) @method)) @change)
(block (call function: (attribute object: (_) @target attribute: (_) @method)) @change)

(comment) @comment
(block . (string) @comment)
(module . (string) @comment)
