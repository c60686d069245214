; C++ inherits this file, so it uses only node types that both grammars have.

(function_definition declarator: (_) @name body: (_) @body) @definition.function
(function_declarator declarator: [(identifier) (field_identifier)] @name) @definition.declaration
(declaration declarator: (_) @name) @definition.variable

(struct_specifier name: (_) @name body: (_) @body) @definition.struct
(union_specifier name: (_) @name body: (_) @body) @definition.union
(enum_specifier name: (_) @name body: (_) @body) @definition.enum
(type_definition declarator: (_) @name) @definition.type

(preproc_function_def name: (_) @name value: (_)? @body) @definition.macro
(preproc_def name: (_) @name value: (_)) @definition.macro

(field_declaration declarator: (_) @field.name) @field
(enumerator name: (_) @field.name) @field
