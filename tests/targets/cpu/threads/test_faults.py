import signal
import subprocess
import sys

import pytest

from tt_transforms.targets.cpu.threads import IS_SUPPORTED

pytestmark = pytest.mark.skipif(not IS_SUPPORTED, reason="the team needs Linux on x86-64")

LOOK_UP = """
!all = tensor<512x512xi64>
func.func @main(%table: tensor<4xi64>, %at: !all) -> !all {
  %empty = tensor.empty() : !all
  %y = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]
  } ins(%at : !all) outs(%empty : !all) {
  ^bb0(%i: i64, %unused: i64):
    %index = arith.index_cast %i : i64 to index
    %found = tensor.extract %table[%index] : tensor<4xi64>
    linalg.yield %found : i64
  } -> !all
  return %y : !all
}
func.func @divide(%a: tensor<i32>, %b: tensor<i32>) -> tensor<i32> {
  %y = arith.divsi %a, %b : tensor<i32>
  return %y : tensor<i32>
}"""
# With no import and no script, so that nothing of ours mends the program.
START = f"""import numpy as np, pytest, tt_transforms as tt
from tt_transforms.frontends.sources import read_module
from tt_transforms.targets.cpu import build, runtime
from tt_transforms.targets.job import Job
from tt_transforms.targets.signature import Signature
source = {LOOK_UP!r}.encode()
program = tt.Program(read_module(source), source)
module = build.build(Job(program, None))
kernel, divide = (runtime.load(module, Signature.of(each)) for each in program.functions)
table, at = np.arange(4) * 3, np.full((512, 512), 2)
"""


def run(code):
    return subprocess.run([sys.executable, "-c", START + code], capture_output=True, text=True, timeout=300)


def test_a_crash_on_any_thread_fails_only_its_call():
    finished = run("""for row in range(0, 512, 10):
    at[row, 7] = 2**45
    with pytest.raises(tt.ToolError, match="reached outside its arrays"):
        kernel(table, at)
    at[row, 7] = 2
    assert (kernel(table, at) == 6).all()
with pytest.raises(tt.ToolError, match="divided an integer by zero"):
    divide(6, 0)
assert divide(6, 2) == 3""")
    assert (finished.returncode, finished.stderr) == (0, "")


@pytest.mark.parametrize(
    "cause", ["import ctypes; ctypes.string_at(1)", "import os; os.kill(os.getpid(), 11)"]
)
def test_a_fault_from_elsewhere_is_passed_on(cause):
    assert run(f"kernel(table, at)\n{cause}").returncode == -signal.SIGSEGV
