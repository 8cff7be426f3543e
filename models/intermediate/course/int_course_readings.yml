models:
  - name: int_course_readings
    description: The readings before each stay's last hour. A value without a time is dated at the start of the window.
