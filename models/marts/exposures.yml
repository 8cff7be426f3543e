exposures:
  - name: dashboard
    type: dashboard
    description: The pages of `sepsimart dashboard`. These are the main tables that it reads.
    owner: {name: sepsimart}
    depends_on:
      - ref('stays')
      - ref('markers')
      - ref('scorers')
      - ref('scores')
      - ref('index_scores')
      - ref('explanations')
      - ref('sample_accounting')
      - source('evaluation', 'metrics')
  - name: report
    type: analysis
    description: The HTML file of `sepsimart report`, made from the shareable form of the aggregate tables.
    owner: {name: sepsimart}
    depends_on:
      - ref('markers')
      - ref('scorers')
      - ref('sample_accounting')
      - source('evaluation', 'metrics')
      - source('evaluation', 'comparisons')
  - name: bi_tools
    type: application
    description: Metabase, Superset, Tableau or Power BI, on what `sepsimart export` writes. They start from the wide marts.
    owner: {name: sepsimart}
    depends_on:
      - ref('stay_scores')
      - ref('leaderboard')
      - ref('holdout_performance')
