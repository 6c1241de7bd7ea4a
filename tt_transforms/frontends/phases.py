"""A transposed convolution as plain ones, for any frontend's arrays.

Each phase, or place within a stride, is reached by only some of the taps. So no zero is multiplied, which
would waste time and spread a NaN beyond its window.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class ArrayOps:
    pad: Callable[[Any, Sequence[int], Sequence[int]], Any]
    """Adds zeros before and after each axis. A negative width cuts."""
    reshape: Callable[[Any, Sequence[Any]], Any]
    transpose: Callable[[Any, Sequence[int]], Any]
    flip: Callable[[Any, Sequence[int]], Any]
    concatenate: Callable[[Sequence[Any], int], Any]
    correlate: Callable[[Any, Any, Sequence[int]], Any]
    """A network's convolution of an image with weights, given its dilations. It has no padding or stride."""


@dataclass(frozen=True)
class _Run:
    """Neighbouring phases of one axis that read the same pixels, and so are filters of one convolution."""

    taps: range
    """Those of the first phase. Each next phase has the taps one further on."""
    delay: int
    """How many pixels before a result's own the first tap reads."""
    dilation: int
    width: int = 1
    gap: int = 0
    """The phases after it that no tap reaches."""


def _runs(taps: int, stride: int, dilation: int) -> list[_Run]:
    common, runs = math.gcd(stride, dilation), list[_Run]()
    firsts = {tap * dilation % stride: tap for tap in range(min(taps, stride // common))}
    for phase, following in itertools.pairwise([*sorted(firsts), stride]):
        own = range(firsts[phase], taps, stride // common)
        run = _Run(own, own.start * dilation // stride, dilation // common, gap=following - phase - 1)
        if runs and dilation == 1 and len(runs[-1].taps) == len(own):
            runs[-1] = replace(runs[-1], width=runs[-1].width + 1, gap=run.gap)
        else:
            runs.append(run)
    return runs


def transposed_convolution(
    ops: ArrayOps, x: Any, weights: Any, strides: Sequence[int], dilations: Sequence[int], groups: int
) -> Any:
    """Uncropped, and with zeros up to a whole stride. `weights` has channels, a group's filters and taps."""
    (channels, filters, *taps), rank = weights.shape, len(strides)
    weights = ops.reshape(weights, [groups, channels // groups, filters, *taps])
    weights = ops.transpose(weights, [0, 2, 1, *range(3, 3 + rank)])
    weights = ops.reshape(weights, [groups * filters, channels // groups, *taps])
    borders = [(n - 1) * dilation // stride for n, dilation, stride in zip(taps, dilations, strides)]
    image = ops.pad(x, [0, 0, *borders], [0, 0, *borders])

    def phases(chosen: Sequence[_Run]) -> Any:
        """With the axes: batch, filters, a phase for each axis of space, and space."""
        if (axis := len(chosen)) == rank:
            return _convolved(ops, image, borders, weights, chosen)
        parts, none = [], [0] * (2 + 2 * rank)
        for run in _runs(taps[axis], strides[axis], dilations[axis]):
            gaps = [run.gap * (each == 2 + axis) for each in range(len(none))]
            parts.append(ops.pad(phases([*chosen, run]), none, gaps))
        return ops.concatenate(parts, 2 + axis)

    sums = phases([])
    woven = ops.transpose(sums, [0, 1, *(n for axis in range(2, 2 + rank) for n in (axis + rank, axis))])
    return ops.reshape(woven, [*sums.shape[:2], *(n * step for n, step in zip(sums.shape[-rank:], strides))])


def _convolved(ops: ArrayOps, image: Any, borders: Sequence[int], weights: Any, runs: Sequence[_Run]) -> Any:
    filters, channels, *taps = weights.shape
    counts, widths = [len(run.taps) for run in runs], [run.width for run in runs]
    ends = [run.taps[-1] + run.taps.step - n for run, n in zip(runs, taps)]
    weights = ops.pad(weights, [0, 0, *(-run.taps.start for run in runs)], [0, 0, *ends])
    split = [filters, channels, *(n for run in runs for n in (len(run.taps), run.taps.step))]
    others = [0, 0, *(n for run in runs for n in (0, run.width - run.taps.step))]
    weights = ops.pad(ops.reshape(weights, split), [0] * len(split), others)
    tap_axes, phase_axes = list(range(2, len(split), 2)), range(3, len(split), 2)
    weights = ops.transpose(ops.flip(weights, tap_axes), [0, *phase_axes, 1, *tap_axes])
    weights = ops.reshape(weights, [filters * math.prod(widths), channels, *counts])

    starts = [run.delay + (n - 1) * run.dilation - border for run, n, border in zip(runs, counts, borders)]
    image = ops.pad(image, [0, 0, *starts], [0, 0, *(-run.delay for run in runs)])
    sums = ops.correlate(image, weights, [run.dilation for run in runs])
    return ops.reshape(sums, [sums.shape[0], filters, *widths, *sums.shape[2:]])
