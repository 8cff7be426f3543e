"""Which stays of a cohort its frozen model has seen, from the table `recognised_stays`."""

from duckdb import DuckDBPyRelation

from sepsimart.python_assets.analyses.long_tables import has_row
from sepsimart.python_assets.arrays import Flags
from sepsimart.python_assets.inputs.cohort import Cohort


def in_sample(cohort: Cohort, recognised_stays: DuckDBPyRelation) -> Flags:
    """The stays that the model was fitted on."""
    return has_row(cohort, recognised_stays.filter("in_sample"))


def is_external(cohort: Cohort, recognised_stays: DuckDBPyRelation) -> Flags:
    """The stays that the model is evaluated on. Some stays are neither these nor in sample."""
    return ~has_row(cohort, recognised_stays.filter("not is_external"))


def is_new(cohort: Cohort, recognised_stays: DuckDBPyRelation) -> Flags:
    """The stays that came after the release that the model was made from."""
    return ~has_row(cohort, recognised_stays.filter("role <> 'readmission'"))
