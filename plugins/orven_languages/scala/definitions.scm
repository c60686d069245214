(class_definition name: (_) @name body: (_)? @body) @definition.class
(trait_definition name: (_) @name body: (_)? @body) @definition.trait
(object_definition name: (_) @name body: (_)? @body) @definition.object
(enum_definition name: (_) @name body: (_)? @body) @definition.enum
(given_definition name: (_) @name body: (_)? @body) @definition.object
(type_definition name: (_) @name) @definition.type
(function_definition name: (_) @name body: (_) @body) @definition.function
(function_declaration name: (_) @name) @definition.function

(compilation_unit [(val_definition pattern: (identifier) @name) (var_definition pattern: (identifier) @name)] @definition.variable)
(template_body
  [
    (val_definition pattern: (identifier) @name)
    (var_definition pattern: (identifier) @name)
    (val_declaration name: (_) @name)
    (var_declaration name: (_) @name)
  ] @definition.property)

(class_parameter name: (_) @field.name) @field
[(simple_enum_case name: (_) @field.name) (full_enum_case name: (_) @field.name)] @field
