"""Scripts of stock ops, given to iree-compile with no other flag of ours."""

import iree.runtime as rt
import numpy as np
import pytest

import tt_transforms as tt
from tests.scheduling.payloads import Payload
from tests.scheduling.running import CPU, assert_close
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
    assert_close(stock(text, split.trace(tt.load(text), CPU).script(), x), np.exp(x) @ w)
