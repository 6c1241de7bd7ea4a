"""Generated kernels as text."""

import numpy as np

from tests.targets.tensix.support import matmul, only_kernel
from tt_transforms.driver.kernels import kernels


def test_a_large_matmul_is_a_short_blocked_kernel_on_every_core():
    kernel = only_kernel(matmul, [np.empty((4096, 2048), np.float32), np.empty((2048, 4096), np.float32)])
    assert kernel.describe()["grid"] == [8, 8]
    assert len(kernel.source.splitlines()) < 100
    for words in ("for k in range(", "in0_block @ in1_block", "ttl.PipeNet", "block_count=2"):
        assert words in kernel.source


def test_the_source_is_the_same_every_time():
    assert len({kernels("workloads/sobel.mlir").kernels[0].source for _ in range(3)}) == 1
