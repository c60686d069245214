(simple_expansion (variable_name) @fact.env-read (#match? @fact.env-read "^[A-Z][A-Z0-9_]*$"))
(expansion . (variable_name) @fact.env-read (#match? @fact.env-read "^[A-Z][A-Z0-9_]*$"))
(declaration_command "export" (variable_assignment name: (variable_name) @fact.env-set))
(declaration_command "export" (variable_name) @fact.env-set)
(program (command name: (command_name) @fact.main @target (#eq? @fact.main "main")))

; Assignments in the script itself.
(variable_assignment name: (variable_name) @assigned) @assignment
(declaration_command ["local" "declare" "typeset"] (variable_name) @assigned) @assignment
(for_statement variable: (variable_name) @assigned @assignment)
(command name: (command_name) @_read argument: (word) @assigned (#eq? @_read "read")) @assignment

; Values that search must not index: see redaction.py.
(variable_assignment value: (_) @value)
(expansion operator: ["-" ":-" "=" ":="] (_) @value)
[(heredoc_body) (herestring_redirect)] @value
(command) @command
