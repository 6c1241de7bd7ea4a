import pytest

import tt_transforms as tt


@pytest.fixture(scope="session")
def blur_report(small_blur):
    return tt.explain(small_blur, "separable_blur", knobs={"tile": (8, 8)})


@pytest.fixture(scope="session")
def tensix_report():
    return tt.explain("workloads/matmul_odd.mlir", target="n150")
