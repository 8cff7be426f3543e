import shutil

import pytest

from tests.support.studies import plain_stays, write_study


@pytest.fixture
def quick_study(tmp_path):
    """quick_study(n_stays, **keys) writes the study that `published` has run, or a change to it."""
    return lambda n_stays=80, **keys: _quick_study(tmp_path, n_stays, **keys)


@pytest.fixture
def published(run_once, quick_study, tmp_path):
    """A study and a folder of one's own that holds its first release."""
    return quick_study(), shutil.copytree(run_once("quick", _quick_study), tmp_path / "out")


def _quick_study(folder, n_stays=80, **keys):
    return write_study(folder, plain_stays(n_stays), validation={"bootstrap": 20}, **keys)
