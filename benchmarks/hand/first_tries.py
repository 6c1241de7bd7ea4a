"""What someone who knows Halide or BLIS writes first, with no tuning. Each is named for its program."""

from typing import Any

import tt_transforms as tt


@tt.schedule
def matmul(s: Any, mc: int = 96, nc: int = 256, kc: int = 256, mr: int = 6, nr: int = 16) -> None:
    mm = s.match(tt.contraction).one()
    mm.tile({"n": nc}, parallel=True)
    pc = mm.split("k", kc)
    ic = mm.split("m", mc)
    mm.copy_to_local(1, at=pc)
    mm.copy_to_local(0, at=ic)
    mm.tile({"n": nr, "m": mr})
    mm.vectorize({"m": mr, "n": nr})["k"].unroll(4)


@tt.schedule
def conv_layer(s: Any, x: int = 5, f: int = 16) -> None:
    conv = s.match(tt.convolution).one()
    relu = conv.consumer()
    relu.tile({"x": f, "b1": 1, "b": 1}, parallel=True)
    conv.compute_at(relu.tile({"y": x}))
    conv.tile({"ky": 1, "kx": 1})
    conv.vectorize({"x": x, "f": f})["k"].unroll(2)


@tt.schedule
def rgb_blur(s: Any) -> None:
    blur_x, blur_y = list(s.match(tt.elementwise))[-2:]
    blur_x.compute_at(blur_y.tile({"b": 32, "y": 128}, parallel=True))


@tt.schedule
def harris(s: Any) -> None:
    gray, *_, response = s.match(tt.elementwise)
    gray.compute_at(response.tile((32, 256), parallel=True))


@tt.schedule
def softmax(s: Any) -> None:
    first, *_, last = s.match(tt.elementwise | tt.reduction)
    last.tile({"y": 64}, parallel=True)
    first.compute_at(last.tile({"y": 1}))


layer_norm = softmax


@tt.schedule
def flash_attention(s: Any) -> None:
    """By blocks of queries alone, with whole rows of scores."""
    qk, pv = s.match(tt.contraction)
    pv.tile({"b": 1, "m": 264}, parallel=True)
    qk.compute_at(pv.split("m", 24))
    qk.reorder("b n m k").vectorize({"m": 6, "n": 16, "k": 1})
    pv.vectorize({"m": 6, "n": 16, "k": 1})
