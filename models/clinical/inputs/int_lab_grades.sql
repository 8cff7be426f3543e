with results as (
    select
        patient_id,
        admission_id,
        stay_id,
        concept,
        observed_at,
        -- The limits are in mg/dL. Rounding keeps a result on its limit after a conversion there and back.
        {{ rounded("value / case concept when 'creatinine' then 88.42 when 'bilirubin' then 17.1 else 1 end", 2) }}
        -- A result of "<20" lies just below that limit.
        - case when qualifier = '<' then 0.001 else 0 end as amount
    from {{ ref('core_record_readings') }}
    where concept in ('platelets', 'bilirubin', 'creatinine') and value > 0
)

select
    stays.stay_id,
    results.observed_at,
    case results.concept when 'platelets' then 'coagulation' when 'bilirubin' then 'liver' else 'renal' end as organ,
    case results.concept
        when 'platelets'
            then
                case
                    when results.amount < 20 then 4
                    when results.amount < 50 then 3
                    when results.amount < 100 then 2
                    when results.amount < 150 then 1
                    else 0
                end
        when 'bilirubin'
            then
                case
                    when results.amount >= 12 then 4
                    when results.amount >= 6 then 3
                    when results.amount >= 2 then 2
                    when results.amount >= 1.2 then 1
                    else 0
                end
        when 'creatinine'
            then
                case
                    when results.amount >= 5 then 4
                    when results.amount >= 3.5 then 3
                    when results.amount >= 2 then 2
                    when results.amount >= 1.2 then 1
                    else 0
                end
    end as grade,
    coalesce(
        results.stay_id = stays.stay_id
        or results.admission_id = stays.admission_id
        or (results.stay_id is null and stays.admission_id is null),
        false
    ) as is_of_admission
from results
inner join {{ ref('int_stay_spans') }} as stays
    on results.patient_id = stays.patient_id and results.observed_at between stays.reads_from and stays.reads_to
where results.concept <> 'creatinine' or results.amount <= 150
