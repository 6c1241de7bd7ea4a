"""Bad models are refused at their node, and bad arguments at the call."""

import numpy as np
import pytest
from onnx import helper

import tt_transforms as tt
from tests.frontends.onnx.cases import imported, merged, parsed

X = "(float[2,3] x) => (float[] y)"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{X} {{ [mine] y = Relu<tilt=1>(x) }}", r"onnx\.Relu \(mine\): unsupported attribute 'tilt'"),
        (f"{X} {{ y = Shrink<tilt=1>(x) }}", r"onnx\.Shrink .*: unsupported attribute 'tilt'"),
        (
            "(float[1,1,4] x) => (float[] y) { y = Conv<tilt=1>(x, x) }",
            "Conv .*: unsupported attribute 'tilt'",
        ),
        (f"{X} {{ y = Exp(x, x) }}", "Exp .*: too many inputs"),
        (f"{X} {{ y, z = Exp(x) }}", "Exp .*: only 1 of its outputs"),
        (f"{X} {{ y = Softmax<axis=2>(x) }}", "Softmax .*: axis 2 is out of range"),
        (f"{X} {{ y = MatMul(x, x) }}", "MatMul .*: the inner sizes 3 and 2 must be equal"),
        (f"{X} <int64 k = {{1}}> {{ y = Add(x, k) }}", "Add .*: .* one type, but have float32 and int64"),
        (f"{X} <int64 k = {{2}}> {{ y = Gather(x, k) }}", "Gather .*: an index is out of range"),
        (f"{X} <int64[1] k = {{5}}> {{ y = Reshape(x, k) }}", r"cannot reshape .* \(2, 3\) to \(5,\)"),
        (f'{X} <int64[4] k = {{0,0,0,0}}> {{ y = Pad<mode="odd">(x, k) }}', "(?s)mode = 'odd'.*reflect"),
        (f"{X} {{ y = Cast<to=17>(x) }}", "Cast .*: arrays of float8_e4m3fn are not supported"),
        (f"{X} {{ y = Add(x, lost) }}", "Add .*: nothing defines the value 'lost'"),
        (f"{X} {{ y = Add(x, z) z = Neg(y) }}", "depends on its own result"),
        (f"{X} {{ y = Shape(x) }}", "'y' is declared as float32, but is int64"),
        ("(float[2] x, int64[1] k) => (float[] y) { y = ReduceSum(x, k) }", "its axes must be constant"),
        ("(string[2] x) => (string[2] y) { y = Identity(x) }", "input 'x': arrays of object"),
        ("(float[] x) => (float[] y) { y = Neg(x) }", "'x' has no shape: give an example"),
    ],
)
def test_a_bad_model(text, message):
    with pytest.raises(tt.PayloadError, match=message):
        imported(parsed(text))


def test_a_function_that_calls_itself():
    model = parsed(f"{X} {{ y = mine.Again(x) }}")
    call = helper.make_node("Again", ["x"], ["y"], domain="mine")
    model.functions.append(helper.make_function("mine", "Again", ["x"], ["y"], [call], []))
    with pytest.raises(tt.PayloadError, match="nested more than 64 deep"):
        imported(model)


def test_a_huge_constant_is_not_made_during_the_import():
    body = "c = ConstantOfShape(s) j = Concat<axis=0>(c, c) y = ReduceSum(j) z = ReduceMax(c)"
    program = imported(
        parsed(f"() => (float[] y, float[] z) <int64[2] s = {{1000000, 1000000}}> {{ {body} }}")
    )
    assert "linalg.fill" in {op.name for op in program.ops}


def test_nodes_may_be_out_of_order_or_unused():
    program = imported(parsed(f"{X} {{ y = Neg(z) unused = Wiggle(x) z = Abs(x) }}"))
    np.testing.assert_array_equal(tt.evaluate(program, np.full((2, 3), 2, np.float32))[0], -2)


INDEXED = {
    "Gather": "(float[rows,2] x, int64[n] i) => (float[] y) { y = Gather(x, i) }",
    "GatherElements": "(float[3] x, int64[n] i) => (float[] y) { y = GatherElements(x, i) }",
    "GatherND": "(float[3,2] x, int64[n,1] i) => (float[] y) { y = GatherND(x, i) }",
    "ScatterElements": "(float[3] x, int64[3] i) => (float[] y) { y = ScatterElements(x, i, x) }",
    "ScatterND": "(float[3,2] x, int64[3,1] i) => (float[] y) { y = ScatterND(x, i, x) }",
    "MaxUnpool": "(float[1,1,3] x, int64[1,1,3] i) => (float[] y) { y = MaxUnpool<kernel_shape=[1]>(x, i) }",
}


def test_an_index_out_of_range_fails_the_call_and_names_its_node():
    model = merged([parsed(text.replace("y = ", f"[{op}] y = ")) for op, text in INDEXED.items()])
    kernel = tt.compile(model, threads=1)
    shapes = [[dim.dim_value or 3 for dim in each.type.tensor_type.shape.dim] for each in model.graph.input]
    good = [np.arange(np.prod(shape)).reshape(shape).astype("fl"[n % 2]) for n, shape in enumerate(shapes)]
    for number, op in enumerate(INDEXED):
        for index in (3, -4, 2**40, -(2**63)):
            bad = [each.copy() for each in good]
            bad[2 * number + 1].flat[1] = index
            with pytest.raises(tt.Error, match=rf"onnx\.{op} .*out of range for an axis of size"):
                kernel(*bad)
    np.testing.assert_array_equal(kernel(*good)[0], good[0])


def test_sizes_are_checked_at_the_call():
    text = """(float[batch, length, 2] x, float[batch] scale, float[4, 2] table) => (float[] y)
        <int64 zero = {0}, int64 one = {1}, int64[2] axes = {1, 2}> {
        shape = Shape(x) length = Gather(shape, one) positions = Range(zero, length, one)
        [positions] rows = Gather(table, positions)
        sum = Add(x, rows) by = Unsqueeze(scale, axes) y = Mul(sum, by)
    }"""
    kernel, table = tt.compile(parsed(text), threads=1), np.ones((4, 2), np.float32)
    with pytest.raises(tt.Error, match=r"onnx\.Gather \(positions\): .* size 4"):
        kernel(np.ones((1, 5, 2), np.float32), table[:1, 0], table)
    with pytest.raises(tt.Error, match="must have size 3"):
        kernel(np.ones((3, 4, 2), np.float32), table[:2, 0], table)
    np.testing.assert_array_equal(kernel(np.ones((3, 4, 2), np.float32), table[:3, 0], table), 2)


def test_integer_division_by_zero_and_of_the_lowest_number():
    kernel = tt.compile(parsed("(int32[2] a, int32[2] b) => (int32[] y) { y = Div(a, b) }"), threads=1)
    a = np.array([-(2**31), 41], np.int32)
    np.testing.assert_array_equal(kernel(a, np.array([-1, 41], np.int32)), [-(2**31), 1])
    with pytest.raises(tt.Error, match="divided by zero"):
        kernel(a, np.array([1, 0], np.int32))


def test_a_grid_far_outside_reads_nothing_else():
    model = parsed("(float[1,1,2,2] x, float[1,1,3,2] q) => (float[] y) { y = GridSample(x, q) }")
    grid = np.array([[1e30, 0], [-np.inf, np.inf], [np.nan, 0]], np.float32).reshape(1, 1, 3, 2)
    np.testing.assert_array_equal(tt.compile(model)(np.ones((1, 1, 2, 2), np.float32), grid), 0)


def test_a_range_with_a_step_of_zero_fails_the_call():
    kernel = tt.compile(
        parsed("(int64 a, int64 b, int64 by) => (int64[] y) { y = Range(a, b, by) }"), threads=1
    )
    np.testing.assert_array_equal(kernel(5, -4, -4), [5, 1, -3])
    with pytest.raises(tt.Error, match="its step is 0"):
        kernel(5, 9, 0)
