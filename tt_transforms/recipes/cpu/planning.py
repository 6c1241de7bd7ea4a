"""From a group's stages to its kernels: as few as the caches allow."""

from collections.abc import Sequence

from ...formula.expr import Array
from ...targets.cpu.defaults.axes import without_divisions
from ...targets.cpu.defaults.knobs import Knobs
from ...targets.cpu.defaults.sketch import Sketch
from ...targets.cpu.kernels.vectors import lanes_of
from ...targets.cpu.machine import Machine
from .narrow import as_dots
from .panels import around_product
from .products import Sides, as_product
from .short import with_short_side_packed
from .skinny import is_skinny, skinny
from .streaming import stream
from .tiling import Tiling, Unfit
from .winograd import in_one_kernel

_MOST_FUSED_STAGES = 12


def kernels_for(stages: Sequence[Sketch], machine: Machine, knobs: Knobs) -> list[Tiling]:
    """In the order that they run. The last stage is the result."""
    waiting = list(stages)
    kernels: list[Tiling] = []
    while waiting:
        root = waiting.pop()
        if kernel := in_one_kernel(root, waiting, machine, knobs):
            kernels.append(kernel)
            waiting = [stage for stage in waiting if stage.name not in {each.name for each in kernel.locals}]
            continue
        apart = {stage.name for stage in waiting if stage.is_shared or stage.array.is_constant}
        apart |= {name for kernel in kernels for name in kernel.inputs}
        while True:
            fused = _fusable(root, waiting, apart)
            try:
                before, kernel = _kernel(root, fused, apart, machine, knobs)
                break
            except Unfit as unfit:
                apart.add(unfit.args[0])
        kernels.append(kernel)
        waiting = [stage for stage in waiting if stage not in fused] + before
    return kernels[::-1]


def _fusable(root: Sketch, earlier: Sequence[Sketch], apart: set[str]) -> list[Sketch]:
    """The stages that only this root needs."""
    fused: list[Sketch] = []
    inside, outside = set(root.sources), set[Array]()
    for stage in reversed(earlier):
        stays = stage.array in inside - outside and stage.name not in apart
        stays = stays and len(fused) < _MOST_FUSED_STAGES and bool(root.axes) and not root.picked
        (inside if stays else outside).update(stage.sources)
        if stays:
            fused.append(stage)
    return fused[::-1]


def _kernel(
    root: Sketch, fused: Sequence[Sketch], apart: set[str], machine: Machine, knobs: Knobs
) -> tuple[list[Sketch], Tiling]:
    if not (root.picked or (root.is_shared and Sides.of(root))):
        root = without_divisions(root, lanes_of(root, machine))
    if is_skinny(root):
        if fused:
            raise Unfit(fused[-1].name)
        return [], skinny(root, machine, knobs)
    if not fused and (dots := as_dots(root, machine)):
        return dots[0], stream(dots[1], [], machine, knobs)
    if not fused and (planned := with_short_side_packed(root, machine, knobs)):
        return planned
    product = as_product(root, bool(fused), machine, knobs)
    if product:
        return around_product(product, fused, apart, machine, knobs)
    for stage in fused:
        if as_product(stage, True, machine, knobs):
            raise Unfit(stage.name)
    return [], stream(root, fused, machine, knobs)
