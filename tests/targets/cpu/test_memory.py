"""Whose memory a call reads, writes and keeps."""

import ctypes
import gc
import itertools
import mmap
import tracemalloc
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import torch

import tt_transforms as tt
from tt_transforms.targets.cpu import buffers, devices
from tt_transforms.targets.cpu.threads.elf import address_of
from workloads import programs
from workloads.programs import PROGRAMS

X = np.arange(40 * 64, dtype=np.float32).reshape(40, 64) / 100
ROWS = "tensor<?x256xf32>"
DOUBLE = f"func.func @main(%x: {ROWS}) -> {ROWS} {{ %y = arith.addf %x, %x : {ROWS}\n return %y : {ROWS} }}"
CACHE = "tensor<64x1024xf32>"
APPEND = f"""
func.func @main(%cache: {CACHE}, %row: tensor<1024xf32>, %at: index)
    -> (tensor<1024xf32>, {CACHE} {{tt.updates = 0}}) {{
  %old = tensor.extract_slice %cache[%at, 0] [1, 1024] [1, 1] : {CACHE} to tensor<1024xf32>
  %sum = arith.addf %old, %row : tensor<1024xf32>
  %new = tensor.insert_slice %row into %cache[%at, 0] [1, 1024] [1, 1] : tensor<1024xf32> into {CACHE}
  return %sum, %new : tensor<1024xf32>, {CACHE}
}}"""
FOUR = "tensor<4xf32>"
REMEMBER = f"""
util.global private mutable @last = dense<0.0> : {FOUR}
func.func @main(%x: {FOUR}) -> ({FOUR}, {FOUR}) {{
  %last = util.global.load @last : {FOUR}
  util.global.store %x, @last : {FOUR}
  return %last, %x : {FOUR}, {FOUR}
}}"""


def mixed(x):
    return np.tanh(x @ x.T), x[:, 1:] + x[:, :-1], x.sum(1)


def allocated():
    return devices.open_device("local-sync", 1).allocator.statistics["device_bytes_allocated"]


def held():
    return allocated() - devices.open_device("local-sync", 1).allocator.statistics["device_bytes_freed"]


def bytes_taken_by(call):
    """By IREE and by NumPy."""
    devices.release_spare_memory()
    before = allocated()
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return allocated() - before + peak


@pytest.fixture(scope="module")
def double():
    return tt.compile(DOUBLE)


@pytest.mark.parametrize("schedule", ["auto", tt.schedule(lambda s: None)], ids=["ours", "stock"])
def test_memory_that_cannot_be_written_is_read_at_any_alignment(schedule, tmp_path):
    kernel = tt.compile(mixed, schedule, examples=[X])
    for offset in (0, 1, 4, 16, 36):
        (tmp_path / "x").write_bytes(bytes(offset) + X.tobytes())
        x = np.memmap(tmp_path / "x", np.float32, "r", offset, X.shape).view(np.ndarray)
        for result, expected in zip(kernel(x), mixed(X)):
            np.testing.assert_allclose(result, expected, rtol=1e-5)


def between_guards(array, at_end):
    """A copy with a page that nobody may touch right after it, or right before."""
    page = mmap.PAGESIZE
    memory = mmap.mmap(-1, (array.nbytes // page + 3) * page)
    for guard in (0, len(memory) - page):
        assert not ctypes.CDLL(None).mprotect(ctypes.c_void_p(address_of(memory) + guard), page, 0)
    copy = np.ndarray(array.shape, array.dtype, memory, len(memory) - page - array.nbytes if at_end else page)
    copy[...] = array
    return copy


SAMPLE = ("matmul_odd",)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name in SAMPLE else pytest.mark.slow) for name in PROGRAMS]
)
def test_nothing_beside_an_argument_is_touched(name):
    kernel, inputs = tt.compile(Path(programs.__file__).with_name(f"{name}.mlir")), PROGRAMS[name].inputs()
    expected = kernel.kernel.results(*inputs)
    for at_end in (False, True):
        np.testing.assert_equal(kernel.kernel.results(*(between_guards(x, at_end) for x in inputs)), expected)


WRITERS = {
    "accumulator": "%y = linalg.matmul ins(%b, %b : {0}, {0}) outs(%a : {0}) -> {0}",
    "insertion": """%row = tensor.extract_slice %b[0, 0] [1, 8] [1, 1] : {0} to tensor<8xf32>
        %flat = tensor.collapse_shape %a [[0, 1]] : {0} into tensor<64xf32>
        %new = tensor.insert_slice %row into %flat[3] [8] [1] : tensor<8xf32> into tensor<64xf32>
        %y = tensor.expand_shape %new [[0, 1]] output_shape [8, 8] : tensor<64xf32> into {0}""",
    "loop": """%one = arith.constant 1 : index
        %five = arith.constant 5 : index
        %y = scf.for %i = %one to %five step %one iter_args(%sum = %a) -> {0} {{
          %more = linalg.matmul ins(%b, %b : {0}, {0}) outs(%sum : {0}) -> {0}
          scf.yield %more : {0} }}""",
}


@pytest.mark.parametrize("writer", WRITERS)
def test_an_argument_that_an_op_takes_as_its_destination_is_not_written(writer):
    text = f"func.func @main(%a: {{0}}, %b: {{0}}) -> {{0}} {{{{ {WRITERS[writer]}\n return %y : {{0}} }}}}"
    program = tt.load(text.format("tensor<8x8xf32>"))
    kernel = tt.compile(program, tt.schedule(lambda s: None))
    a, b = X[:8, :8].copy(), X[8:16, :8].copy()
    (expected,) = tt.evaluate(program, a, b)
    for given in (a, kernel.to_device(a)):
        np.testing.assert_allclose(kernel(given, b), expected, rtol=1e-5)
        np.testing.assert_array_equal(given, X[:8, :8])


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


LIKES = {
    "unaligned": lambda x: x,
    "read-only": lambda x: np.frombuffer(mmap.mmap(-1, x.nbytes, prot=mmap.PROT_READ), x.dtype).reshape(
        x.shape
    ),
    "torch": torch.from_numpy,
    "with a gradient": lambda x: torch.from_numpy(x).requires_grad_(),
    "DLPack": OnlyDLPack,
}


@pytest.mark.parametrize("like", LIKES)
def test_an_argument_is_not_copied(double, like):
    x = LIKES[like](np.ones(1024 * 256 + 1, np.float32)[1:].reshape(1024, 256))
    assert bytes_taken_by(lambda: double(x)) < 1.1 * 2**20


def test_torch_tensors_of_bf16_and_of_any_layout():
    x = torch.randn(8, 8).bfloat16()
    kernel = tt.compile(lambda x: x + x, examples=[np.zeros((8, 8), ml_dtypes.bfloat16)])
    for each in (x, x.T, kernel.to_device(x)):
        expected = 2 * (each if isinstance(each, torch.Tensor) else x).float().numpy()
        np.testing.assert_array_equal(np.asarray(kernel(each)).astype(np.float32), expected)


@pytest.mark.parametrize("out", [False, True])
def test_results_share_memory_with_nothing(out):
    def twins(x):
        return x, x.reshape(-1), x[1:], x + 1, x + 1, np.zeros_like(x), np.zeros_like(x)

    kernel, x = tt.compile(twins, examples=[X], out=out), X.copy()
    arrays = [x, *kernel(x), *kernel(x)]
    assert not any(np.shares_memory(a, b) for a, b in itertools.combinations(arrays, 2))
    for result, expected in zip(arrays[1:], twins(X)):
        np.testing.assert_array_equal(result, expected, strict=True)
        result += 1


def test_a_modules_state_is_its_own():
    kernel, x = tt.compile(REMEMBER), np.ones(4, np.float32)
    _, same = kernel(x)
    x[:], same[:] = 5, 7
    assert kernel(x)[0].tolist() == [1] * 4


@pytest.mark.parametrize("out", [False, True])
def test_results_go_into_the_callers_arrays(out):
    kernel, expected = tt.compile(mixed, examples=[X], out=out), mixed(X)
    given = [torch.zeros(40, 40), np.zeros((63, 40), np.float32).T, None]
    results = kernel(X, out=given)
    assert results[0] is given[0] and results[1] is given[1]
    for got in (results, kernel(X), kernel(kernel.to_device(X))):
        for result, wanted in zip(got, expected, strict=True):
            np.testing.assert_allclose(result, wanted, rtol=1e-5)


def test_a_module_compiled_for_it_writes_them_directly_even_over_an_argument():
    x = np.random.default_rng(0).random((256, 256), np.float32)
    kernel, y = tt.compile(lambda x: x.T + 1, examples=[x], out=True), np.empty_like(x)
    assert bytes_taken_by(lambda: kernel(x, out=y)) < x.nbytes / 4
    np.testing.assert_array_equal(y, x.T + 1)
    np.testing.assert_array_equal(kernel(x, out=x), y)


@pytest.mark.parametrize(
    ("out", "words"),
    [
        (np.zeros((3, 256), np.float32), r"has shape \(2, 256\), but the array for it has \(3, 256\)"),
        (np.zeros((2, 256)), "holds float64"),
        (np.broadcast_to(np.float32(0), (2, 256)), "may write"),
        (5, "may write"),
        ([None, None], "out has 2 arrays"),
    ],
)
def test_an_unfit_array_for_a_result_is_refused(double, out, words):
    with pytest.raises(tt.UsageError, match=words):
        double(np.ones((2, 256), np.float32), out=out)


@pytest.mark.parametrize("like", [np.array, np.asfortranarray, torch.tensor, "resident"])
def test_an_updated_argument_changes_in_place(like):
    kernel, row = tt.compile(APPEND), np.full(1024, 2, np.float32)
    cache = (kernel.to_device if like == "resident" else like)(np.ones((64, 1024), np.float32))
    assert np.asarray(kernel.kernel.results(cache, row, 3)[1])[3, 0] == 2
    assert np.asarray(cache).max() == 1
    assert [np.asarray(kernel(cache, row, 3))[0] for _ in range(2)] == [3, 4]
    assert np.asarray(cache)[:, 0].tolist() == [1, 1, 1, 2, *[1] * 60]
    if like is not np.asfortranarray:
        assert bytes_taken_by(lambda: kernel(cache, row, 4)) < 64 * 1024


def test_an_updated_argument_may_overlap_another():
    cache = np.arange(64 * 1024, dtype=np.float32).reshape(64, 1024)
    row = cache.reshape(-1)[1000:2024]
    expected = row.copy(), row + cache[1]
    np.testing.assert_array_equal(tt.compile(APPEND)(cache, row, 1), expected[1])
    np.testing.assert_array_equal(cache[1], expected[0])


def test_memory_goes_back_as_sizes_change_and_with_the_kernel():
    gc.collect()
    before, kernel = held(), tt.compile(DOUBLE)
    for rows in range(8000, 8040):
        kernel(np.ones((rows, 256), np.float32))
        assert held() - before < 100 * 2**20
    last = kernel(np.ones((10, 256), np.float32))
    del kernel
    assert held() - before <= last.nbytes
    del last
    gc.collect()
    assert held() <= before


def test_overlapping_agrees_with_numpy():
    random, memory = np.random.default_rng(0), np.zeros(60)
    for _ in range(200):
        arrays = [memory[start : start + size] for start, size in random.integers(0, (50, 10), (5, 2))]
        pairs = itertools.permutations(range(5), 2)
        assert buffers.overlapping(arrays) == {a for a, b in pairs if np.shares_memory(arrays[a], arrays[b])}
