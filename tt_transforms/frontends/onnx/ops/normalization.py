"""Softmax and the normalizations. Statistics are kept in at least float32."""

from collections.abc import Callable, Sequence

import numpy as np

from ....errors import PayloadError
from ...building.scalars import widened
from .. import layout, reducing, sizes
from ..arrays import Array, elementwise, filled, iota
from ..elements import ufuncs, where
from ..nodes import LOWERINGS, MICROSOFT, Node, dtype_of, lowers, option
from ..reducing import mean, reduce
from .shapes import flatten


def softmax(x: Array, axis: int) -> Array:
    x = x.widened()
    powers = ufuncs.exp(x - reduce("maximum", x, [axis], keepdims=True))
    return powers / reduce("add", powers, [axis], keepdims=True)


def _log_softmax(x: Array, axis: int) -> Array:
    x = x.widened()
    shifted = x - reduce("maximum", x, [axis], keepdims=True)
    return shifted - layout.unsqueeze(ufuncs.log(reduce("add", ufuncs.exp(shifted), [axis])), axis)


def _hardmax(x: Array, axis: int) -> Array:
    return iota(x.shape[axis], axis, x.rank) == layout.unsqueeze(
        reducing.position_of("maximum", x, axis), axis
    )


def _along_an_axis(compute: Callable[[Array, int], Array]) -> Callable[..., Array]:
    def lowering(x: Array, *, axis: int | None = None, node: Node) -> Array:
        is_old = node.opset < 13
        axis = layout.axis_of((1 if is_old else -1) if axis is None else axis, x.rank)
        if is_old and axis < x.rank - 1:  # it then took all the axes from that one on
            return layout.reshape(compute(flatten(x, axis=axis), 1).astype(x.dtype), x.shape)
        return compute(x, axis).astype(x.dtype)

    return lowering


def _standardized(x: Array, axes: Sequence[int], epsilon: float, centres: bool = True) -> tuple[Array, ...]:
    """The result, the mean, and one over the standard deviation. The last two keep their axes."""
    x = x.widened()
    centre = mean(x, axes, keepdims=True)
    deviations = x - centre if centres else x
    factor = layout.unsqueeze(1 / ufuncs.sqrt(mean(ufuncs.square(deviations), axes) + epsilon), *axes)
    return deviations * factor, centre, factor


def _scaled(x: Array, scale: Array, bias: Array | None) -> Array:
    """In the type of `scale`."""
    if bias is None:
        return elementwise(lambda s, a: a.astype(s.dtype) * s, scale, x)
    return elementwise(lambda s, a, b: a.astype(s.dtype) * s + b, scale, x, bias)


def _stashed(x: Array, stash_type: int) -> Array:
    return x.astype(np.promote_types(widened(x.dtype), widened(dtype_of(stash_type))))


@lowers("LayerNormalization")
def layer_norm(
    x: Array,
    scale: Array,
    bias: Array | None = None,
    *,
    axis: int = -1,
    epsilon: float = 1e-5,
    stash_type: int = 1,
) -> list[Array]:
    axes = range(layout.axis_of(axis, x.rank), x.rank)
    y, *statistics = _standardized(_stashed(x, stash_type), axes, epsilon)
    return [_scaled(y, scale, bias), *(each.astype(dtype_of(stash_type)) for each in statistics)]


@lowers("RMSNormalization", "SimplifiedLayerNormalization")
def rms_norm(x: Array, scale: Array, *, axis: int = -1, epsilon: float = 1e-5, stash_type: int = 1) -> Array:
    axes = range(layout.axis_of(axis, x.rank), x.rank)
    return _scaled(_standardized(_stashed(x, stash_type), axes, epsilon, centres=False)[0], scale, None)


def _after_skip(
    terms: Sequence[Array | None], scale: Array, bias: Array | None, epsilon: float, centres: bool
) -> list[Array]:
    first, *others = (term for term in terms if term is not None)
    x = sum(others, first)
    y, centre, factor = _standardized(x, [x.rank - 1], epsilon, centres)
    return [_scaled(y, scale, bias), centre, factor, x]


@lowers(MICROSOFT + "SkipLayerNormalization")
def skip_layer_norm(
    x: Array,
    skip: Array,
    scale: Array,
    beta: Array | None = None,
    bias: Array | None = None,
    *,
    epsilon: float = 1e-12,
) -> list[Array]:
    return _after_skip([x, skip, bias], scale, beta, epsilon, centres=True)


@lowers(MICROSOFT + "SkipSimplifiedLayerNormalization")
def skip_rms_norm(
    x: Array, skip: Array, scale: Array, bias: Array | None = None, *, epsilon: float = 1e-12
) -> list[Array]:
    return _after_skip([x, skip, bias], scale, None, epsilon, centres=False)


def _in_groups(x: Array, groups: int, epsilon: float, scale: Array, bias: Array) -> Array:
    """Only the statistics are reshaped, so the convolutions around keep their shapes and their layout.

    `scale` and `bias` have an element for each group or for each channel.
    """
    (batch, channels, *_), space = x.shape, range(2, x.rank)
    grouped = [groups, sizes.floor_divide(channels, groups)]

    def by_channel(of_groups: Array) -> Array:
        outer = of_groups.shape[:-1]
        spread = layout.broadcast_to(layout.unsqueeze(of_groups, len(outer) + 1), [*outer, *grouped])
        return layout.reshape(spread, [*outer, channels, *[1] * len(space)])

    def group_mean(values: Array) -> Array:
        return mean(layout.reshape(mean(values, space), [batch, *grouped]), [2])

    deviations = x.widened() - by_channel(group_mean(x))
    y = deviations * by_channel(1 / ufuncs.sqrt(group_mean(ufuncs.square(deviations)) + epsilon))
    scale, bias = (
        by_channel(p) if p.shape == (groups,) else layout.along(p, 1, x.rank) for p in (scale, bias)
    )
    return _scaled(y, scale, bias)


@lowers("InstanceNormalization")
def instance_norm(x: Array, scale: Array, bias: Array, *, epsilon: float = 1e-5) -> Array:
    # Exporters write a group norm as this op between two reshapes.
    if (
        (image := x.unreshaped) is not None
        and x.rank == 3 < image.rank
        and sizes.same(x.shape[0], image.shape[0])
    ):
        groups, channels = x.shape[1], image.shape[1]
        if (
            sizes.is_static([groups, channels])
            and channels % groups == 0
            and scale.shape == bias.shape == (groups,)
        ):
            return layout.reshape(_in_groups(image, groups, epsilon, scale, bias), x.shape)
    y = _standardized(x, range(2, x.rank), epsilon)[0]
    return _scaled(y, layout.along(scale, 1, x.rank), layout.along(bias, 1, x.rank))


@lowers("GroupNormalization")
def group_norm(
    x: Array,
    scale: Array,
    bias: Array,
    *,
    num_groups: int,
    epsilon: float = 1e-5,
    stash_type: int = 1,
    node: Node,
) -> Array:
    count = x.shape[1] if node.opset >= 21 else num_groups  # until then, there was one scale for each group
    sizes.unify_shapes(scale.shape, [count])
    return _in_groups(_stashed(x, stash_type), num_groups, epsilon, scale, bias)


@lowers("BatchNormalization")
def batch_norm(
    x: Array,
    scale: Array,
    bias: Array,
    centre: Array,
    variance: Array,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
    training_mode: int = 0,
    spatial: int = 1,
    is_test: int = 1,
) -> list[Array]:
    option("spatial", spatial, [1])
    wide, running = x.widened(), []
    if training_mode or not option("is_test", is_test, [1]):
        axes = [0, *range(2, x.rank)]
        batch_centre = mean(wide, axes)
        batch_variance = mean(ufuncs.square(wide - layout.along(batch_centre, 1, x.rank)), axes)
        pairs = (centre, batch_centre), (variance, batch_variance)
        running = [old * momentum + new.astype(old.dtype) * (1 - momentum) for old, new in pairs]
        centre, variance = batch_centre, batch_variance
    scale, bias, centre, variance = (each.astype(wide.dtype) for each in (scale, bias, centre, variance))
    terms = (
        layout.along(each, 1, x.rank) for each in (centre, scale / ufuncs.sqrt(variance + epsilon), bias)
    )
    return [elementwise(lambda a, middle, factor, shift: (a - middle) * factor + shift, x, *terms), *running]


@lowers("LpNormalization")
def lp_norm(x: Array, *, axis: int = -1, p: int = 2) -> Array:
    axes, wide = [layout.axis_of(axis, x.rank)], x.widened()
    if option("p", p, [1, 2]) == 1:
        norm = reduce("add", abs(wide), axes)
    else:
        norm = ufuncs.sqrt(reduce("add", ufuncs.square(wide), axes))
    return elementwise(lambda a, size: where(size == 0, 0, a / size), x, layout.unsqueeze(norm, *axes))


@lowers("MeanVarianceNormalization")
def mean_variance_norm(x: Array, *, axes: Sequence[int] = (0, 2, 3), epsilon: float = 1e-9) -> Array:
    chosen = layout.axes_of(axes, x.rank) or list(range(x.rank))
    deviations = x.widened() - mean(x, chosen, keepdims=True)
    return (
        deviations / (ufuncs.sqrt(mean(ufuncs.square(deviations), chosen, keepdims=True)) + epsilon)
    ).astype(x.dtype)


@lowers("LRN")
def local_response_norm(
    x: Array, *, size: int, alpha: float = 1e-4, beta: float = 0.75, bias: float = 1.0
) -> Array:
    if size < 1:
        raise PayloadError("its size must be positive")
    before, after = (layout.replaced([0] * x.rank, 1, n) for n in ((size - 1) // 2, size // 2))
    squares = layout.pad(ufuncs.square(x.widened()), before, after, 0)
    axes = range(x.rank)
    operands = [(squares, layout.replaced(axes, 1, (1, "tap"))), (filled([size], 1, squares.dtype), ["tap"])]
    totals = reducing.sum_of_products(operands, axes, x.shape, squares.dtype)
    return elementwise(lambda a, total: a / ufuncs.power(bias + alpha / size * total, beta), x, totals)


LOWERINGS.update(
    Softmax=_along_an_axis(softmax), LogSoftmax=_along_an_axis(_log_softmax), Hardmax=_along_an_axis(_hardmax)
)
