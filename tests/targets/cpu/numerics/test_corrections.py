import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
import scipy.special

import tt_transforms as tt

FORMS = """
func.func @main(%x: tensor<f32>, %v: tensor<8xf32>)
    -> (tensor<f32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %scalar = tensor.extract %x[] : tensor<f32>
  %power = math.powf %scalar, %scalar : f32
  %on_host = tensor.from_elements %power : tensor<f32>
  %empty = tensor.empty() : tensor<8xf32>
  %named = linalg.elementwise <powf> ins(%v, %v : tensor<8xf32>, tensor<8xf32>) outs(%empty : tensor<8xf32>)
      -> tensor<8xf32>
  %three = arith.constant dense<3.0> : tensor<8xf32>
  %cubes = math.powf %v, %three : tensor<8xf32>
  %tails = math.erfc %v : tensor<8xf32>
  return %on_host, %named, %cubes, %tails : tensor<f32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}"""
RAW_SCRIPT = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops = transform.structured.match ops{["linalg.generic"]} in %root
        : (!transform.any_op) -> !transform.any_op
    %tiles, %loop = transform.structured.tile_using_for %ops tile_sizes [8]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.structured.vectorize %tiles : !transform.any_op
    transform.yield
  }
}"""


@tt.schedule
def left_to_iree(s):
    pass


routes = pytest.mark.parametrize("schedule", ["auto", left_to_iree], ids=["auto", "left_to_iree"])


@routes
def test_every_way_to_write_an_op(schedule):
    v = np.arange(-4, 4, dtype=np.float32)
    got = tt.compile(FORMS, schedule)(np.float32(-2), v)
    for each, expected in zip(got, [0.25, v**v, v**3, scipy.special.erfc(v)], strict=True):
        np.testing.assert_allclose(each, expected, rtol=1e-6)


def test_a_raw_script_that_vectorizes(tmp_path):
    (script := tmp_path / "script.mlir").write_text(RAW_SCRIPT)
    x, y = np.full(32, -2, np.float32), np.arange(32, dtype=np.float32)
    np.testing.assert_array_equal(tt.compile(tt.trace(np.power, x, y), script, verify=False)(x, y), x**y)


@routes
def test_constant_exponents(schedule):
    def powers(x):
        return [np.power(x, np.float32(exponent)) for exponent in (-2, -1, 0, 0.5, 1, 1.5, 2, 3, 4, 5)]

    x = np.float32([-np.inf, -3, -1, 0, 0.5, 1, 7, np.inf, np.nan])
    with np.errstate(all="ignore"):
        expected = powers(x.astype(np.float64))
    np.testing.assert_allclose(tt.compile(tt.trace(powers, x), schedule)(x), expected, rtol=6 * 2.0**-23)


@routes
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_arithmetic_with_zero_keeps_its_signs(schedule, dtype):
    def forms(x):
        padded = np.pad(x, 1)
        return (
            x + 0,
            0 + x,
            x + -0.0,
            x + np.zeros_like(x),
            padded[:-2] + x,
            x - 0,
            0 - x,
            x - x,
            x * 0,
            x * 1,
        )

    x = np.array([-0.0, 0, -2, 3, np.inf, np.nan], dtype)
    with np.errstate(all="ignore"):
        for got, expected in zip(tt.compile(tt.trace(forms, x), schedule)(x), forms(x), strict=True):
            np.testing.assert_array_equal(1 / got, 1 / expected)


@routes
def test_a_cast_to_a_narrower_float_rounds(schedule):
    def there_and_back(*arrays):
        return [
            x.astype(narrow).astype(np.float32) + 0 for x in arrays for narrow in (ml_dtypes.bfloat16, "f2")
        ]

    x = np.array([1.001, 3.14159, 257, 259, 2049, 65520, 3.4e38, -np.inf, np.nan, 1 + 2.0**-11 + 2.0**-40])
    arrays = x, x.astype(np.float32), np.int32([257, 259, 2049, -70001])
    with np.errstate(all="ignore"):
        expected = there_and_back(*arrays)
    for got, want in zip(
        tt.compile(tt.trace(there_and_back, *arrays), schedule)(*arrays), expected, strict=True
    ):
        np.testing.assert_array_equal(got, want)


@routes
def test_no_integer_division_stops_the_process(schedule):
    text = """
    func.func @main(%a: tensor<4xi32>, %b: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
      %empty = tensor.empty() : tensor<4xi32>
      %quotient = linalg.elementwise <div> ins(%a, %b : tensor<4xi32>, tensor<4xi32>)
          outs(%empty : tensor<4xi32>) -> tensor<4xi32>
      %rest = arith.remsi %a, %b : tensor<4xi32>
      return %quotient, %rest : tensor<4xi32>, tensor<4xi32>
    }"""
    got = tt.compile(text, schedule)(np.int32([7, -(2**31), -7, 41]), np.int32([0, -1, 2, 41]))
    np.testing.assert_array_equal(got, [[0, -(2**31), -3, 1], [0, 0, -1, 0]])


@pytest.mark.parametrize("library", [np, jnp], ids=["numpy", "jax"])
def test_subnormal_numbers_count_as_in_the_source(library):
    def observed(x):
        return x > 0, library.log(x), x / (x + x), x * 0.25

    x = np.resize(np.float32([1e-40, 2e-38, 1e-45, 1]), 2**18)
    source = observed if library is np else jax.jit(observed)
    with np.errstate(all="ignore"):
        for got, expected in zip(tt.compile(tt.load(source, x))(x), source(x), strict=True):
            np.testing.assert_allclose(got, expected, rtol=1e-6)
