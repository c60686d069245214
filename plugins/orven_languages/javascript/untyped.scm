; Patterns whose node types differ in the TypeScript grammars.
(class_heritage (_) @base)
(formal_parameters (identifier) @binding)
