"""What version 0.1.0 stored still opens. It wrote each file here but payload.mlir and tiles.py."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import tt_transforms as tt

HERE = Path(__file__).parent
PAYLOAD = HERE / "payload.mlir"
X, W = (np.random.default_rng(0).standard_normal(shape, np.float32) for shape in ((64, 96), (96, 64)))


@pytest.mark.parametrize(
    ("payload", "schedule", "target"),
    [
        ("attached.mlir", None, "cpu"),
        ("payload.mlir", "auto_script.mlir", "cpu"),
        ("payload.mlir", "tensix_script.mlir", "n150"),
        ("payload.mlir", "tuned_auto.py", "cpu"),
        ("payload.mlir", "tuned_tiles.py", "cpu"),
        ("payload.mlir", "tuned_tensix.py", "n150"),
    ],
)
def test_attached_files_scripts_and_tuned_schedules(payload, schedule, target):
    compiled = tt.compile(HERE / payload, schedule and HERE / schedule, target=target, verify=False)
    np.testing.assert_allclose(compiled(X, W), X @ W, atol=1e-3)


def test_the_tuning_database_takes_more_trials_and_keeps_its_own(tmp_path):
    def trials():
        with closing(sqlite3.connect(database)) as connection:
            return connection.execute("SELECT * FROM trials").fetchall()

    database = tmp_path / "tuning.sqlite3"
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript((HERE / "tuning.sql").read_text())
    before = trials()
    tt.tune(PAYLOAD, HERE / "tiles.py", target="n150", values={"rows": [64]}, trials=1, database=database)
    assert before and trials()[: len(before)] == before and len(trials()) > len(before)
