models:
  - name: int_windowed_readings
    description: "Each reading and each mapped cell of a stay, with its status once the windows are applied."
