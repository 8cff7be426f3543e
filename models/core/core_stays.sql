select stay_id, patient_id, time_zero, ended_at, is_named_holdout, sort_key, stay_row
from {{ staged('stays') }}
