[(function_declaration (function_body) @body) (anonymous_function (function_body) @body)] @function
[(lambda_literal) (secondary_constructor) (getter) (setter)] @function
[(class_body) (enum_class_body)] @class
[(statements) (for_statement) (catch_block) (when_expression)] @scope

(variable_declaration . (simple_identifier) @binding)
(catch_block . (simple_identifier) @binding)
(function_value_parameters (parameter . (simple_identifier) @binding @pinned))
(property_declaration [(variable_declaration) (multi_variable_declaration)] @pattern "=" . (_) @initializer)
(for_statement [(variable_declaration) (multi_variable_declaration)] @pattern "in" . (_) @initializer)

(navigation_suffix (simple_identifier) @member)
(value_argument . (simple_identifier) @member . "=")
(function_declaration (simple_identifier) @key)
; A delegate receives the name of its variable.
(property_declaration (variable_declaration) @pinned (property_delegate))
[(callable_reference) (interpolated_identifier) (interpolated_expression)] @pinned

(class_declaration (modifiers) @condition)
(object_declaration (modifiers) @condition)
(companion_object ["companion" (modifiers)] @condition)
((file_annotation) @condition (#not-match? @condition "Suppress|OptIn"))
