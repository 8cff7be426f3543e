"""The part of the study file for the admission-stage models."""

from sepsimart.python_assets.study.section import Names, Section


class Models(Section):
    """How the admission-stage models are fitted."""

    biomarker_only: Names = []
    """The markers of the biomarker-only logistic regression."""

    def named_markers(self) -> set[str]:
        return set(self.biomarker_only)
