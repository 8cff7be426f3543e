models:
  - name: stg_mimic_iv__prescriptions
    description: The rows of prescriptions. The clinical models pick out the antibiotics.
