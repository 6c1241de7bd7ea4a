"""Scripts of stock ops, given to iree-compile with no other flag of ours."""

import itertools

import iree.runtime as rt
import numpy as np
import pytest

import tt_transforms as tt
from tests.scheduling.payloads import MAX, SUM, Payload
from tests.scheduling.running import assert_close
from tt_transforms import toolchain

STOCK = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
]


def stock(text, script, *inputs):
    module = rt.load_vm_flatbuffer(
        toolchain.iree_compile(text.encode(), STOCK, script=script), driver="local-sync"
    )
    results = module.main(*inputs)
    return [each.to_host() for each in (results if isinstance(results, tuple) else [results])]


@tt.schedule
def leaves_all_to_iree(s):
    for op in s.match(attr="absent", optional=True):
        op.annotate("note")


@pytest.mark.parametrize("has_payload", [False, True])
@pytest.mark.parametrize("index", ["i + 1, j", "i, i", "i, 2"])
def test_a_result_that_is_also_read_in_part_is_whole(index, has_payload):
    def generic(source, read, result, body):
        return f"""linalg.generic {{
            indexing_maps = [affine_map<(i, j) -> ({read})>, affine_map<(i, j) -> (i, j)>],
            iterator_types = ["parallel", "parallel"]}} ins({source} : {whole}) outs({result}) {{
          ^bb0(%a: f32, %o: f32):
            %v = {body} : f32
            linalg.yield %v : f32
          }}"""

    whole, part = "tensor<9x9xf32>", f"tensor<{8 if '+' in index else 9}x9xf32>"
    text = f"""func.func @main(%x: {whole}) -> ({whole}, {part}) {{
      %e = tensor.empty() : {whole}
      %p = {generic("%x", "i, j", f"%e : {whole}", "arith.mulf %a, %a")} -> {whole}
      %f = tensor.empty() : {part}
      %q = {generic("%p", index, f"%f : {part}", "arith.negf %a")} -> {part}
      return %p, %q : {whole}, {part}
    }}"""
    x = np.arange(81, dtype=np.float32).reshape(9, 9)
    script = tt.emit(leaves_all_to_iree, text if has_payload else None)
    assert_close(stock(text, script, x), tt.evaluate(tt.load(text), x))


def test_a_dynamic_group_with_large_weights_keeps_its_scalar_constants():
    w = np.random.default_rng(0).random((256, 20), np.float32)
    p = Payload()
    x = p.argument(10, 256, dynamic=[0])
    weights = p.argument(256, 20)
    text = p.text(p.matmul("mm", p.elementwise("first", "math.exp", x), weights))
    constant = f"{{\n{weights.name} = arith.constant dense<{w.tolist()}> : {weights.type}\n"
    text = text.replace(f", {weights.name}: {weights.type}", "").replace("{\n", constant, 1)

    @tt.schedule
    def split(s):
        parts = s.match(attr="mm").one().split_reduction("k", 7)
        s.match(attr="first").one().compute_at(parts.tile({"m": 4, "part": 1}, parallel=True))

    x = p.inputs()[0]
    assert_close(stock(text, tt.emit(split, text, portable=True), x), np.exp(x) @ w)


def product(m, k, n):
    p = Payload()
    return p.text(p.matmul("mm", p.argument(m, k), p.argument(k, n))), p.inputs()


def lowered(text, script):
    flags = [
        *STOCK[:2],
        "--iree-llvmcpu-target-cpu=x86-64-v3",
        "--iree-llvmcpu-target-triple=x86_64-linux-gnu",
    ]
    return toolchain.iree_compile(
        text.encode(), [*flags, "--compile-to=executable-targets"], script=script
    ).decode()


@tt.schedule
def register_blocks(s):
    for mm in s.match(tt.contraction, axes="m n k"):
        mm.tile((48, 64), parallel=True)
        mm.split("k", 128)
        mm.vectorize((6, 16))


@pytest.mark.parametrize("has_payload", [False, True])
def test_register_blocks_read_a_copied_panel(has_payload):
    text, (a, b) = product(100, 300, 150)
    script = tt.emit(register_blocks, text if has_payload else None, portable=True)
    assert "%copy_tile" in script
    assert_close(stock(text, script, a, b), a @ b)


def test_a_ragged_register_block_keeps_its_sums_in_registers():
    text, _ = product(100, 300, 150)
    flags = [*STOCK, "--compile-to=preprocessing"]
    lines = toolchain.iree_compile(text.encode(), flags, script=str(register_blocks)).decode().splitlines()
    after_sums = [after for line, after in itertools.pairwise(lines) if "arith.addf" in line]
    assert after_sums
    assert all("scf.yield" in line for line in after_sums)


def test_a_register_block_broadcasts_its_column_from_memory():
    text, _ = product(48, 128, 64)
    assert "llvm.extractelement" not in lowered(text, str(register_blocks))


@pytest.mark.parametrize(("start", "combiner"), [SUM, MAX])
@pytest.mark.parametrize("length", [1024, 333])
def test_a_row_is_reduced_lane_by_lane(start, combiner, length):
    p = Payload()
    x = p.argument(6, length)
    text = p.text(p.reduce("total", x, (start, combiner)))
    script = tt.emit(lambda s: s.match(attr="total").one().tile({0: 4}, parallel=True), text, portable=True)
    assert "tile_reduction_using_for" in script
    inputs = p.inputs(-2, -1)
    assert_close(stock(text, script, *inputs), tt.evaluate(tt.load(text), *inputs))


def test_packed_tiles_have_their_columns_last():
    text, (a, b) = product(70, 40, 50)
    script = tt.emit(
        lambda s: [mm.pack({"m": 8, "n": 16, "k": 4}) for mm in s.match(tt.contraction, axes="m n k")]
    )
    assert "tensor<10x4x4x16xf32>" in tt.apply(text, script)
    assert_close(stock(text, script, a, b), a @ b)


def test_deep_panels_are_packed():
    def panels(s):
        mm = s.match(tt.contraction).one()
        mm.pack({"m": 6, "n": 16, "k": 256})
        mm.tile({"m": 16, "n": 16}, parallel=True)
        mm.vectorize({"mi": 6, "ni": 16})

    text, (a, b) = product(200, 512, 300)
    assert_close(stock(text, tt.emit(panels, text, portable=True), a, b), a @ b)
