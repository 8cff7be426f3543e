sources:
  - name: design
    schema: "{{ target.schema }}"
    tables:
      - name: splits
        description: One row per stay that is fitted on or held out. With course, these include stays that ended inside the window.
        config: {meta: {published: true}}
        columns:
          - {name: stay_id, data_type: varchar, description: The stay.}
          - {name: side, data_type: varchar, description: "training, or holdout where the study sets stays aside."}
      - name: folds
        description: One row per training stay and repetition. A patient's stays share a fold.
        config: {meta: {published: true}}
        columns:
          - {name: stay_id, data_type: varchar, description: The stay.}
          - {name: repetition, data_type: integer, description: "The repetition, from 1."}
          - {name: fold, data_type: integer, description: "The fold that holds the stay out, from 1."}
