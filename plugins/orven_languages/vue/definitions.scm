; Added to the queries of the script's language. A component's code is in option objects and
; callbacks, so here a named function is a symbol at any depth.

(variable_declarator
  name: (identifier) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition.function

(arguments (object (method_definition name: (property_identifier) @name body: (_) @body) @definition.method))
(return_statement (object (method_definition name: (property_identifier) @name body: (_) @body) @definition.method))
(pair (object (method_definition name: (property_identifier) @name body: (_) @body) @definition.method))

; A method is qualified with its object's name, so that it does not shadow a function of the same name.
(pair key: [(property_identifier) @name (string (string_fragment) @name)] value: (object)) @definition.scope
(return_statement "return" @name (object (method_definition)) @definition.scope)
((_
  [(identifier) @name (member_expression property: (_) @name)]
  arguments: (arguments (object (method_definition)) @definition.scope))
  (#not-match? @name "^define\\w*Component$"))
