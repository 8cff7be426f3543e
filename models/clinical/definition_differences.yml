models:
  - name: definition_differences
    description: "One row per rule in which `published` departs from `mimic_code`: what changing that rule alone does to mimic_code's results. The last row changes all of them. The counts of sepsis are NULL if the records have no antibiotics or no cultures."
    config:
      meta: {published: true, needs_records: true}
      contract: {enforced: "{{ (target.type != 'spark') | as_bool }}"}
    columns:
      - {name: position, data_type: integer, description: Its place in the list.}
      - {name: rule, data_type: varchar, description: Its name; published for all rules together.}
      - {name: mimic_code, data_type: varchar, description: What mimic_code does.}
      - {name: published, data_type: varchar, description: What published does.}
      - {name: n_stays, data_type: bigint, description: All stays of the source.}
      - {name: n_hourly_changed, data_type: bigint, description: Stays in which the SOFA of some hour changes.}
      - {name: n_first_day_changed, data_type: bigint, description: Stays whose first-day SOFA changes.}
      - {name: n_sepsis, data_type: bigint, description: Septic stays with the rule changed.}
      - {name: n_sepsis_gained, data_type: bigint, description: Stays that become septic.}
      - {name: n_sepsis_lost, data_type: bigint, description: Stays that are no longer septic.}
      - {name: n_onset_moved, data_type: bigint, description: Stays that remain septic with another onset.}
