; JSX, which the TypeScript grammar lacks. A lowercase tag is a built-in element, not a component.
((jsx_opening_element name: (_) @call) (#not-match? @call "^[a-z][^.]*$"))
((jsx_self_closing_element name: (_) @call) (#not-match? @call "^[a-z][^.]*$"))
