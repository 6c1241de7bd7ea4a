"""From a group's stages to its kernels: as few as the caches allow."""

from collections.abc import Sequence

from ....formula.expr import Repair, Tensor, find
from ..machine import Machine
from .attention import with_late_division
from .blocking import lanes_of
from .domains import in_reading_order, without_divisions
from .knobs import Knobs
from .panels import around_product
from .products import Sides, as_product
from .skinny import is_skinny, skinny
from .stage import Kernel, Stage
from .streaming import stream
from .tiling import Unfit
from .winograd import with_winograd

_MOST_FUSED_STAGES = 12


def kernels_for(stages: Sequence[Stage], machine: Machine, knobs: Knobs) -> list[Kernel]:
    """In the order that they run. The last stage is the result."""
    waiting = [
        part
        for stage in in_reading_order(with_late_division(stages))
        for part in with_winograd(stage, machine, knobs)
    ]
    kernels: list[Kernel] = []
    while waiting:
        root = waiting.pop()
        apart = {stage.tensor.name for stage in waiting if stage.is_shared or stage.tensor.is_constant}
        apart |= {array.name for kernel in kernels for array in kernel.inputs}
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


def _fusable(root: Stage, earlier: Sequence[Stage], apart: set[str]) -> list[Stage]:
    """The stages that only this root needs."""
    fused: list[Stage] = []
    inside, outside = {each.tensor for each in root.loads}, set[Tensor]()
    for stage in reversed(earlier):
        stays = stage.tensor in inside - outside and stage.tensor.name not in apart
        stays = stays and len(fused) < _MOST_FUSED_STAGES and not find(Repair, root.value)
        (inside if stays else outside).update(each.tensor for each in stage.loads)
        if stays:
            fused.append(stage)
    return fused[::-1]


def _kernel(
    root: Stage, fused: Sequence[Stage], apart: set[str], machine: Machine, knobs: Knobs
) -> tuple[list[Stage], Kernel]:
    if not (root.blocks or (root.is_shared and Sides.of(root))):
        root = without_divisions(root, lanes_of(root, machine))
    if is_skinny(root):
        if fused:
            raise Unfit(fused[-1].tensor.name)
        return [], skinny(root, machine, knobs)
    product = as_product(root, bool(fused), machine, knobs)
    if product:
        return around_product(product, fused, apart, machine, knobs)
    for stage in fused:
        if as_product(stage, True, machine, knobs):
            raise Unfit(stage.tensor.name)
    return [], stream(root, fused, machine, knobs)
