(parenthesized_type) @unwrap
(template_literal_type) @spaced
((non_null_expression (parenthesized_expression) @keep) (#match? @keep "\\?\\."))

; Formatters add a leading `|` to a multi-line union.
(union_type "|" @ignore)
(union_type [(union_type) @inline (parenthesized_type (union_type) @inline)])
(union_type . "|" . (_) .) @inline
(intersection_type "&" @ignore)
(intersection_type [(intersection_type) @inline (parenthesized_type (intersection_type) @inline)])
(intersection_type . "&" . (_) .) @inline

([
  (public_field_definition name: (string) @call.tokenize_key)
  (property_signature name: (string) @call.tokenize_key)
  (method_signature name: (string) @call.tokenize_key)
  (enum_assignment name: (string) @call.tokenize_key)
  (enum_body name: (string) @call.tokenize_key)
] (#match? @call.tokenize_key "^.[\\w$.]+.$"))

(type_identifier) @self.function
