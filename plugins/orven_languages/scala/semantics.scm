[(function_definition body: (_) @body) (lambda_expression)] @function
(template_body) @class
[(block) (indented_block) (case_clause)] @scope

(val_definition pattern: (identifier) @binding)
(var_definition pattern: (identifier) @binding)
(function_definition (parameters (parameter name: (identifier) @binding)))
(lambda_expression parameters: [(identifier) @binding (bindings (binding name: (identifier) @binding))])

(field_expression field: (_) @member)
(infix_expression operator: (_) @key)
(function_definition name: (_) @pinned)
; A named argument looks like an assignment, and an import may shadow a variable.
(arguments (assignment_expression left: (identifier) @key))
(import_declaration) @pinned

(extension_definition [(parameters) (type_parameters)] @condition)
(_ [(annotation) (modifiers)] @condition body: (template_body))

(comment) @comment
