{% set marks = '[*!†‡]' %}
{% set marked = '^(.*[0-9]) *[(]?' ~ marks ~ '+[)]?([^0-9].*)?$' %}
{% set flag = '[(]?(?:hh?|ll?|high|low|↑|↓)[)]?' %}
{% set flag_last = '^(.*[0-9]|.*[^/ ] ) *' ~ flag ~ '$' %}
{% set flag_before_unit = '^([^a-z]*[0-9]) *' ~ flag ~ '( [^/ ].*)$' %}
{% set above = '(?:greater|more|higher|larger|bigger|older|above|over|exceeds|exceeding|in excess of|gt|&gt;|>>?)' %}
{% set below = '(?:less|lower|smaller|fewer|younger|below|under|lt|&lt;|<<?)' %}
{% set than = '(?:[-_ ]?th[ae]n)?' %}
{% set or_equal = than ~ ' ?(?:or|/)? ?(?:equals?(?: to)?|=)' %}
{% set equal_or = 'equal(?: to)? or ' %}
{# By sign: the words before a number, and those after it, as in "90 or older". #}
{% set bounds = {
    '>=': ['=>|≥|≧|⩾|gt?e|at least|' ~ above ~ or_equal ~ '|' ~ equal_or ~ above ~ '|not? ' ~ below, above],
    '<=': ['=<|≤|≦|⩽|lt?e|at most|up to|' ~ below ~ or_equal ~ '|' ~ equal_or ~ below ~ '|not? ' ~ above, below],
    '>': [above, none],
    '<': [below, none],
} %}
{% set or_more = '^([0-9.,]+) ?(?:[+]|plus)( [a-z].*)?$' %}
{% set palpated = '^([0-9]{2,3}) ?/ ?p(?:alp[a-z]*)?$' %}
{% set coma_total = '^(?:gcs[ :=]*)?([0-9]{1,2})(?: ?/ ?15)?$' %}
{% set pressures = '^(?:bp[ :]*)?([0-9]{2,3}) ?/ ?([0-9]{1,3}) *(?:[(]([0-9]{2,3})[)])? *(mm ?hg)?$' %}
{% set coma_parts = '^(?:gcs)?[ :]*([0-9]{1,2})?[ (:=]*(?:[evm][ :=-]?[1-6][ ,;/+-]*){3}[ )=(]*([0-9]{1,2})?[)]?$' %}
{% set coma_sum = '^([1-4]) ?[-+/,] ?([1-5]) ?[-+/,] ?([1-6])$' %}
{% set labelled = '^([0-9]{1,2})(?:[.]0)?(?: +[-=:(]? *|[=:,.)] +|[=:])([a-z][^0-9]{2,})$' %}
{% set no_label = 'trach|intub|sedat|unable|not? (assess|test)|^(sec|min|hour|hrs|day|week|wks|month|mos|year|yrs)' %}

-- Rewrites what people type around a number as BOUND NUMBER UNIT. Most texts are plain digits, and skip this.
with spellings as (
    select
        source,
        field_id,
        plain,
        sum(n_cells) as n_cells,
        sum(sum(n_cells)) over (partition by source, field_id) as n_in_column
    from {{ ref('stg_spellings') }}
    where meaning <> 'missing' and kind = 'number'
    group by source, field_id, plain
),

texts as (
    select
        spellings.source,
        spellings.field_id,
        spellings.plain,
        spellings.n_cells,
        spellings.n_in_column,
        fields.unit,
        fields.plausible_high - fields.plausible_low <= 30 as is_short_scale,
        case when fields.role = 'marker' then coalesce(fields.catalogue_marker, fields.name) end as marker,
        -- Elsewhere an H or an L is hours or litres, as in oxygen at 2 L.
        coalesce(fields.catalogue_marker not in ('fio2', 'urine_output'), false) as may_be_flagged
    from spellings
    inner join {{ source('landed', 'study_fields') }} as fields on spellings.field_id = fields.field_id
    where not {{ matches('spellings.plain', '^-?[0-9]*[.,]?[0-9]+$') }}
),

-- A laboratory's mark or flag, as in 2.4* and 2.5 H, says nothing that the number does not.
trimmed as (
    select
        *,
        -- The Swiss group thousands with an apostrophe.
        translate(regexp_extract(plain, '^[*!†‡ ]*(.*?)[*!†‡ ]*$', 1), concat('’', chr(39)), '  ') as inner_text
    from texts
),

unmarked as (
    select
        *,
        case
            when {{ matches('inner_text', marked) }}
                then concat(
                    regexp_extract(inner_text, '{{ marked }}', 1), regexp_extract(inner_text, '{{ marked }}', 2)
                )
            else inner_text
        end as unmarked_text
    from trimmed
),

unflagged as (
    select
        *,
        case
            when not may_be_flagged then unmarked_text
            when {{ matches('unmarked_text', flag_last) }}
                then trim(regexp_extract(unmarked_text, '{{ flag_last }}', 1))
            when {{ matches('unmarked_text', flag_before_unit) }}
                then concat(
                    regexp_extract(unmarked_text, '{{ flag_before_unit }}', 1),
                    regexp_extract(unmarked_text, '{{ flag_before_unit }}', 2)
                )
            else unmarked_text
        end as bare
    from unmarked
),

parts as (
    select
        *,
        try_cast(regexp_extract(bare, '{{ pressures }}', 1) as integer) as systolic,
        try_cast(regexp_extract(bare, '{{ pressures }}', 2) as integer) as diastolic,
        {% for part in ['eye', 'verbal', 'motor'] %}
            {% set score = '(?:^|[^a-z]|t)' ~ part[0] ~ '[ :=-]?([1-' ~ (3 + loop.index) ~ '])(?:$|[^0-9t])' %}
            try_cast(
                case
                    when {{ matches('bare', coma_sum) }} then regexp_extract(bare, '{{ coma_sum }}', {{ loop.index }})
                    else regexp_extract(bare, '{{ score }}', 1)
                end as integer
            ) as {{ part }},
        {% endfor %}
        try_cast(
            concat(regexp_extract(bare, '{{ coma_parts }}', 1), regexp_extract(bare, '{{ coma_parts }}', 2)) as integer
        ) as stated_total,
        case
            when unit in ('', 'points') and not {{ matches("regexp_extract(bare, '" ~ labelled ~ "', 2)", no_label) }}
                then nullif(regexp_extract(bare, '{{ labelled }}', 2), '')
        end as label,
        regexp_extract(bare, '{{ labelled }}', 1) as labelled_number
    from unflagged
),

-- In "4 Spontaneously" the words are a label, since no other number has them. A unit goes with many numbers.
labels as (
    select source, field_id, label
    from parts
    where label is not null
    group by source, field_id, label
    having count(distinct labelled_number) = 1
),

labelled_columns as (
    select parts.source, parts.field_id
    from parts
    inner join labels
        on parts.source = labels.source and parts.field_id = labels.field_id and parts.label = labels.label
    group by parts.source, parts.field_id
    having
        max(parts.is_short_scale)
        or (count(distinct parts.labelled_number) > 1 and sum(parts.n_cells) > max(parts.n_in_column) / 2)
)

select
    parts.source,
    parts.field_id,
    parts.plain,
    case
        when parts.marker = 'sbp' and parts.systolic > parts.diastolic then cast(parts.systolic as string)
        when parts.marker = 'dbp' and parts.systolic > parts.diastolic then cast(parts.diastolic as string)
        when parts.marker = 'map' and parts.systolic > parts.diastolic
            then regexp_extract(parts.bare, '{{ pressures }}', 3)
        when parts.marker = 'sbp' and {{ matches('parts.bare', palpated) }}
            then regexp_extract(parts.bare, '{{ palpated }}', 1)
        when parts.marker = 'gcs' and {{ matches('parts.bare', coma_total) }}
            then regexp_extract(parts.bare, '{{ coma_total }}', 1)
        when
            parts.marker = 'gcs'
            and {{ matches('parts.bare', coma_parts ~ '|' ~ coma_sum) }}
            and (parts.stated_total is null or parts.stated_total = parts.eye + parts.verbal + parts.motor)
            then cast(parts.eye + parts.verbal + parts.motor as string)
        {% for part in ['eye', 'verbal', 'motor'] %}
            when parts.marker = 'gcs_{{ part }}' and parts.{{ part }} is not null then cast(parts.{{ part }} as string)
        {% endfor %}
        {% for sign, (before, after) in bounds.items() %}
            {% set leading = '^(?:' ~ before ~ ')' ~ than ~ '[ :_]*([-+.,0-9].*)$' %}
            when {{ matches('parts.bare', leading) }}
                then concat('{{ sign }}', regexp_extract(parts.bare, '{{ leading }}', 1))
            {% if after %}
                {% set trailing = '^([-+.,0-9].*) (?:or|and) ' ~ after ~ '$' %}
                when {{ matches('parts.bare', trailing) }}
                    then concat('{{ sign }}', regexp_extract(parts.bare, '{{ trailing }}', 1))
            {% endif %}
        {% endfor %}
        when {{ matches('parts.bare', or_more) }}
            then concat(
                '>=', regexp_extract(parts.bare, '{{ or_more }}', 1), regexp_extract(parts.bare, '{{ or_more }}', 2)
            )
        when labels.label is not null and labelled_columns.field_id is not null then parts.labelled_number
        else parts.bare
    end as bare
from parts
left join labels on parts.source = labels.source and parts.field_id = labels.field_id and parts.label = labels.label
left join labelled_columns on parts.source = labelled_columns.source and parts.field_id = labelled_columns.field_id
