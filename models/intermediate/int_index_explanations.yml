models:
  - name: int_index_explanations
    description: The explanations of bei and bei_equal.
    config: {meta: {part_of: explanations}}
