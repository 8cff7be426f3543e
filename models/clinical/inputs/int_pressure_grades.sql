select stay_id, observed_at, case when {{ rounded('avg(value)', 6) }} < 70 then 1 else 0 end as grade
from {{ ref('core_record_readings') }}
where concept = 'map' and value > 0 and value < 300
group by stay_id, observed_at
