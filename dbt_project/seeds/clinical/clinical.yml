# The names of drugs, routes, modes and devices are those that MIT-LCP/mimic-code (MIT licence, commit 8bcbd190) looks
# for in MIMIC-IV. The rows for `published` alone are ours. A seed of the same name in a study's `dbt` folder replaces one.
seeds:
  - name: antibiotic_names
    description: One row per text that marks a drug as an antibiotic.
    config: {meta: {replaceable: true}}
    columns:
      - {name: name_part, data_type: varchar, description: "A part of its name, in any case."}
      - {name: definitions, data_type: varchar, description: "mimic_code, published or both."}
  - name: antibiotic_exclusions
    description: "One row per route or name that does not count, though it is an antibiotic."
    config: {meta: {replaceable: true}}
    columns:
      - {name: test, data_type: varchar, description: "route_is, route_contains or name_contains."}
      - {name: text, data_type: varchar, description: "The text, in any case."}
      - {name: definitions, data_type: varchar, description: "mimic_code, published or both."}
  - name: respiratory_supports
    description: One row per ventilator mode or oxygen device.
    config: {meta: {replaceable: true}}
    columns:
      - {name: concept, data_type: varchar, description: ventilator_mode or oxygen_device.}
      - {name: label, data_type: varchar, description: "Its name, in any case."}
      - {name: support, data_type: varchar, description: "invasive or noninvasive, and for a device also tracheostomy, high_flow, oxygen or unsupported."}
  - name: screening_specimens
    description: One row per text that marks a specimen as a screening swab or serology.
    config: {meta: {replaceable: true}}
    columns:
      - {name: name_part, data_type: varchar, description: "A part of its type, in any case."}
  - name: definition_rules
    description: "One row per rule in which the two sets of definitions differ, and one for all of them."
    columns:
      - {name: position, data_type: integer, description: Its place in the list.}
      - {name: rule, data_type: varchar, description: Its name.}
      - {name: mimic_code, data_type: varchar, description: What mimic_code does.}
      - {name: published, data_type: varchar, description: What published does.}
