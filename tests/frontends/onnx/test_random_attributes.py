"""Ops with many attributes, drawn at random, against ONNX Runtime: at fixed sizes and at open ones."""

import math
import random

import pytest

import tt_transforms as tt
from tests.frontends.onnx.cases import (
    Case,
    graph,
    imported,
    ints,
    parsed,
    runtime_results,
    seeded_inputs,
    with_fixed_sizes,
)

IMAGE = "float[n,4,h,w] x"


def some(rng, low, high, count=2):
    return [rng.randint(low, high) for _ in range(count)]


def sliding(rng, taps):
    """ONNX Runtime cannot pad a dilated window by itself."""
    pads = f"pads={[rng.randrange(size) for size in taps * 2]}, dilations={some(rng, 1, 2)}"
    borders = [pads, pads, 'auto_pad="SAME_UPPER"', 'auto_pad="SAME_LOWER"', 'auto_pad="VALID"']
    return f"kernel_shape={taps}, strides={[rng.randint(1, size) for size in taps]}, {rng.choice(borders)}"


def convolution(rng):
    taps, groups, each = some(rng, 1, 3), rng.choice([1, 2, 4]), rng.randint(1, 2)
    weights = f"float[{groups * each},{4 // groups},{taps[0]},{taps[1]}] v"
    return graph(f"{IMAGE}, {weights}", f"y = Conv<group={groups}, {sliding(rng, taps)}>(x, v)")


def transposed_convolution(rng):
    taps, groups = some(rng, 1, 4), rng.choice([1, 2, 4])
    weights = f"float[4,{rng.randint(1, 2)},{taps[0]},{taps[1]}] v"
    return graph(f"{IMAGE}, {weights}", f"y = ConvTranspose<group={groups}, {sliding(rng, taps)}>(x, v)")


def columns_to_image(rng):
    taps, strides, dilations, pads = some(rng, 1, 3), some(rng, 1, 4), some(rng, 1, 2), some(rng, 0, 2, 4)
    space = some(rng, 5, 9)
    places = [
        (size + before + after - (n - 1) * dilation - 1) // stride + 1
        for size, before, after, n, dilation, stride in zip(space, pads, pads[2:], taps, dilations, strides)
    ]
    body = f"y = Col2Im<strides={strides}, dilations={dilations}, pads={pads}>(x, s, t)"
    return graph(f"float[n,{2 * math.prod(taps)},{math.prod(places)}] x", body, ints(s=space, t=taps))


def pooling(rng):
    op = rng.choice(["MaxPool<", "AveragePool<", "AveragePool<count_include_pad=1, ", "LpPool<p=3, "])
    window = sliding(rng, some(rng, 1, 3))
    rounds_up = rng.randint(0, 1) * ("count" not in op or "dilations=[1, 1]" in window)
    return graph(IMAGE, f"y = {op}ceil_mode={rounds_up}, {window}>(x)")


def resize(rng):
    mode = rng.choice(["nearest", "linear", "cubic"])
    transform = rng.choice(
        ["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"]
    )
    rounding = rng.choice(["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"])
    settings = f'mode="{mode}", coordinate_transformation_mode="{transform}", nearest_mode="{rounding}"'
    if rng.randint(0, 1):
        return graph(IMAGE, f"y = Resize<{settings}, axes=[2,3]>(x, , , s)", ints(s=some(rng, 1, 20)))
    scales = ", ".join(rng.choices(["0.25", "0.6", "1.0", "1.5", "2.0", "3.0", "2.3"], k=2))
    return graph(IMAGE, f"y = Resize<{settings}>(x, , s)", f"float[4] s = {{1, 1, {scales}}}")


def slices(rng):
    starts, ends = some(rng, -4, 4), rng.choices([*range(-14, 14), 2**63 - 1, -(2**63)], k=2)
    steps = [-1 if end == -(2**63) else 1 if end > 14 else rng.choice([-3, -1, 1, 1, 2]) for end in ends]
    return graph(IMAGE, "y = Slice(x, a, b, c, d)", ints(a=starts, b=ends, c=[-1, 2], d=steps))


def pads(rng):
    mode = rng.choice(["constant", "edge", "reflect", "wrap"])
    widths = some(rng, -1, 2, 4) if mode == "reflect" else some(rng, -1, 14, 4)
    return graph(IMAGE, f'y = Pad<mode="{mode}">(x, p, , a)', ints(p=widths, a=[2, 3]))


def reshapes(rng):
    """To products of the input's own sizes."""
    order = rng.sample(range(4), 4)
    body = " ".join(f"d{axis} = Shape<start={axis}, end={axis + 1}>(x)" for axis in range(4))
    body += f" m = Mul(d{order[0]}, d{order[1]}) t = Transpose<perm={rng.sample(range(4), 4)}>(x)"
    parts = [rng.choice(["m", "rest"]), f"d{order[2]}", f"d{order[3]}", "one"]
    body += f" s = Concat<axis=0>({', '.join(rng.sample(parts, 4))}) y = Reshape(t, s)"
    return graph(IMAGE, body, ints(rest=[-1], one=[1]))


@pytest.mark.parametrize("seeds", [range(4), pytest.param(range(4, 200), marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "draw", [convolution, transposed_convolution, columns_to_image, pooling, resize, slices, pads, reshapes]
)
def test_against_onnx_runtime(draw, seeds):
    faults = {}
    for rng in map(random.Random, seeds):
        text, opset = draw(rng)
        model = parsed(text, opset)
        inputs = seeded_inputs(model, **dict(zip("nhw", [rng.randint(1, 2), *some(rng, 5, 12)])))
        if draw in (convolution, transposed_convolution, columns_to_image):
            inputs[0].flat[rng.randrange(inputs[0].size)] = math.nan  # it must stay inside its window
        case = Case(text, "", model, inputs, runtime_results(model, inputs))
        for each in (model, with_fixed_sizes(model, inputs)):
            if fault := case.fault_in(tt.evaluate(imported(each), *inputs)):
                faults[text, inputs[0].shape, each is model] = fault
    assert not faults, "\n".join(f"{key}: {fault}" for key, fault in faults.items())
