sources:
  - name: kinetics
    schema: "{{ target.schema }}"
    tables:
      - name: kinetics
        description: >
          One row per marker and group of stays, over the stays that have both its baseline and its later value. In a
          small group a quartile can be one patient's value.
        config: {meta: {published: true}}
        columns:
          - {name: marker, data_type: varchar, description: The marker.}
          - {name: unit, data_type: varchar, description: Its canonical unit.}
          - {name: stay_group, data_type: varchar, description: "event, no_event, or all, which includes unknown outcomes."}
          - {name: n_stays, data_type: bigint, description: The group's stays with both values.}
          - {name: baseline_median, data_type: double, description: The median at baseline.}
          - {name: baseline_q1, data_type: double, description: The lower quartile at baseline.}
          - {name: baseline_q3, data_type: double, description: The upper quartile at baseline.}
          - {name: later_median, data_type: double, description: The median at the later time.}
          - {name: later_q1, data_type: double, description: The lower quartile at the later time.}
          - {name: later_q3, data_type: double, description: The upper quartile at the later time.}
          - {name: change_median, data_type: double, description: The median of each stay's later value less its baseline.}
          - {name: change_q1, data_type: double, description: The lower quartile of that change.}
          - {name: change_q3, data_type: double, description: The upper quartile of that change.}
          - {name: p_value, data_type: double, description: "Wilcoxon's signed-rank test of no change; two-sided, and not corrected."}
          - {name: note, data_type: varchar, description: "Why a value is NULL, or which stays were tested."}
      - name: kinetics_missing
        description: >
          One row per marker, with the stays that lack its later value, and one for the stays that lack every later
          value. The three reasons add up to n_missing.
        config: {meta: {published: true}}
        columns:
          - {name: marker, data_type: varchar, description: The marker; NULL for no later value at all.}
          - {name: day, data_type: double, description: The day of the later value.}
          - {name: n_stays, data_type: bigint, description: All stays.}
          - {name: n_missing, data_type: bigint, description: Stays without the later value.}
          - {name: n_event_before, data_type: bigint, description: "Of those, the ones whose event (usually death) came before that day."}
          - {name: n_event_free, data_type: bigint, description: The ones that reached that day without the event.}
          - {name: n_status_unknown, data_type: bigint, description: The ones of which neither is known.}
          - {name: note, data_type: varchar, description: Why a value is NULL.}
