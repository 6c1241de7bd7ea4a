import pytest

import tt_transforms as tt


@pytest.fixture(scope="session")
def blur():
    @tt.schedule
    def blur(s, tile=(8, 8)):
        for producer, consumer in s.match(attr="separable_blur").with_consumer():
            producer.compute_at(consumer.tile(tile, parallel=True))

    return blur


@pytest.fixture(scope="session")
def blur_report(small_blur, blur):
    return tt.explain(small_blur, blur, portable=True)


@pytest.fixture(scope="session")
def tensix_report():
    return tt.explain("workloads/matmul_odd.mlir", target="n150")
