{{ config(materialized='view') }}

{{ with_their_stays(of_format('cultures'), 'culture_id taken_at has_time specimen is_positive raw_value') }}
