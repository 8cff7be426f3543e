models:
  - name: int_index_risks
    description: "The scores of bei, bei_equal, bei_shaped and course."
    config: {meta: {part_of: scores}}
