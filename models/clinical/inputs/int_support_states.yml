models:
  - name: int_support_states
    description: "One row per stay and time with a known respiratory support: once where a device needs a flow to count, and once with `any_device`."

unit_tests:
  - name: modes_and_devices_give_the_support
    model: int_support_states
    given:
      - input: ref('core_record_readings')
        format: csv
        rows: |
          stay_id,concept,observed_at,label
          a,ventilator_mode,2030-01-01 00:00:00,CMV/ASSIST
          a,oxygen_device,2030-01-01 01:00:00,Endotracheal tube
          a,oxygen_device,2030-01-01 02:00:00,Bipap mask
          a,oxygen_device,2030-01-01 02:00:00,Nasal cannula
          a,oxygen_flow,2030-01-01 02:00:00,
          a,oxygen_device,2030-01-01 03:00:00,Tracheostomy tube
          a,ventilator_mode,2030-01-01 03:00:00,CMV
          a,oxygen_flow,2030-01-01 03:00:00,
          a,oxygen_device,2030-01-01 04:00:00,Other
      - input: ref('respiratory_supports')
        format: csv
        rows: |
          concept,label,support
          ventilator_mode,cmv/assist,invasive
          ventilator_mode,CMV,invasive
          oxygen_device,Endotracheal tube,invasive
          oxygen_device,Bipap mask,noninvasive
          oxygen_device,Nasal cannula,oxygen
          oxygen_device,Tracheostomy tube,tracheostomy
    expect:
      format: csv
      rows: |
        observed_at,any_device,support
        2030-01-01 00:00:00,false,invasive
        2030-01-01 00:00:00,true,invasive
        2030-01-01 01:00:00,true,invasive
        2030-01-01 02:00:00,false,noninvasive
        2030-01-01 02:00:00,true,noninvasive
        2030-01-01 03:00:00,false,tracheostomy
        2030-01-01 03:00:00,true,invasive
