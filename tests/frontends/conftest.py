import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms.verification import evaluate


@tt.schedule
def left_to_iree(s):
    pass


def compile_and_call(program, *arrays):
    return tt.compile(program, left_to_iree, threads=1).kernel.results(*arrays)


@pytest.fixture
def check():
    """Assert a program's values, as evaluated in NumPy or, with `compiled`, as IREE computes them."""

    def assert_values(program, arrays, expected, compiled=False, tolerance=1e-5):
        results = (compile_and_call if compiled else evaluate)(program, *arrays)
        expected = expected if isinstance(expected, tuple | list) else [expected]
        for number, (result, wanted) in enumerate(zip(results, map(np.asarray, expected), strict=True)):
            result = np.asarray(result)
            assert result.shape == wanted.shape, f"result {number}"
            if wanted.dtype.kind in "biu":
                np.testing.assert_array_equal(result.view(wanted.dtype), wanted, f"result {number}")
            else:
                result, wanted = result.astype(float), wanted.astype(float)
                largest = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
                np.testing.assert_allclose(result, wanted, 0, tolerance * largest, err_msg=f"result {number}")

    return assert_values


@pytest.fixture
def normal():
    """Seeded float32 arrays of the given shapes."""
    rng = np.random.default_rng(0)
    return lambda *shapes: [rng.standard_normal(shape, np.float32) for shape in shapes]
