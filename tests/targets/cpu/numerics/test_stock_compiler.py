"""Under stock iree-compile, a script gives right values or fails in words."""

from pathlib import Path

import iree.runtime as rt
import ml_dtypes
import numpy as np
import pytest

import tt_transforms as tt
from tests.targets.cpu.numerics import test_functions as functions
from tests.targets.cpu.test_memory import WRITERS
from tests.targets.cpu.test_portable import STOCK, leaves_all_to_iree, stock
from tt_transforms import frontends, toolchain

ROWS = "tensor<?x?xf32>"
BRANCH = f"""
func.func @main(%a: {ROWS}, %b: {ROWS}, %which: tensor<i32>) -> ({ROWS}, {ROWS}) {{
  %zero = arith.constant 0 : i32
  %number = tensor.extract %which[] : tensor<i32>
  %holds = arith.cmpi sgt, %number, %zero : i32
  %r:2 = scf.if %holds -> ({ROWS}, {ROWS}) {{
    %sum = arith.addf %a, %b : {ROWS}
    %product = arith.mulf %a, %b : {ROWS}
    scf.yield %sum, %product : {ROWS}, {ROWS}
  }} else {{
    scf.yield %a, %b : {ROWS}, {ROWS}
  }}
  return %r#0, %r#1 : {ROWS}, {ROWS}
}}"""
A, B = np.random.default_rng(0).random((2, 5, 7), np.float32)


@pytest.fixture(scope="module")
def any_payload():
    return tt.emit(leaves_all_to_iree)


def after_script(text, script):
    flags = [*STOCK, "--compile-to=preprocessing", "--iree-input-demote-f64-to-f32=false"]
    return toolchain.iree_compile(text.encode(), flags, script=script)


def refusal(text, script):
    with pytest.raises(toolchain.ChildError) as caught:
        after_script(text, script)
    return caught.value.stderr


def test_a_branch_yields_tensors_of_dynamic_size():
    kernel = tt.compile(BRANCH, threads=1)
    np.testing.assert_equal(kernel(A, B, np.int32(1)), (A + B, A * B))
    np.testing.assert_equal(kernel(A, B, np.int32(0)), (A, B))


def test_such_a_branch_must_be_imported_first(any_payload):
    assert "tt-schedule import" in refusal(BRANCH, any_payload)
    assert "tt-schedule import" in refusal(BRANCH, tt.emit(leaves_all_to_iree, BRANCH))
    after_script(BRANCH.replace("?x?", "5x7"), any_payload)
    imported = frontends.linalg_text(tt.load(BRANCH))
    np.testing.assert_equal(stock(imported, any_payload, A, B, np.int32(1)), [A + B, A * B])


@pytest.mark.parametrize("has_payload", [True, False])
@pytest.mark.parametrize("writer", WRITERS)
def test_an_argument_is_not_written(writer, has_payload, any_payload):
    text = f"func.func @main(%a: {{0}}, %b: {{0}}) -> {{0}} {{{{ {WRITERS[writer]}\n return %y : {{0}} }}}}"
    text = text.format("tensor<8x8xf32>")
    patterns = Path(tt.__file__).parent / "targets/cpu/read_only_arguments.mlir"
    flags = STOCK if has_payload else [*STOCK, f"--iree-preprocessing-pdl-spec-filename={patterns}"]
    script = tt.emit(leaves_all_to_iree, text) if has_payload else any_payload
    binary = toolchain.iree_compile(text.encode(), flags, script=script)
    module = rt.load_vm_flatbuffer(binary, driver="local-sync")
    zeros = rt.asdevicearray(module._context.config.device, np.zeros((8, 8), np.float32))
    assert module.main(zeros, np.ones((8, 8), np.float32)).to_host().any()
    assert not zeros.to_host().any()


def test_functions_with_no_payload(any_payload):
    names = ("powf", "atan2", "sin", "tan", "sinh", "acosh", "cbrt")
    with np.errstate(all="ignore"):
        both = functions.arguments(np.float32, 3000, subnormals=False)
        results = stock(functions.program("f32", names), any_payload, *both.reshape(2, -1, functions.ROW))
        for name, got in zip(names, results, strict=True):
            exact = functions.REFERENCES[name](*np.float64(both)[: 1 + (name in functions.BINARY)])
            assert functions.errors_in_ulps(got.ravel(), exact, flushes=True).max() <= functions.BOUNDS[name]


def test_conversions_with_no_payload(any_payload):
    text = """func.func @main(%x: tensor<4xf32>) -> (tensor<4xi8>, tensor<4xf32>) {
      %whole = arith.fptosi %x : tensor<4xf32> to tensor<4xi8>
      %narrow = arith.truncf %x : tensor<4xf32> to tensor<4xbf16>
      %wide = arith.extf %narrow : tensor<4xbf16> to tensor<4xf32>
      return %whole, %wide : tensor<4xi8>, tensor<4xf32>
    }"""
    x = np.float32([1.001, 300, -1e9, np.nan])
    expected = [[1, 127, -128, 0], x.astype(ml_dtypes.bfloat16).astype(np.float32)]
    np.testing.assert_equal(stock(text, any_payload, x), expected)


@pytest.mark.parametrize(("element", "name"), [("f64", "tanh"), ("bf16", "powf")])
def test_other_types_need_the_payload(any_payload, element, name):
    assert f"wrong on {element}: emit the script with" in refusal(
        functions.program(element, [name]), any_payload
    )


def total(sizes, element, combiner="addf"):
    whole, result = f"tensor<{sizes}x1000x{element}>", f"tensor<1000x{element}>"
    return f"""func.func @main(%x: {whole}, %start: {result}) -> {result} {{
      %y = linalg.reduce {{arith.{combiner}}} ins(%x : {whole}) outs(%start : {result}) dimensions = [0, 1]
      return %y : {result}
    }}"""


@pytest.mark.parametrize(
    ("element", "short", "long"),
    [("bf16", "8x16", "8x17"), ("f16", "32x32", "2x?"), ("f32", "?x9", "540x960")],
)
def test_long_sums_need_the_payload(any_payload, element, short, long):
    after_script(total(short, element), any_payload)
    after_script(total(long, element, "maximumf"), any_payload)
    assert f"a sum in {element} drifts" in refusal(total(long, element), any_payload)


def test_a_slice_that_moves_within_its_tensor_needs_the_payload(any_payload):
    text = """func.func @main(%x: tensor<9xf32>, %y: tensor<9xf32>) -> tensor<9xf32> {
      %part = tensor.extract_slice %x[0] [8] [1] : tensor<9xf32> to tensor<8xf32>
      %moved = tensor.insert_slice %part into %x[1] [8] [1] : tensor<8xf32> into tensor<9xf32>
      return %moved : tensor<9xf32>
    }"""
    assert "overwrites a slice" in refusal(text, any_payload)
    after_script(text.replace("into %x", "into %y"), any_payload)


def test_a_product_that_reads_its_destination_needs_the_payload(any_payload):
    text = """func.func @main(%x: TYPE, %y: TYPE) -> TYPE {
      %z = linalg.matmul ins(%x, %y : TYPE, TYPE) outs(%x : TYPE) -> TYPE
      return %z : TYPE
    }""".replace("TYPE", "tensor<9x9xf32>")
    assert "also its destination" in refusal(text, any_payload)
    after_script(text.replace("ins(%x", "ins(%y"), any_payload)
    after_script(text.replace("matmul", "elementwise <add>"), any_payload)


def test_a_loop_whose_result_is_updated_must_be_imported_first(any_payload):
    text = """func.func @main(%x: tensor<9xf32>, %y: tensor<2xf32>, %n: index) -> tensor<9xf32> {
      %one = arith.constant 1 : index
      %last = scf.for %i = %one to %n step %one iter_args(%z = %x) -> tensor<9xf32> {
        %twice = arith.addf %z, %z : tensor<9xf32>
        scf.yield %twice : tensor<9xf32>
      }
      %new = tensor.insert_slice %y into %last[1] [2] [1] : tensor<2xf32> into tensor<9xf32>
      return %new : tensor<9xf32>
    }"""
    assert "tt-schedule import" in refusal(text, any_payload)
    after_script(frontends.linalg_text(program := tt.load(text)), any_payload)
    assert tt.evaluate(program, np.ones(9, np.float32), np.zeros(2, np.float32), 2)[0][:4].tolist() == [
        2,
        0,
        0,
        2,
    ]


def test_a_script_has_only_the_functions_of_its_own_payload():
    script = tt.emit(leaves_all_to_iree, functions.program("f32", ["atan2"]))
    assert "made for another payload" in refusal(functions.program("f32", ["powf"]), script)
