-- Each reader asks for a few concepts, which costs less than storing all of the rows a second time.
{{ config(materialized='view') }}

{{ with_their_stays(
    of_format('readings'),
    'concept code_number observed_at value qualifier label specimen_id entered_at raw_value unknown_unit'
) }}
