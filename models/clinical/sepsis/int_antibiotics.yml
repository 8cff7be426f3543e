models:
  - name: int_antibiotics
    description: "One row per order of a drug that is an antibiotic under either set of definitions."

unit_tests:
  - name: an_antibiotic_is_known_by_its_name_and_route
    model: int_antibiotics
    given:
      - input: ref('core_record_prescriptions')
        format: csv
        rows: |
          drug,route,is_antibiotic
          CefTRIAXone,IV,
          Vancomycin,,
          Erythromycin,BOTH EYES,
          Clindamycin Gel,PO,
          Gentamicin,tp,
          Mupirocin Nasal Ointment,NU,
          Daptomycin,IV,
          Heparin,IV,
          Local brand,,true
      - input: ref('antibiotic_names')
      - input: ref('antibiotic_exclusions')
    expect:
      format: csv
      rows: |
        drug,in_mimic_code,in_published
        CefTRIAXone,true,true
        Mupirocin Nasal Ointment,true,false
        Daptomycin,false,true
        Local brand,true,true
