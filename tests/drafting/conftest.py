import pandas as pd
import pytest

from sepsimart.orchestration.cli import main


@pytest.fixture
def init(tmp_path, monkeypatch):
    """Writes each table, as text or a frame, to NAME.csv, runs `init`, and returns the draft's path."""
    monkeypatch.chdir(tmp_path)

    def drafted(*arguments, **files):
        for name, table in files.items():
            text = table.to_csv(index=False) if isinstance(table, pd.DataFrame) else table
            (tmp_path / f"{name}.csv").write_text(text, "utf-8")
        assert main(["init", *map(str, arguments)]) == 0
        return tmp_path / "study.yml"

    return drafted
