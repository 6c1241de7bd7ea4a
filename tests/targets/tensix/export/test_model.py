"""model.py's host ops, which are NumPy. The whole file runs in test_on_chips.py."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import tt_transforms as tt
from tests.targets.tensix.support import normal
from tt_transforms.targets.tensix.export.host_ops import HostOps

IDS = np.int32([[3, -1, 7], [0, 9, 4]])


@pytest.mark.parametrize(
    "function",
    [
        lambda table, ids: jnp.take(table, ids, 0, mode="clip"),
        lambda table, ids: table[ids] * (ids > 2)[..., None],
        lambda table, ids: jnp.pad(ids // 2 - ids % 3, 1)[::2, 1:].T.astype(np.float32),
        lambda table, ids: jnp.where(table >= 0, table, jnp.inf).min(0) + ids.sum(),
    ],
)
def test_host_ops_give_their_values_in_numpy(function):
    inputs = [*normal((10, 4)), IDS]
    program, names = tt.load(function, *inputs), {}
    scope = {"np": np}

    def name(value):
        return names.setdefault(value, f"v{len(names)}")

    scope |= {name(value): array for value, array in zip(program.inputs, inputs)}
    for op in program.entry.children[:-1]:
        if op.name == "arith.constant":
            scope[name(op.results[0])] = op.results[0].constant
        else:
            exec("\n".join(HostOps(name).lines(op)), scope)
    np.testing.assert_array_equal(scope[name(program.outputs[0])], jax.jit(function)(*inputs))


def test_a_program_that_it_cannot_hold_says_why_and_leaves_no_stale_model(tt_schedule, tmp_path):
    assert tt_schedule("kernels", "workloads/matmul_128.mlir", "-o", tmp_path).status == 0
    compile((tmp_path / "model.py").read_text(), "model.py", "exec")
    (tmp_path / "sort.mlir").write_text(str(tt.load(lambda x: jnp.sort(x * x), *normal((4, 8)))))
    done = tt_schedule("kernels", tmp_path / "sort.mlir", "-o", tmp_path)
    assert (done.status, (tmp_path / "model.py").exists()) == (0, False)
    assert "There is no model.py: the host's" in done.out
