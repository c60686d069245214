(command name: (command_name (word) @call))
(command name: (command_name) @_trap . argument: (word) @use (#eq? @_trap "trap"))
(simple_expansion (variable_name) @use)
(expansion (variable_name) @use)

; A leading expansion, as in "$(dirname "$0")/lib.sh", is assumed to be an ancestor directory of the script.
(command
  name: (command_name) @_source
  .
  argument: [
    (word) @import.module
    (raw_string) @import.module
    (string (string_content) @import.module .)
    (concatenation (word) @import.module .)
  ] @import.all
  (#any-of? @_source "source" "."))

(declaration_command "local" [(variable_name) @binding (variable_assignment name: (variable_name) @binding)])
