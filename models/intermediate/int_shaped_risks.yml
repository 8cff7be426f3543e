models:
  - name: int_shaped_risks
    description: The scores of bei_shaped.
    config: {meta: {part_of: scores}}
