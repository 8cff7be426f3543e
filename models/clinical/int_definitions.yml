models:
  - name: int_definitions
    description: "One row per set of definitions: mimic_code, published, and mimic_code with one rule changed, which is named after that rule."
