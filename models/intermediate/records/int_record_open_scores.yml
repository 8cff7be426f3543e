models:
  - name: int_record_open_scores
    description: >
      One row per gas or infusion whose grade depends on what is charted after the window ends. The organ's hourly scores
      from open_from up to window_end, both in seconds since 1970, are not known then, and so give no marker.
