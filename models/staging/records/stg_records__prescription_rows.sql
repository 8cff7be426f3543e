{{ config(materialized='view') }}

{{ with_their_stays(of_format('prescriptions'), 'drug route started_at ended_at is_antibiotic raw_value') }}
