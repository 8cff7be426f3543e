-- Without the analysis there are no variables, and so no reading is read.
with variables as (
    select fields.name, fields.role, reader.field_id as reader_id
    from {{ study('fields') }} as fields
    inner join {{ study('fields') }} as reader on fields.readings_of = reader.name and fields.role = reader.role
    inner join {{ study('settings') }} as settings on settings.runs_course
    where fields.in_panel or fields.role = 'covariate'
),

read_or_derived as (
    select stay_number, field_id, hours, value, level
    from {{ ref('int_readings') }}
    where not is_later
    union all
    select stay_number, field_id, hours, value, cast(null as string) as level
    from {{ ref('int_derived_readings') }}
    where status = 'used' and not is_later
),

of_markers as (
    select readings.stay_number, variables.name, readings.hours, readings.value, readings.level
    from read_or_derived as readings
    inner join variables on readings.field_id = variables.reader_id and variables.role = 'marker'
),

of_covariates as (
    select
        readings.stay_number,
        variables.name,
        readings.hours,
        readings.value,
        readings.level,
        row_number() over (
            partition by readings.stay_number, variables.name
            order by readings.hours asc nulls last, readings.value asc, readings.level asc
        ) as place
    from {{ ref('int_readings') }} as readings
    inner join variables on readings.field_id = variables.reader_id and variables.role = 'covariate'
    where not readings.is_later
),

used as (
    select stay_number, name, hours, value, level from of_markers
    union all
    select stay_number, name, hours, value, level from of_covariates
    where place = 1
)

select stays.stay_id, used.name as variable, used.hours, used.value, used.level
from used
inner join {{ ref('int_stays') }} as stays on used.stay_number = stays.stay_number
