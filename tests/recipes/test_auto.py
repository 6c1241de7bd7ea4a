"""`auto` as a schedule: what it leaves, how it composes, and how its choices are replayed."""

import jax
import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms import targets
from tt_transforms.recipes.auto import plan
from tt_transforms.targets.cpu.build import build
from tt_transforms.targets.job import Job

RNG = np.random.default_rng(0)
X, W = RNG.standard_normal((40, 50), np.float32), RNG.standard_normal((50, 50), np.float32)


def two_layers(x, w):
    return np.tanh(np.maximum(x @ w, 0) @ w / 30)


def test_it_finishes_what_a_schedule_began():
    @tt.schedule
    def first_layer(s):
        for matmul in s.match(tt.contraction, nth=0):
            matmul.tile({"m": 8, "n": 16}, parallel=True)

    kernel = tt.compile(tt.trace(two_layers, X, W), both := first_layer.then(tt.recipes.auto))
    scheduled = tt.apply(tt.trace(two_layers, X, W), both)
    assert "scf.forall" in scheduled and "stream.executable" in scheduled
    np.testing.assert_allclose(kernel(X, W), two_layers(X, W), atol=1e-5)


def test_its_choices_as_python_give_the_same_script(tmp_path):
    program = tt.trace(two_layers, X, W)
    namespace = {}
    exec(plan(program, cpu := targets.resolve("cpu")).python(program, cpu), namespace)
    assert tt.apply(program, namespace["schedule"], portable=False) == tt.apply(program, tt.recipes.auto)


def test_it_says_why_an_op_stays_with_iree(traps):
    program = tt.load(traps / "tile_order_dependent_reduction" / "payload.mlir")
    assert (
        "its reduction depends on the order of the steps"
        in plan(program, targets.resolve("cpu")).left.values()
    )


@pytest.mark.parametrize(
    "trap", ["unscheduled_offset_map", "zero_k_matmul", "fuse_flip_producer", "stencil_chain_64"]
)
def test_it_is_right_where_stock_iree_is_not(traps, trap):
    program = tt.load(traps / trap / "payload.mlir")
    inputs = [RNG.random(value.type.shape, np.float32) for value in program.inputs]
    for got, want in zip(
        jax.tree.leaves(tt.compile(program)(*inputs)), tt.evaluate(program, *inputs), strict=True
    ):
        np.testing.assert_allclose(got, want, rtol=1e-4)


def test_a_script_refuses_a_payload_with_other_constants():
    script = tt.emit(tt.recipes.auto, tt.trace(lambda x: x[1:] * 2 + x[:-1], X))
    with pytest.raises(tt.ToolError, match=r"do not match payload|made for another payload"):
        build(Job(tt.trace(lambda x: x[1:] * 3 + x[:-1], X), script))


def test_constant_weights_are_packed_once_at_load():
    kernel = tt.compile(tt.trace(lambda x: x @ W, X))
    scheduled = tt.apply(tt.trace(lambda x: x @ W, X))
    assert "flow.dispatch" in scheduled.partition("util.initializer")[2].partition("util.return")[0]
    np.testing.assert_allclose(kernel(X), X @ W, atol=1e-4)


@pytest.mark.parametrize(
    ("knobs", "message"),
    [
        ({"rows": 0}, "rows cannot be 0"),
        ({"winograd": 3}, "choices: 0; 2; 4"),
        ({"row": 2}, "no knob named row"),
    ],
)
def test_a_bad_knob_names_the_users_line(knobs, message):
    @tt.schedule
    def bad(s):
        tt.recipes.generate(s, s.match(tt.contraction, nth=0), **knobs)

    with pytest.raises(tt.ScheduleError, match=message) as caught:
        tt.emit(bad, tt.trace(two_layers, X, W))
    assert caught.value.at.file == __file__


def test_it_needs_a_payload():
    with pytest.raises(tt.Error, match="needs a payload"):
        tt.emit(tt.recipes.auto)
