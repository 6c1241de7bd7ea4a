import subprocess
import sys

import numpy as np
import pytest

from tests.targets.tensix.support import matmul, normal, only_kernel
from tt_transforms.errors import ToolError
from tt_transforms.targets.tensix.runtime.simulator import Simulator

MATRICES = normal((32, 32), (32, 32))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("ttl.copy(in0[0:1,", "ttl.copy(in0[5:6,", "does not match"),
        ("in1_buffer.wait", "out0_buffer.wait", ""),
    ],
)
def test_a_broken_kernel_is_an_error_and_spoils_no_later_run(old, new, words, capsys):
    kernel, simulator = only_kernel(matmul, MATRICES), Simulator()
    launch = kernel.launch
    for tensor, array in zip([*launch.inputs, *launch.outputs], [*MATRICES, np.zeros((32, 32))]):
        simulator.allocate(tensor)
        simulator.write(tensor, array)
    with pytest.raises(ToolError, match=f"kernel0 failed on the simulator: .*({words})"):
        simulator.launch(launch, kernel.source.replace(old, new))
    simulator.launch(launch, kernel.source)
    np.testing.assert_allclose(simulator.read(*launch.outputs), matmul(*MATRICES), atol=1e-5)
    assert (simulator.dram_bytes.total(), capsys.readouterr().out) == (3 * 4096, "")


def test_the_users_torch_and_environment_are_left_alone():
    program = """
import os, numpy, torch, tt_transforms as tt
before = torch.bfloat16, torch.float16, {name for name in os.environ if "TTLANG" in name}
x = numpy.ones((4, 4), numpy.float32)
assert tt.compile(lambda a: a @ a, examples=[x], target="n150")(x)[0, 0] == 4
assert before == (torch.bfloat16, torch.float16, {name for name in os.environ if "TTLANG" in name})
"""
    subprocess.run([sys.executable, "-c", program], check=True)
