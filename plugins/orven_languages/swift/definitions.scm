(class_declaration declaration_kind: ["class" "actor"] name: (_) @name body: (_) @body) @definition.class
(class_declaration declaration_kind: "struct" name: (_) @name body: (_) @body) @definition.struct
(class_declaration declaration_kind: "enum" name: (_) @name body: (_) @body) @definition.enum
(protocol_declaration name: (_) @name body: (_) @body) @definition.interface
(typealias_declaration "typealias" . (type_identifier) @name) @definition.type
(associatedtype_declaration "associatedtype" . (type_identifier) @name) @definition.type

; The members of an extension are qualified with the name of the extended type.
(class_declaration
  declaration_kind: "extension"
  name: [
    (user_type . (type_identifier) @name . (type_arguments) .)
    (array_type) @name
    (dictionary_type) @name
    (optional_type) @name
  ]
  body: (_) @body) @definition.scope
(class_declaration
  declaration_kind: "extension"
  name: (user_type (type_identifier) .) @name
  body: (_) @body) @definition.scope

; The return type is in a `name` field too; the function's name is the one before the parameters.
; Patterns that name `function_declaration` take 0.1 s each to compile.
(_ "func" name: _ @name "(" (function_body) @body) @definition.function
(protocol_function_declaration name: _ @name "(") @definition.method
(init_declaration "init" @name body: (_)? @body) @definition.method
(deinit_declaration "deinit" @name body: (_) @body) @definition.method
(subscript_declaration "subscript" @name (computed_property) @body) @definition.method

; These are `property_declaration` nodes, but patterns that name that type also compile slowly.
(source_file (_ name: (pattern bound_identifier: (_) @name)) @definition.variable)
(class_body (_ name: (pattern bound_identifier: (_) @name) computed_value: (_)? @body) @definition.property)
(enum_class_body (_ name: (pattern bound_identifier: (_) @name) computed_value: (_)? @body) @definition.property)
(protocol_property_declaration name: (pattern bound_identifier: (_) @name)) @definition.property

(enum_entry name: (simple_identifier) @field.name) @field
