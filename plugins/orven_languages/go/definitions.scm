(function_declaration name: (identifier) @name body: (block)? @body) @definition.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (field_identifier) @name
  body: (block)? @body) @definition.method

(type_spec name: (_) @name type: (struct_type (field_declaration_list) @body)) @definition.struct
(type_spec name: (_) @name type: (interface_type "{" @body)) @definition.interface
(type_spec name: (_) @name) @definition.type
(type_alias name: (_) @name) @definition.type
(type_spec type: (interface_type (method_elem name: (_) @name) @definition.method))

(source_file (comment) @attached (#match? @attached "^//go:(embed|linkname|no)"))

(source_file
  (const_declaration (const_spec (identifier) @name) @definition.constant)
  (#not-eq? @name "_"))
(source_file
  (var_declaration
    [(var_spec name: (identifier) @name) @definition.variable
     (var_spec_list (var_spec name: (identifier) @name) @definition.variable)])
  (#not-eq? @name "_"))

(field_declaration name: (_) @field.name) @field
(field_declaration !name type: [(qualified_type name: (_) @field.name) (type_identifier) @field.name (generic_type) @field.name]) @field

; A subtest. One whose name is computed, as in a table, is better known by its function.
(call_expression
  function: (selector_expression field: (_) @test.keyword)
  arguments: (argument_list
    . [(interpreted_string_literal) (raw_string_literal)] @test.title
    . (func_literal body: (_) @test.body) .)
  (#eq? @test.keyword "Run")) @test
