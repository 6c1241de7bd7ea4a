import jax
import numpy as np
import pytest

import tt_transforms as tt


@pytest.fixture(scope="module")
def open_program():
    b, s = jax.export.symbolic_shape("b, s")
    examples = jax.ShapeDtypeStruct((b, s, 8), np.float32), jax.ShapeDtypeStruct((b, s), np.int32)
    return tt.load(jax.jit(lambda x, m: (jax.nn.softmax(x.reshape(-1, 8)), m + m, x.sum(2) * m)), *examples)


def test_fixed_sizes_reach_every_op(open_program):
    shapes = [(2, 5, 8), (2, 5)]
    fixed = tt.driver.load_payload(open_program, shapes=shapes)
    assert all(value.type.is_static for op in fixed.ops for value in op.results)
    report = tt.run(open_program, shapes=shapes)
    assert report.reference == "JAX"
    assert [each.shape for each in report.outputs] == [(10, 8), (2, 5), (2, 5)]


@pytest.mark.parametrize(
    ("shapes", "words"),
    [
        ([(2, 5, 8)], "a shape for each argument"),
        ([(2, 5, 9), (2, 5)], r"has shape \(2, 5, 9\)"),
        ([(2, 5, 8), (3, 5)], "must have size 2"),
        ([(2, -5, 8), (2, 5)], "tuples of sizes"),
        ((2, 5), "tuples of sizes"),
    ],
)
def test_shapes_that_do_not_fit_are_refused(open_program, shapes, words):
    with pytest.raises(tt.UsageError, match=words):
        tt.compile(open_program, shapes=shapes)


def test_the_command_takes_them(tt_schedule, tmp_path):
    (tmp_path / "p.mlir").write_text(
        "func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> { return %x : tensor<?xf32> }"
    )
    assert "-> tensor<7xf32>" in tt_schedule("import", tmp_path / "p.mlir", "--shape", "7").out
    assert "such as 1x128" in tt_schedule("import", tmp_path / "p.mlir", "--shape", "n=7").err


def test_compile_says_when_much_is_left_to_iree():
    program = tt.trace(lambda x: x @ x, np.ones((256, 256), np.float32))
    with pytest.warns(UserWarning, match="100% of the arithmetic is left to IREE"):
        tt.compile(program, tt.schedule(lambda s: None))
    assert tt.compile(program).build.archive.manifest["left_to_iree"] is None
