models:
  - name: int_index_risks
    description: The scores of bei and bei_equal.
    config: {meta: {part_of: scores}}
