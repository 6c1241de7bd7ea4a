import inspect
import subprocess
import sys

import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms.errors import PayloadError, UsageError
from tt_transforms.frontends import load, tag, trace
from tt_transforms.program import Kind

X = np.ones((4, 6), np.float32)


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def blur(x):
    across = tag((x[:, :-2] + 2 * x[:, 1:-1] + x[:, 2:]) / 4, "across", stage=1)
    with tag("down"):
        return (across[:-2] + 2 * across[1:-1] + across[2:]) / 4


def computing(program):
    return [op for op in program.ops if op.kind not in (Kind.FILL, Kind.OTHER)]


def test_softmax_is_four_ops_with_nothing_between_them():
    ops = [op.kind for op in trace(softmax, X).ops if op.kind != Kind.FILL]
    assert ops == [Kind.REDUCTION, Kind.ELEMENTWISE] * 2


def test_each_stage_of_a_blur_is_one_op_with_its_tags(check, normal):
    arrays = normal((9, 11))
    program = trace(blur, *arrays)
    assert [op.tags for op in computing(program)] == [{"across": True, "stage": 1}, {"down": True}]
    check(program, arrays, blur(*arrays))


def test_a_tagged_value_is_not_merged_into_its_consumer():
    program = trace(lambda x: tag(tag(np.exp(x + 1), "first") * 2, 'a "name" é'), X)
    assert [list(op.tags) for op in program.ops] == [["first"], ['a "name" é']]


def test_ops_point_at_the_users_lines():
    first = inspect.getsourcelines(softmax)[1]
    lines = [(op.location.file, op.location.line - first) for op in computing(trace(softmax, X))]
    assert lines == [(__file__, 1), (__file__, 1), (__file__, 2), (__file__, 2)]


def test_nested_arguments_and_results_are_flattened(check, normal):
    def layer(parameters, x):
        return {"y": x @ parameters["w"] + parameters["b"], "rest": [x * parameters["scale"]]}

    w, b, x = normal((3, 2), (2,), (4, 3))
    check(trace(layer, {"w": w, "b": b, "scale": 0.5}, x), [w, b, np.float32(0.5), x], [x @ w + b, x / 2])


def test_unsigned_results_come_back_unsigned():
    image = np.arange(200, 204, dtype=np.uint8)
    np.testing.assert_array_equal(tt.compile(trace(lambda x: x + 1, image))(image), image + 1, strict=True)


def test_a_float64_constant_does_not_widen_the_program():
    assert trace(lambda x: x / np.sqrt(6) + np.ones(6), X).outputs[0].type.dtype == np.float32


def branches(x):
    return x if x.sum() > 0 else -x


def writes_to_a_slice_of_a_plain_array(x):
    np.zeros((8, 6))[:4] = x


def keeps_an_alias_of_a_plain_array(x):
    total = alias = np.zeros(x.shape)
    total += x
    return total, alias


def ignores_what_out_returns(x):
    return (lambda out: (np.add(x, 1, out=out), out * 2)[1])(np.zeros(x.shape))


def writes_through_a_transpose(x):
    x.T[0] = 1


@pytest.mark.parametrize(
    ("function", "message", "line"),
    [
        (branches, "depends on the values in an array", 1),
        (writes_to_a_slice_of_a_plain_array, "np.zeros_like", 1),
        (keeps_an_alias_of_a_plain_array, "np.zeros_like", 2),
        (ignores_what_out_returns, "np.zeros_like", 1),
        (writes_through_a_transpose, "transposed view", 1),
        (lambda x: np.sort(x), "np.sort cannot be traced", 0),
        (lambda x: x[x > 0], "a mask cannot be traced", 0),
        (lambda x: x @ x, r"shapes \(4, 6\) and \(4, 6\)", 0),
        (lambda x: x + x.T, "cannot be broadcast", 0),
        (lambda x: x[7], "index 7 is out of bounds", 0),
        (lambda x: x.sum(2), "axis 2 is out of bounds", 0),
        (lambda x: x * 1j, "complex64 are not supported", 0),
        (lambda x: x.sum(where=x > 0), "where", 0),
    ],
)
def test_refusals_name_the_cause_and_the_line(function, message, line):
    with pytest.raises(PayloadError, match=message) as refusal:
        trace(function, X)
    assert (refusal.value.at.file, refusal.value.at.line) == (
        __file__,
        function.__code__.co_firstlineno + line,
    )


def test_a_traced_array_is_useless_after_its_trace():
    kept = []
    trace(lambda x: kept.append(x) or x, X)
    with pytest.raises(PayloadError, match="outlived"):
        trace(lambda x: x + kept[0], X)


def test_tag_needs_a_name():
    with pytest.raises(UsageError, match="an array and names"):
        tag(X)


def test_load_traces_a_plain_function(check):
    check(load(softmax, X), [X], softmax(X))


def test_tracing_imports_no_framework():
    script = (
        "import sys, numpy as np, tt_transforms as tt; tt.trace(lambda x: x @ x, np.eye(2)); "
        "assert not {'jax', 'torch', 'onnx'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_power_of_special_values_is_numpys():
    values = np.array([-np.inf, -2, -1, -0.5, 0, 0.5, 1, 2, 3, np.inf, np.nan], np.float32)
    bases, exponents = np.meshgrid(values, values)
    kernel = tt.compile(trace(lambda a, b: np.power(a, b), bases, exponents))
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(kernel(bases, exponents), np.power(bases, exponents), rtol=1e-5)
