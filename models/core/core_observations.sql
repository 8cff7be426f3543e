select stay_id, concept, hours, is_later, value, qualifier, level, source, file_number, row_number
from {{ staged('observations') }}
