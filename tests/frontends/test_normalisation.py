from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from iree.compiler import ir

from tt_transforms.frontends import attribute_tags, linalg_text, load
from tt_transforms.frontends.normalisation import prologue_script
from tt_transforms.program import Kind, Program
from tt_transforms.toolchain import iree_compile
from tt_transforms.verification import evaluate, seeded_inputs

WORKLOADS = sorted((Path(__file__).parents[2] / "workloads").glob("*.mlir"))

CHAIN = """
#same = affine_map<(i) -> (i)>
#elementwise = {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<8xf32>
  %exp = linalg.generic #elementwise ins(%x : tensor<8xf32>) outs(%empty : tensor<8xf32>) FIRST {
  ^bb0(%a: f32, %out: f32):
    %b = math.exp %a : f32
    linalg.yield %b : f32
  } -> tensor<8xf32>
  %negated = linalg.generic #elementwise ins(%exp : tensor<8xf32>) outs(%empty : tensor<8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.negf %a : f32
    linalg.yield %b : f32
  } -> tensor<8xf32>
  %y = linalg.softmax {last} dimension(0) ins(%negated : tensor<8xf32>)
      outs(%empty : tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}
"""


def outline(program):
    """Each op with its type and the positions of its producers."""
    return [
        (
            op.name,
            op.kind,
            op.results[0].type,
            [each.position for each in op.producers if each.position is not None],
        )
        for op in program.ops
    ]


def working(program):
    return [op for op in program.ops if op.kind != Kind.FILL]


def scalar_ops(op):
    return [each.name for each in op.ir.regions[0].blocks[0].operations][:-1]


@pytest.mark.parametrize("file", WORKLOADS, ids=lambda file: file.stem)
def test_a_script_sees_the_programs_ops_in_stock_iree_compile(file):
    program = load(file)
    flags = ["--compile-to=preprocessing", "--emit-mlir-bytecode"]
    for source in (file, program.source):
        seen = iree_compile(source, flags, script=prologue_script(attribute_tags(program)))
        seen = Program(ir.Module.parse(seen, ir.Context()))
        assert outline(seen) == outline(program)
        assert all(scalar_ops(a) == scalar_ops(b) for a, b in zip(seen.ops, program.ops) if a.structured)
    for op in program.ops:
        assert Path(op.location.file) == file
        assert not op.structured or all(index.linear for each in op.structured.maps for index in each)


@pytest.mark.parametrize("name", ["layernorm", "mlp_train", "torch_attention", "dyn_dense_relu", "unsharp"])
def test_normalisation_keeps_values_and_is_stable(name):
    program = load(WORKLOADS[0].with_stem(name))
    imported = Program(ir.Module.parse(linalg_text(program), ir.Context()))
    inputs = seeded_inputs(program.entry, 0)
    for result, expected in zip(evaluate(program, *inputs), evaluate(imported, *inputs), strict=True):
        np.testing.assert_allclose(result, expected, atol=1e-5 * np.abs(expected).max())
    assert outline(load(str(program))) == outline(program)


@pytest.mark.parametrize(
    ("attributes", "tags"),
    [
        ("", []),
        ("attrs = {stage}", [{"stage": True}]),
        ('attrs = {"odd \\22name\\22" = "é"}', [{'odd "name"': "é"}]),
        ("attrs = {notes = {stage = 2}}", [{"notes": {"stage": 2}, "stage": 2}]),
    ],
)
def test_an_op_with_an_attribute_is_not_merged(attributes, tags, check):
    program = load(CHAIN.replace("FIRST", attributes))
    ops = working(program)
    assert [op.tags for op in ops] == [*tags, {}, {}, {}, {}, {"last": True}]
    assert scalar_ops(ops[0]) == (["math.exp"] if tags else ["math.exp", "arith.negf"])
    x = np.linspace(-1, 1, 8, dtype=np.float32)
    check(program, [x], jax.nn.softmax(-np.exp(x)))


def test_a_dense_layer_of_rank_3_feeds_its_epilogue_directly(check, normal):
    def dense(x, w, b):
        return jax.nn.gelu(x @ w + b, approximate=False)

    arrays = normal((2, 5, 6), (6, 7), (7,))
    program = load(dense, *arrays)
    (product,) = [op for op in program.ops if op.kind == Kind.CONTRACTION]
    assert product.consumers == [op for op in program.ops if op.kind == Kind.ELEMENTWISE]
    check(program, arrays, dense(*arrays))


def test_no_transpose_stands_between_channels_first_convolutions(check, normal):
    def block(x, w):
        y = jax.lax.conv(jax.lax.conv(x, w, (1, 1), "SAME"), w, (1, 1), "SAME")
        return jax.lax.conv(jax.nn.relu(y), w, (1, 1), "VALID")

    arrays = normal((1, 3, 8, 9), (3, 3, 3, 3))
    program = load(block, *arrays)
    first, second, third = (op for op in program.ops if op.kind == Kind.CONVOLUTION)
    ((pad,), (relu,)) = first.consumers, second.consumers
    assert (pad.name, pad.consumers, relu.consumers) == ("tensor.pad", [second], [third])
    check(program, arrays, block(*arrays))


def test_work_on_a_row_is_not_repeated_for_each_element(normal):
    program = load(lambda x, row: x * jnp.exp(row), *normal((5, 6), (6,)))
    assert [(op.results[0].type.size, scalar_ops(op)) for op in program.ops if op.structured] == [
        (6, ["math.exp"]),
        (30, ["arith.mulf"]),
    ]


def test_a_result_that_is_also_read_at_an_offset_stays_whole(check):
    text = (
        CHAIN.replace("FIRST", "")
        .partition("  %negated")[0]
        .replace("-> tensor<8xf32> {", "-> (tensor<7xf32>, tensor<8xf32>) {")
    )
    text += """
      %short = tensor.empty() : tensor<7xf32>
      %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i + 1)>, #same], iterator_types = ["parallel"]}
          ins(%exp : tensor<8xf32>) outs(%short : tensor<7xf32>) {
      ^bb0(%a: f32, %out: f32):
        %b = arith.negf %a : f32
        linalg.yield %b : f32
      } -> tensor<7xf32>
      return %y, %exp : tensor<7xf32>, tensor<8xf32>
    }"""
    x = np.linspace(-1, 1, 8, dtype=np.float32)
    check(load(text), [x], [-np.exp(x[1:]), np.exp(x)])
