name: hospital
profile: hospital

vars:
  sepsimart_stays: icu_stays
  sepsimart_observations: icu_observations
  sepsimart_outcomes: icu_outcomes
  sepsimart_variables: study_variables
  sepsimart_window_hours: [0, 24]
  sepsimart_horizon_days: 28

models:
  sepsimart:
    +schema: sepsimart

seeds:
  sepsimart:
    +schema: sepsimart

flags:
  send_anonymous_usage_stats: false
