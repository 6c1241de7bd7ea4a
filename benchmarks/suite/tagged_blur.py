"""Chains of separable blurs as linalg.generic ops, the first of each pair tagged `separable_blur`."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import arith, func, linalg, tensor
from jax import Array

from benchmarks.suite.case import Case, Family
from workloads.programs import Program, stencil


def _kernels(tap_counts: Sequence[int]) -> list[np.ndarray]:
    """For each pair, a row of taps and then a column. They are not symmetric, so none can be paired."""
    ramps = [np.arange(1, count + 1, dtype=np.float32) for count in tap_counts]
    return [kernel for ramp in ramps for kernel in (ramp[None, :], ramp[:, None])]


def _blur(image: Array, tap_counts: Sequence[int]) -> Array:
    for kernel in _kernels(tap_counts):
        image = stencil(image, kernel, "VALID")
    return image


def _stage(image: ir.Value, kernel: np.ndarray) -> ir.Value:
    f32 = ir.F32Type.get()
    _, height, width, channels = image.type.shape
    shape = [1, height - kernel.shape[0] + 1, width - kernel.shape[1] + 1, channels]
    zeros = linalg.fill(arith.constant(f32, 0.0), outs=[tensor.empty(shape, f32)])
    weights = ir.DenseElementsAttr.get(np.repeat(kernel[:, :, None], channels, axis=2))
    n, y, x, c, dy, dx = map(ir.AffineDimExpr.get, range(6))
    maps = [ir.AffineMap.get(6, 0, axes) for axes in ([n, y + dy, x + dx, c], [dy, dx, c], [n, y, x, c])]
    iterators = [linalg.IteratorType.parallel] * 4 + [linalg.IteratorType.reduction] * 2
    generic = linalg.generic([image, arith.constant(weights.type, weights)], [zeros], maps, iterators)
    return generic(lambda pixel, weight, total: arith.addf(arith.mulf(pixel, weight), total))


def _padded(image: ir.Value, kernel: np.ndarray) -> ir.Value:
    halo = [0, *(size // 2 for size in kernel.shape), 0]
    shape = [size + 2 * each for size, each in zip(image.type.shape, halo)]
    zero = arith.constant(ir.F32Type.get(), 0.0)
    pad = tensor.PadOp(ir.RankedTensorType.get(shape, zero.type), image, [], [], halo, halo)
    with ir.InsertionPoint(pad.region.blocks.append(*[ir.IndexType.get()] * 4)):
        tensor.YieldOp(zero)
    return pad.result


def payload(
    height: int, width: int, tap_counts: Sequence[int], channels: int = 1, padded: bool = False
) -> str:
    def main(image: ir.Value) -> ir.Value:
        for index, kernel in enumerate(_kernels(tap_counts)):
            image = _stage(_padded(image, kernel) if padded else image, kernel)
            if index % 2 == 0:
                image.owner.attributes["separable_blur"] = ir.BoolAttr.get(True)
        return image

    with ir.Context(), ir.Location.unknown(), ir.InsertionPoint((module := ir.Module.create()).body):
        func.FuncOp.from_py_func(ir.RankedTensorType.get([1, height, width, channels], ir.F32Type.get()))(
            main
        )
        return str(module)


def cases(height: int, width: int, tap_counts: Sequence[int], **best_knobs: object) -> list[Case]:
    about = f"{len(tap_counts)} tagged pairs, {height}x{width}"
    program = Program(about, partial(_blur, tap_counts=tap_counts), [(1, height, width, 1)])
    source = partial(payload, height, width, tap_counts)
    case = partial(Case, family=Family.TAGGED_BLUR, program=program, source=source, schedule="separable_blur")
    return [case(f"tagged_{height}x{width}"), case(f"tagged_{height}x{width}_tuned", knobs=best_knobs)]


CASES = [*cases(540, 960, (3, 5), sliding=True), *cases(701, 1103, (3, 5, 7), sliding=True)]
