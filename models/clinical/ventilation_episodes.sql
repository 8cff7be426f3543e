select episodes.stay_id, episodes.support, episodes.started_at, episodes.ended_at
from {{ ref('int_support_episodes') }} as episodes
inner join {{ study('settings') }} as settings on episodes.any_device = (settings.definitions = 'published')
