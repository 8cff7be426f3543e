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
          Local drops,left eye,true
      - input: ref('antibiotic_names')
        format: csv
        rows: |
          name_part,definitions
          ceftriaxone,both
          vancomycin,both
          erythromycin,both
          clindamycin,both
          gentamicin,both
          mupirocin,both
          daptomycin,published
      - input: ref('antibiotic_exclusions')
        format: csv
        rows: |
          test,text,definitions
          route_is,TP,both
          route_contains,eye,both
          name_contains,gel,both
          route_is,nu,published
    expect:
      format: csv
      rows: |
        drug,in_mimic_code,in_published
        CefTRIAXone,true,true
        Mupirocin Nasal Ointment,true,false
        Daptomycin,false,true
        Local brand,true,true
