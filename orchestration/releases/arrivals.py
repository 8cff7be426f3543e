"""Records the release in which each stay first appeared. Without a time zero, that tells which stays are the latest."""

import numpy as np

from sepsimart.orchestration.releases.draft import Draft
from sepsimart.orchestration.releases.fingerprints import PUBLISHED_STAYS, WORKING_STAYS, fingerprints
from sepsimart.python_assets.analyses.analysis import Tables
from sepsimart.python_assets.scorers.frozen.linkage import link
from sepsimart.python_assets.warehouse.connection import open_release


def note_arrivals(draft: Draft) -> Tables:
    previous, has_ids = draft.previous, bool(draft.study.stays.id)
    if not previous or draft.study.stays.time_zero:
        return {}
    stays = draft.database.cohort.stays[["stay_id"]]
    with open_release(previous.file) as warehouse:
        earlier = warehouse.execute(
            f"from {PUBLISHED_STAYS} left join stay_arrivals using (stay_id) order by position"
        ).df()
        if has_ids and previous.has_stay_ids:
            rows = earlier.set_index("stay_id").index.get_indexer(stays.set_index("stay_id").index)
        else:
            now = fingerprints(draft.database.connection, WORKING_STAYS, has_ids=False)
            rows = link(fingerprints(warehouse, PUBLISHED_STAYS, has_ids=False), now)
    came_with = np.where(rows < 0, draft.release_id, earlier["release_id"].to_numpy(dtype=object)[rows])
    return {"stay_arrivals": stays.assign(release_id=came_with).dropna()}
