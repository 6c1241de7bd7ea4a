import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms.targets.cpu import runtime
from tt_transforms.targets.cpu.build import build
from tt_transforms.targets.job import Job
from tt_transforms.targets.signature import Signature

TYPES = "tensor<?x4xbf16>, tensor<3xi1>, f32, tensor<2xf64>, tensor<i64>, index, tensor<2xi8>"
EVERY_TYPE = f"""
func.func @main(%a: tensor<?x4xbf16>, %b: tensor<3xi1>, %c: f32, %d: tensor<2xf64>, %e: tensor<i64>,
                %f: index, %g: tensor<2xi8>) -> ({TYPES}) {{
  %aa = arith.addf %a, %a : tensor<?x4xbf16>
  %cc = arith.addf %c, %c : f32
  %dd = arith.addf %d, %d : tensor<2xf64>
  %ee = arith.addi %e, %e : tensor<i64>
  %ff = arith.addi %f, %f : index
  %gg = arith.addi %g, %g : tensor<2xi8>
  return %aa, %b, %cc, %dd, %ee, %ff, %gg : {TYPES}
}}"""
ARGUMENTS = [
    np.arange(8).reshape(2, 4).astype(ml_dtypes.bfloat16),
    np.array([True, False, True]),
    np.array(-2.5, np.float32),
    np.array([1e300, 1 + 1e-15]),
    np.array(2**40),
    np.array(7),
    np.int8([-3, 5]),
]
ADD = """
func.func @main(%a: tensor<?x3xf32>, %b: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %c = arith.addf %a, %b : tensor<?x3xf32>
  return %c : tensor<?x3xf32>
}"""
ONES = np.ones((2, 3), np.float32)


def built(text):
    program = tt.load(text)
    return build(Job(program, None)), Signature.of(program)


@pytest.fixture(scope="module")
def add():
    return runtime.load(*built(ADD), threads=1)


def test_every_type_goes_in_and_comes_out():
    module, signature = built(EVERY_TYPE)
    runs = [runtime.load(module, signature, threads=threads)(*ARGUMENTS) for threads in (1, 2, None)]
    for results in [*runs, *runtime.run_on_used_memory(module.binary, signature, [ARGUMENTS])]:
        for result, argument in zip(results, ARGUMENTS, strict=True):
            np.testing.assert_array_equal(result, argument + argument, strict=True)


@pytest.mark.parametrize(
    "like", [np.asfortranarray, lambda a: a.astype(">f4"), np.ndarray.tolist, lambda a: a.repeat(2, 0)[::2]]
)
def test_any_layout_gives_the_same(add, like):
    a = np.arange(6, dtype=np.float32).reshape(2, 3)
    np.testing.assert_array_equal(add(like(a), ONES), a + 1, strict=True)


@pytest.mark.parametrize("size", [4, 600])
def test_used_memory_shows_a_sum_that_was_never_cleared(size):
    matrix = f"tensor<{size}x{size}xf32>"
    module, signature = built(f"""func.func @main(%x: {matrix}) -> {matrix} {{
      %e = tensor.empty() : {matrix}
      %y = linalg.matmul ins(%x, %x : {matrix}, {matrix}) outs(%e : {matrix}) -> {matrix}
      return %y : {matrix}
    }}""")
    ((result,),) = runtime.run_on_used_memory(module.binary, signature, [[np.ones((size, size), np.float32)]])
    assert not np.allclose(result, size)


def test_an_empty_array(add):
    assert add(ONES[:0], ONES[:0]).shape == (0, 3)


def test_data_stays_on_the_device(add):
    total = one = add.to_device(ONES)
    for _ in range(4):
        total = add(total, one)
    assert isinstance(total, runtime.DeviceArray)
    np.testing.assert_array_equal(total, 5 * ONES)
    np.testing.assert_array_equal(one.to_host(), ONES)


def test_a_result_outlives_later_calls_and_its_kernel():
    kernel = runtime.load(*built(ADD), threads=1)
    results = [kernel(ONES * n, ONES)[1:] for n in range(50)]
    del kernel
    gc.collect()
    assert [float(result.max()) for result in results] == list(range(1, 51))


def test_threads_may_share_a_kernel(add):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: add(ONES * n, ONES)[0, 0], range(200))) == list(range(1, 201))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((ONES,), "takes 2 arguments, but got 1"),
        ((ONES, ONES, ONES), "takes 2 arguments, but got 3"),
        ((ONES, ONES.T), r"argument 1 of @main has shape \(3, 2\), but must be \?x3xf32"),
        ((ONES.astype(float), ONES), r"holds float64, but must be \?x3xf32: convert it"),
        ((ONES, ONES[:1]), "its axis 0 must have size 2, like axis 0 of argument 0"),
        ((ONES, "text"), "argument 1, a str, is no array"),
        ((None, ONES), "argument 0, a NoneType, is no array"),
    ],
)
def test_wrong_arguments_are_refused(add, arguments, words):
    with pytest.raises(tt.UsageError, match=words):
        add(*arguments)


def test_a_file_that_is_no_module_is_refused(add):
    with pytest.raises(tt.ToolError, match="cannot load the module"):
        runtime.Kernel(b"nonsense" * 8, add.signature)


def test_nothing_is_printed_at_exit():
    code = f"""import sys, numpy as np, tt_transforms as tt
kernel = tt.compile({ADD!r})
sys.kept = [kernel, kernel(kernel.to_device(np.ones((2, 3), "f")), np.ones((2, 3), "f"))]
sys.kept.append(sys.kept)"""
    finished = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert (finished.returncode, finished.stderr) == (0, b"")
