import ml_dtypes
import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms.verification import Reference, Sign, compare, seeded_inputs

DYNAMIC_MATMUL = """
func.func @main(%a: tensor<?x?xf32>, %b: tensor<300x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<300x?xf32>)
      outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}"""
BF16_SUM = """
func.func @main(%x: tensor<3x400xbf16>, %start: tensor<3xbf16>) -> tensor<3xbf16> {
  %r = linalg.reduce { arith.addf } ins(%x : tensor<3x400xbf16>) outs(%start : tensor<3xbf16>)
      dimensions = [1]
  return %r : tensor<3xbf16>
}"""


def matches(observed, expected, dtype=np.float32, **options):
    return compare([np.array(observed, dtype)], [np.array(expected, dtype)], 1e-4, **options)[0].matches


@pytest.mark.parametrize(
    ("observed", "expected", "verdict"),
    [
        ([100, 1.005], [100, 1], True),
        ([100, 1.02], [100, 1], False),
        ([np.nan, np.inf], [np.nan, np.inf], True),
        ([np.nan, 1], [1, 1], False),
        ([1, 1], [np.nan, 1], False),
        ([-np.inf], [np.inf], False),
        ([np.inf, 2], [np.inf, 1], False),
        ([1e-30], [0], False),
        ([[1]], [1], False),
        ([], [], True),
    ],
)
def test_floats_match_to_a_share_of_the_largest_finite_value(observed, expected, verdict):
    assert matches(observed, expected) == verdict


def test_integers_must_be_equal():
    assert matches([2**60], [2**60], np.int64)
    assert not matches([2**60 + 1], [2**60], np.int64)


def test_a_training_step_is_held_to_its_update():
    weights = np.float32([1, -1])
    assert matches(weights, weights + 5e-5)
    assert not matches(weights, weights + 5e-5, inputs=[weights])


def test_dynamic_sizes_agree_with_each_other_and_with_static_ones():
    cases = list(Reference(tt.load(DYNAMIC_MATMUL).entry).thorough())
    assert {case.expected[0].shape for case in cases} >= {(37, 37), (1, 1), (1031, 9), (7, 1031)}
    for case in cases:
        a, b, c = case.inputs
        np.testing.assert_allclose(case.expected[0], a @ b + c, atol=1e-5)


def test_inputs_repeat_with_their_seed_and_have_their_sign():
    function = tt.load(DYNAMIC_MATMUL).entry
    first, again, other = (seeded_inputs(function, seed)[0] for seed in (3, 3, 4))
    assert (first == again).all() and (first != other).any()
    assert first.min() < 0 < first.max()
    assert all((each < 0).all() for each in seeded_inputs(function, sign=Sign.NEGATIVE))


def test_the_rounding_that_the_program_itself_asks_for_is_allowed_and_no_more():
    x = np.full((3, 400), 0.7, ml_dtypes.bfloat16)
    case = Reference(tt.load(BF16_SUM).entry).given([x, x[:, 0]])
    running = x[:, 0]
    for column in x.T:
        running = running + column
    assert abs(float(running[0]) / float(case.expected[0][0]) - 1) > 0.05
    assert case.judge([running]).matches
    assert not case.judge([0 * running]).matches


def test_huge_random_inputs_are_refused():
    huge = "func.func @main(%x: tensor<100000x100000xf32>) { return }"
    with pytest.raises(tt.PayloadError, match="random ones are made up to 8 GiB"):
        Reference(tt.load(huge).entry).typical()
