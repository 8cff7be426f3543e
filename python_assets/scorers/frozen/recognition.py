"""Which of a cohort's stays a frozen model's fit has seen, from the private record of the release that it came from."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from uuid import uuid4

import pandas as pd
import pyarrow as pa

from sepsimart.python_assets.disk import move_in
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.scorers.frozen.linkage import link

IN_SAMPLE = ("training", "possibly_training")
EXTERNAL = ("holdout", "pending")
FORMAT_VERSION = 1


@dataclass(frozen=True)
class TrainingRecord:
    model_id: str
    stays: pd.DataFrame
    """What `link` needs, and `patient`, `role` and `weight`. Ids and values are digests, which can be guessed."""

    @classmethod
    def read(cls, file: Path) -> Self:
        try:
            stays = pd.read_parquet(file)
            if stays.attrs["format_version"] > FORMAT_VERSION:
                raise InputError(f"{file}: a newer sepsimart wrote this file. Upgrade sepsimart.")
            return cls(stays.attrs["model_id"], stays)
        except (OSError, KeyError, ValueError, pa.ArrowException):
            raise InputError(
                f"{file}: this record of the model's training stays is damaged or may not be read. Restore it, or "
                "make it again with `sepsimart freeze`."
            ) from None

    def write(self, file: Path) -> None:
        """Write the file atomically, readable by its owner and group alone."""
        stays, draft = self.stays.copy(deep=False), file.with_name(f".sepsimart-draft-{uuid4().hex}")
        stays.attrs = {"format_version": FORMAT_VERSION, "model_id": self.model_id}
        try:
            file.parent.mkdir(mode=0o750, parents=True, exist_ok=True)
            draft.touch(0o640, exist_ok=False)
            stays.to_parquet(draft, index=False)
            move_in(draft, file)
        except OSError as error:
            raise InputError(f"{file}: this file cannot be written ({error.strerror}). Use another path.") from None
        finally:
            with suppress(OSError):
                draft.unlink()


def recognise(known: pd.DataFrame, cohort: pd.DataFrame, *, is_same_study: bool) -> pd.DataFrame:
    """Rows of `recognised_stays`, from a record's stays and the cohort's fingerprints, which have `stay_id` too."""
    then = known[["role", "weight", "patient", "stay"]].reindex(link(known, cohort)).reset_index(drop=True)
    is_linked, was_fitted = then["role"].notna(), then["role"].isin(IN_SAMPLE)
    patients = [cohort["patient"][was_fitted]]
    # Patient ids mean the same people only at the same hospital. The linked stays show that, or else the study's name.
    compared = is_linked & then["patient"].notna()
    if compared.any():
        has_same_ids = (then["patient"] == cohort["patient"])[compared].mean() > 0.5
    else:
        has_same_ids = is_same_study and not cohort["stay"].isin(known["stay"].dropna()).any()
    if has_same_ids:
        patients.append(known["patient"][known["role"].isin(IN_SAMPLE)])
    is_related = cohort["patient"].isin(pd.concat(patients).dropna()) & ~was_fitted
    role = then["role"].mask(is_related, is_linked.map({True: "unused", False: "readmission"}))
    rows = {
        "stay_id": cohort["stay_id"],
        "role": role,
        "in_sample": was_fitted,
        "is_external": role.isin(EXTERNAL),
        "holdout_weight": then["weight"].where(role == "holdout"),
    }
    return pd.DataFrame(rows).dropna(subset="role")
