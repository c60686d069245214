(call_expression function: (_) @call)
(struct_expression name: (_) @call)
(macro_invocation macro: (_) @call)
(impl_item trait: (_) @base)
(trait_item bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @base))
[(field_expression) (scoped_identifier) (scoped_type_identifier) (type_identifier)] @use
(_expression/identifier) @use

; Macro arguments are unparsed tokens, in which a call is a name followed by parentheses.
(token_tree (identifier) @call . (token_tree . "("))
(token_tree (_) @receiver . "." . (identifier) @call . (token_tree . "("))
(token_tree (_) @receiver . "::" . (identifier) @call . (token_tree . "("))

; The `Rust` class flattens each `use`. A path's first segment may be a crate that is not imported.
(use_declaration argument: (_) @import.module)
(mod_item name: (_) @import.module !body)
(extern_crate_declaration name: (_) @import.module alias: (_)? @import.alias)
(call_expression
  function: (scoped_identifier
    path: [
      [(identifier) (crate) (super)] @import.module
      (scoped_identifier path: [(identifier) (crate) (super)] @import.module)
      (scoped_identifier path: (scoped_identifier path: [(identifier) (crate) (super)] @import.module))
    ])
  (#match? @import.module "^[a-z]"))

(parameter pattern: (identifier) @binding type: (_) @type)
(let_declaration pattern: (identifier) @binding type: (_) @type)
(let_declaration pattern: (identifier) @binding value: (_) @value)
((_pattern/identifier) @binding (#match? @binding "^[a-z_]"))
(field_pattern name: (shorthand_field_identifier) @binding)
(field_declaration name: (_) @field type: (_) @type)
(function_item return_type: (_) @returns @type)
(function_signature_item return_type: (_) @returns @type)
(closure_expression) @scope
