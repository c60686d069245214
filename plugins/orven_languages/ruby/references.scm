; With this grammar each pattern on `call` takes 6 ms to compile, so keep their number low.
(call receiver: (_)? @receiver method: (_) @call)
(superclass [(constant) (scope_resolution)] @base)
(call
  !receiver
  method: (identifier) @_mixin
  arguments: (argument_list [(constant) (scope_resolution)] @base)
  (#any-of? @_mixin "include" "extend" "prepend"))

; A bare name that is not a variable is a method call.
(program (identifier) @call)
(body_statement [(identifier) @call (constant) @use (scope_resolution) @use])
(block_body (identifier) @call)
(then (identifier) @call)
(else (identifier) @call)
(_ body: (identifier) @call)

(argument_list [(identifier) (constant) (scope_resolution)] @use)
(array [(identifier) (constant) (scope_resolution)] @use)
(binary [(identifier) (constant) (scope_resolution)] @use)
(conditional [(identifier) (constant) (scope_resolution)] @use)
(element_reference [(identifier) (constant) (scope_resolution)] @use)
(exceptions [(constant) (scope_resolution)] @use)
(interpolation [(identifier) (constant) (scope_resolution)] @use)
(pattern [(identifier) (constant) (scope_resolution)] @use)
(unary [(identifier) (constant) (scope_resolution)] @use)
(_ condition: (identifier) @use)
(_ value: [(identifier) (constant) (scope_resolution)] @use)
(operator_assignment right: [(identifier) (constant) (scope_resolution)] @use)

(call
  !receiver
  method: (identifier) @_load
  arguments: (argument_list (string . (string_content) @import.module .) @import.all .)
  (#any-of? @_load "require" "require_relative" "load" "autoload"))

(assignment left: [(identifier) @binding (instance_variable) @field] right: (_) @value)
(operator_assignment left: [(identifier) @binding (instance_variable) @field] operator: "||=" right: (_) @value)
(method_parameters [(identifier) @binding (_ name: (identifier) @binding)])
(block_parameters [(identifier) @binding (_ name: (identifier) @binding)])
(lambda_parameters (identifier) @binding)
(left_assignment_list (identifier) @binding)
(destructured_parameter (identifier) @binding)
(exception_variable (identifier) @binding)
(for pattern: (identifier) @binding)
(method body: (body_statement [(call) (instance_variable)] @returns @value .))

[(block) (do_block)] @scope
