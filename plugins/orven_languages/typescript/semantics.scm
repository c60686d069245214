(internal_module body: (_) @class)
(module body: (_) @class)
(ambient_declaration (statement_block) @class)

(_ parameters: (formal_parameters (_ pattern: (identifier) @binding)) body: (_))
(property_signature name: [(property_identifier) @member (string (string_fragment) @member)])

[(type_annotation) (type_predicate_annotation) (asserts_annotation) (type_parameters)] @annotation
(variable_declarator type: (_) @annotation.variable)
(arrow_function parameters: (formal_parameters ["(" ")"] @annotation) @annotated)
(required_parameter) @annotated

(abstract_class_declaration decorator: (_) @condition)
(enum_declaration name: (_) @name) @constant
