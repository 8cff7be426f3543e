with parts as (
    select stay_id, 'baseline' as term, share * baseline as contribution
    from {{ ref('int_course_shares') }}
    union all
    select stay_id, variable as term, share * contribution as contribution
    from {{ ref('int_course_heights') }}
    union all
    select firsts.stay_id, pairs.term, firsts.share * pairs.coefficient * firsts.factor * seconds.factor as contribution
    from {{ source('course', 'course_pairs') }} as pairs
    inner join {{ ref('int_course_heights') }} as firsts
        on
            pairs.hour = firsts.hour
            and pairs.first_variable = firsts.variable
            and pairs.first_level is not distinct from firsts.level
    inner join {{ ref('int_course_heights') }} as seconds
        on
            firsts.stay_id = seconds.stay_id
            and pairs.hour = seconds.hour
            and pairs.second_variable = seconds.variable
            and pairs.second_level is not distinct from seconds.level
    where firsts.factor is not null and seconds.factor is not null
),

terms as (
    select stay_id, term, {{ exact_sum('contribution') }} as contribution
    from parts
    group by stay_id, term
)

select
    'course' as scorer,
    terms.stay_id,
    terms.term,
    terms.contribution,
    summaries.last_reading as value,
    summaries.level,
    false as is_imputed
from terms
left join {{ ref('course_summaries') }} as summaries
    on terms.stay_id = summaries.stay_id and terms.term = summaries.variable
