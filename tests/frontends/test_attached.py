"""A file that carries its schedule, with stock tools alone."""

import iree.runtime as rt
import numpy as np
import pytest
from iree.compiler import ir

import tt_transforms as tt
from tt_transforms import toolchain
from tt_transforms.targets.cpu.flags import with_defaults

T = "tensor<24x24xf32>"
PAYLOAD = f"""module @model {{
  util.global private @weights = dense<{np.arange(576.0).reshape(24, 24).tolist()}> : {T}
  func.func private @product(%x: {T}, %w: {T}) -> {T} {{
    %zeros = arith.constant dense<0.0> : {T}
    %y = linalg.matmul ins(%x, %w : {T}, {T}) outs(%zeros : {T}) -> {T}
    return %y : {T}
  }}
  func.func @main(%x: {T}) -> {T} {{
    %w = util.global.load @weights : {T}
    %y = func.call @product(%x, %w) : ({T}, {T}) -> {T}
    return %y : {T}
  }}
}}"""
X = np.eye(24, dtype=np.float32)[::-1].copy()


@tt.schedule
def blocks(s):
    for mm in s.match(tt.contraction):
        mm.tile((8, 12), parallel=True)


@pytest.mark.parametrize("schedule", ["auto", blocks, str(blocks)], ids=["auto", "steps", "script"])
def test_one_iree_compile_command_takes_it(schedule):
    both, flags = tt.attach(PAYLOAD, schedule), with_defaults([])
    scheduled = toolchain.iree_compile(both.encode(), [*flags, "--compile-to=preprocessing"], script=both)
    assert b"flow.dispatch @" in scheduled and b"linalg.matmul" not in scheduled.partition(b"@main(")[2]
    module = rt.load_vm_flatbuffer(
        toolchain.iree_compile(both.encode(), flags, script=both), driver="local-sync"
    )
    np.testing.assert_array_equal(module.main(X).to_host(), np.arange(576).reshape(24, 24)[::-1])
    assert [name for name in module.vm_module.function_names if name != "__init"] == ["main"]
    assert b"flow.dispatch @" in toolchain.iree_opt(both.encode(), ["--transform-interpreter"])


@pytest.mark.parametrize("portable", [False, True], ids=["kernels", "stock ops"])
def test_iree_compile_takes_one_whose_ops_read_constants(portable):
    def scaled(x):
        return np.maximum(x @ x * 3, 0.5)

    both = tt.attach(tt.trace(scaled, X), portable=portable)
    binary = toolchain.iree_compile(both.encode(), with_defaults([]), script=both)
    np.testing.assert_array_equal(rt.load_vm_flatbuffer(binary, driver="local-sync").main(X), scaled(X))


def test_without_its_script_it_says_what_to_do():
    with pytest.raises(tt.ToolError) as caught:
        toolchain.iree_compile(tt.attach(PAYLOAD, blocks).encode(), with_defaults([]))
    assert "name it in --iree-preprocessing-transform-spec-filename" in caught.value.stderr


def two_modules():
    """The first format: the payload and the script side by side, and a script that looks for its payload."""
    script = """
    module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
        %module = transform.structured.match attributes {tt.payload = 1 : i64} in %root
            : (!transform.any_op) -> !transform.any_op
        %mm = transform.structured.match ops{["linalg.matmul"]} in %module
            : (!transform.any_op) -> !transform.any_op
        %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [8]
            : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        transform.yield
      }
    }"""
    return PAYLOAD.replace("@model", "@model attributes {tt.payload = 1 : i64}") + script


def test_a_file_of_two_modules_opens_and_can_be_attached_again():
    again = tt.attach(two_modules())
    assert "scf.for" in tt.apply(two_modules()) and "scf.for" in tt.apply(again)
    assert b"scf.for" in toolchain.iree_compile(again.encode(), ["--compile-to=preprocessing"], script=again)
    twice = ir.Module.parse(tt.attach(again), ir.Context())
    assert len(twice.body.operations) == len(ir.Module.parse(again, ir.Context()).body.operations)
