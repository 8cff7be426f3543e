models:
  - name: int_course_heights
    description: >
      One row per row of int_course_shares and variable, with the sum of the variable's curves at that anchor and its
      factor in pairs.
