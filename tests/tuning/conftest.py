import numpy as np
import pytest

import tt_transforms as tt


@pytest.fixture(scope="session")
def product():
    return tt.trace(np.matmul, np.ones((96, 64), np.float32), np.ones((64, 128), np.float32))


@pytest.fixture
def database(tmp_path):
    return tmp_path / "trials? 100% é.sqlite3"
