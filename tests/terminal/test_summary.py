import shutil

import duckdb
import pytest

from sepsimart.orchestration.cli.terminal.summary import print_summary


@pytest.mark.parametrize(
    ("fate", "said"),
    [("no_follow_up", "lack of follow-up: 7."), ("follow_up_depends_on_outcome", "Survival is not estimated")],
)
def test_the_summary_tells_of_missing_follow_up(demo, tmp_path, capsys, fate, said):
    with duckdb.connect(shutil.copyfile(demo.path, tmp_path / demo.path.name)) as warehouse:
        warehouse.execute("update survival_accounting set n_stays = 7 where disposition = ?", [fate])
    print_summary(tmp_path)
    assert said in capsys.readouterr().out
