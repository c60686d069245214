; C++ inherits this file, so it uses only node types that both grammars have.

(function_definition body: (_) @body) @function
(field_declaration_list) @class
[(compound_statement) (for_statement)] @scope

(declaration declarator: (identifier) @binding)
(parameter_declaration declarator: (identifier) @binding)
(init_declarator declarator: (identifier) @binding)
(pointer_declarator declarator: (identifier) @binding)
(array_declarator declarator: (identifier) @binding)

(declaration declarator: (function_declarator) @pinned)
((declaration (storage_class_specifier) @_storage) @pinned (#eq? @_storage "extern"))
(field_declaration declarator: (_) @pinned)
; A macro may print or paste the names in its arguments.
((call_expression function: (identifier) @_macro arguments: (_) @pinned)
  (#match? @_macro "^[A-Z][A-Z0-9_]+$"))

(linkage_specification value: (_) @condition)
(enum_specifier body: (enumerator_list (enumerator name: (_) @name)) @constant)
