{% set numeric = '^([0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4})(?:$|[ t,:_]|-[0-9]{2}[.][0-9]{2}[.])' %}
{% set compact = '^((?:19|2[0-4])[0-9]{6})t?[0-9]{4}' %}
{% set worded = '^(.{5,}?[0-9][.日]?)[ t,:_@]+(?:[-a-zà.]+ )?[0-9]{1,2}[:.h][0-9]{2}' %}

-- A million timestamps hold a few thousand dates and times of day, so the two are taken apart and each is parsed once.
with texts as (
    select
        source,
        field_id,
        raw_value,
        meaning,
        -- Landing joins a date column and a time column with this sign.
        split_part(plain, ' @ ', 1) as first_cell,
        split_part(plain, ' @ ', 2) as second_cell
    from {{ ref('stg_spellings') }}
    where kind = 'date'
),

numeric_dates as (
    select *, regexp_extract(first_cell, '{{ numeric }}', 1) as numeric_date
    from texts
),

dates as (
    select
        *,
        case
            when numeric_date <> '' then numeric_date
            when {{ matches('first_cell', compact) }} then left(first_cell, 8)
            when {{ matches('first_cell', worded) }} then regexp_extract(first_cell, '{{ worded }}', 1)
            else first_cell
        end as date_text
    from numeric_dates
)

select
    source,
    field_id,
    raw_value,
    meaning = 'missing' as is_missing,
    date_text,
    case
        when {{ means_missing('second_cell') }} then substr(first_cell, length(date_text) + 1)
        else second_cell
    end as clock_text
from dates
