(module name: (_) @name body: (_)? @body "end" @body) @definition.module
(class name: (_) @name body: (_)? @body "end" @body) @definition.class
(method name: (_) @name body: (_)? @body "end"? @body) @definition.function
(singleton_method name: (_) @name body: (_)? @body "end"? @body) @definition.method
(module body: (_ (method name: (_) @name body: (_)? @body "end"? @body) @definition.method) @_members)
(program (singleton_method object: (constant) @owner name: (_) @name body: (_)? @body) @definition.method)
(program (singleton_class value: (constant) @name) @definition.scope)
(alias name: [(identifier) (simple_symbol) (operator) (setter)] @name) @definition.method

; `private def total` is one definition, so that its visibility is part of it.
(call
  !receiver
  method: (identifier) @_modifier
  arguments: (argument_list
    .
    [
      (method name: (_) @name body: (_)? @body "end"? @body)
      (singleton_method name: (_) @name body: (_)? @body "end"? @body)
    ]
    .)
) @definition.method

(call
  !receiver
  method: (identifier) @_macro
  arguments: (argument_list . (simple_symbol) @name)
  block: (_)? @body
  (#any-of? @_macro "define_method" "define_singleton_method" "alias_method")) @definition.method

(call
  !receiver
  method: (identifier) @_macro
  arguments: (argument_list (simple_symbol) @name)
  (#any-of? @_macro "attr_reader" "attr_writer" "attr_accessor")) @definition.property

(assignment left: (constant) @name) @definition.constant
(assignment
  left: (constant) @name
  right: (call receiver: (constant) @_factory method: (identifier) @_new block: (_)? @body)
  (#any-of? @_factory "Class" "Struct" "Data")
  (#any-of? @_new "new" "define")) @definition.class

(assignment left: [(instance_variable) (class_variable)] @field.name) @field.assigned
(operator_assignment left: (instance_variable) @field.name operator: "||=") @field.assigned

; RSpec. An example may have no title, or no block.
(call
  method: (identifier) @test.keyword
  arguments: (argument_list . (_) @test.title)?
  block: (_)? @test.body
  (#match? @test.keyword "^x?(describe|context|feature)$")) @test.group
(call
  method: (identifier) @test.keyword
  arguments: (argument_list . (_) @test.title)?
  block: (_)? @test.body
  (#match? @test.keyword "^x?(it|specify|example|scenario)$")) @test
