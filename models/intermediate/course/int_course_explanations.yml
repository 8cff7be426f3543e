models:
  - name: int_course_explanations
    description: The explanations of course at each stay's last hour. A marker's value is its latest reading.
    config: {meta: {part_of: explanations}}
