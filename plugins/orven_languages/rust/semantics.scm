(function_item body: (_) @body) @function
[(block) (closure_expression) (for_expression) (while_expression) (if_expression) (match_arm)] @scope

; A capitalized name in a pattern is a constant or a variant.
([
  (let_declaration pattern: (identifier) @binding)
  (for_expression pattern: (identifier) @binding)
  (function_item parameters: (parameters (parameter pattern: (identifier) @binding)))
  (closure_parameters [(identifier) @binding (parameter pattern: (identifier) @binding)])
  (match_pattern . (identifier) @binding)
  (tuple_pattern (identifier) @binding)
  (slice_pattern (identifier) @binding)
  (tuple_struct_pattern "(" (identifier) @binding)
  (field_pattern pattern: (identifier) @binding)
  (mut_pattern (identifier) @binding)
  (ref_pattern (identifier) @binding)
  (reference_pattern (identifier) @binding)
] (#match? @binding "^[a-z_]"))
(let_declaration pattern: (_) @pattern value: (_) @initializer)
(let_condition pattern: (_) @pattern value: (_) @initializer)
(for_expression pattern: (_) @pattern value: (_) @initializer)

(scoped_identifier name: (_) @member)
(scoped_identifier path: (identifier) @key)
(macro_invocation macro: (identifier) @key)
(token_tree ["." "::"] . (identifier) @member)
(field_declaration name: (_) @member)
[(shorthand_field_initializer) (shorthand_field_identifier) (macro_definition)] @pinned
((field_initializer field: (_) @_field value: (identifier) @pinned) (#eq? @_field @pinned))
; A pattern's variables are not in scope in an `else`.
(if_expression condition: [(let_condition) (let_chain)] alternative: (_) @pinned)
(let_declaration alternative: (_) @pinned)
; A macro may print a name, use it as a field or capture it in a format string.
((token_tree [(string_literal) (raw_string_literal)] @pinned) (#match? @pinned "\\{[^}]"))
(token_tree (identifier) @pinned . [":" "=" "!" "::"])
(token_tree (identifier) . (token_tree . "{") @pinned)
((macro_invocation macro: (_) @_macro (token_tree) @pinned)
  (#not-match? @_macro "^(vec|format|e?print(ln)?|write(ln)?|panic|matches|(debug_)?assert(_eq|_ne)?)$"))

((attribute_item) @attribute (#not-match? @attribute "^#\\[\\s*(allow|deny|doc|expect|forbid|warn)\\b"))
((inner_attribute_item) @condition (#match? @condition "^#!\\[\\s*(cfg|no_\\w+)\\b"))
(mod_item (visibility_modifier) @condition)
(trait_item (visibility_modifier) @condition)
(foreign_mod_item (extern_modifier) @condition)

[(line_comment) (block_comment)] @comment
