seeds:
  - name: mimic_iv_items
    description: >
      One row per item of MIMIC-IV that sepsimart reads. The ids are those of MIMIC-IV's d_items and d_labitems (Johnson
      et al., Sci Data 2023;10:1). For SOFA and Sepsis-3, the choice of items follows MIT-LCP's mimic-code (MIT licence).
    config:
      meta: {replaceable: true}
      column_types: {item: string, concept: string, unit: string}
    columns:
      - {name: item, data_type: varchar, description: The item id.}
      - {name: concept, data_type: varchar, description: "The catalogue's marker, the drug, or another input of the clinical tables."}
      - {name: unit, data_type: varchar, description: The unit of a row that names none.}
