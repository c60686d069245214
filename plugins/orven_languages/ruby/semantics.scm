[(method body: (_) @body) (singleton_method body: (_) @body)] @function
[(block) (do_block) (lambda)] @scope

(method_parameters [(identifier) @binding (_ name: (identifier) @binding)])
(block_parameters [(identifier) @binding (destructured_parameter (identifier) @binding)])
(lambda_parameters (identifier) @binding)
(assignment left: (identifier) @binding.implicit)
(operator_assignment left: (identifier) @binding.implicit)
(left_assignment_list (identifier) @binding.implicit)
(exception_variable (identifier) @binding.implicit)
(for pattern: (identifier) @binding.implicit)

(call method: (identifier) @member)
(method name: (_) @key)
(keyword_parameter name: (_) @pinned)
[(pair !value) (keyword_pattern !value) (heredoc_body)] @pinned
((regex) @pinned (#match? @pinned "\\(\\?<"))
((identifier) @dynamic
  (#any-of? @dynamic "binding" "class_eval" "eval" "instance_eval" "local_variables" "module_eval"))

(if condition: (_) @condition)
(elsif condition: (_) @condition)
(unless "unless" @condition condition: (_) @condition)
(else "else" @condition)
(case value: (_) @condition)
(when pattern: (_) @condition)
(if_modifier body: (_) @extent condition: (_) @condition)
(unless_modifier body: (_) @extent "unless" @condition condition: (_) @condition)
(singleton_class value: (_) @condition)

(assignment left: [(element_reference) (call)] @target) @change
(operator_assignment left: (_) @target) @change
(binary left: (constant) @target operator: "<<") @change
((call receiver: (constant) @target method: (_) @method) @change
  (#match? @method "^(add|append|clear|concat|delete\\w*|freeze|insert|prepend|push|replace|store|unshift|update|\\w+!)$"))

(comment) @comment
