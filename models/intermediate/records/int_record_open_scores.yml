models:
  - name: int_record_open_scores
    description: >
      One row per hour of a stay whose grades in sofa_hourly could depend on what is charted after the window ends.
      It has the grades as they appear at that moment, which later charting can only lower. The markers take these.
