select
    admission_id as stay_id,
    case test_code
        when 'LAC' then 'lactate'
        when 'NA' then 'sodium'
        when 'PLT' then 'platelets'
        when 'SYS' then 'sbp'
        when 'DIA' then 'dbp'
    end as concept,
    taken_at as observed_at,
    case when test_code = 'LAC' and result_unit = 'mg/dL' then result / 9.008 else result end as value,
    null as qualifier,
    null as level
from {{ ref('synthetic_results') }}
union all
select admission_id, 'age', admitted_at, age, null, null
from {{ ref('synthetic_admissions') }}
union all
select admission_id, 'sex', admitted_at, null, null, sex
from {{ ref('synthetic_admissions') }}
