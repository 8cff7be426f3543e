models:
  - name: int_index_risks
    description: "The scores of bei, bei_equal and bei_shaped."
    config: {meta: {part_of: scores}}
