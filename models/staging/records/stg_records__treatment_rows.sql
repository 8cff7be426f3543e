with placed as (
    {{ with_their_stays(of_format('treatments'), 'field_id started_at ended_at rate unit weight raw_value') }}
),

weighed as (
    select
        placed.*,
        coalesce(fields.name, 'invasive_ventilation') as concept,
        placed.rate * units.multiply_by / units.divide_by as scaled_rate,
        units.weight_power,
        case when placed.weight > 0 then placed.weight else stays.weight end as kilograms
    from placed
    left join {{ study('fields') }} as fields on placed.field_id = fields.field_id
    left join {{ source('records', 'study_rate_units') }} as units
        on
            placed.field_id = units.field_id
            and case when {{ means_missing('lower(placed.unit)') }} then '' else placed.unit end = units.spelling
    left join {{ ref('stg_records__stays') }} as stays on placed.stay_id = stays.stay_id
),

converted as (
    select
        *,
        case
            when status <> 'used' or rate is null then status
            when scaled_rate is null then 'unknown_unit'
            when weight_power <> 0 and kilograms is null then 'no_weight'
            else 'used'
        end as fate,
        case weight_power when 0 then scaled_rate when 1 then scaled_rate * kilograms else scaled_rate / kilograms end
            as canonical_rate
    from weighed
)

select
    source,
    file_number,
    row_number,
    stay_id,
    concept,
    started_at,
    ended_at,
    -- Rounded, so that 7 ug/min for 70 kg is 0.1 ug/kg/min, and no more.
    {{ rounded('canonical_rate', 12) }} as rate,
    case when fate <> 'used' then coalesce(raw_value, cast(rate as string)) end as raw_value,
    case when fate = 'unknown_unit' then unit end as unknown_unit,
    fate as status
from converted
