(function_definition name: (identifier) @name body: (block) @body) @definition.function
(class_definition name: (identifier) @name body: (block) @body) @definition.class
(block . (string (string_content) @doc)) @body
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @definition.type
; definitions.py adds variables and constants.

(class_definition
  body: (block
    (assignment
      [
        left: (identifier) @field.name
        left: (pattern_list (identifier) @field.name)
        right: (assignment left: (identifier) @field.name)
      ]) @field))
(assignment
  left: [
    (attribute object: (identifier) @_receiver attribute: (_) @field.name)
    (pattern_list (attribute object: (identifier) @_receiver attribute: (_) @field.name))
  ]
  (#eq? @_receiver "self")) @field.assigned
