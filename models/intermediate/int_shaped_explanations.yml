models:
  - name: int_shaped_explanations
    description: The explanations of bei_shaped, with a term for every marker, missing or not.
    config: {meta: {part_of: explanations}}
