"""What one task of a kernel does: its steps, and the local buffers that they fill."""

import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

from iree.compiler import ir

from .....formula.expr import Reduce, Tensor, find, substitute
from .....formula.indices import Affine, Var, affine, minimum, unflatten
from ..footprints import box_of
from ..placement import Local, placement
from ..stage import Kernel, Stage
from .borders import Range
from .code import Code
from .memory import Buffer, Memory
from .nest import Nest
from .scratch import LINE


def tile_counts(kernel: Kernel) -> dict[Var, Affine]:
    """Tiles along each counter, with a dynamic one first."""
    counts = {var: (var.extent + kernel.tile[var] - 1) // kernel.tile[var] for var in kernel.root.vars}
    return dict(sorted(counts.items(), key=lambda item: item[1].is_constant))


def task_total(kernel: Kernel) -> Affine:
    first, *others = [*tile_counts(kernel).values(), affine(1)]
    return first * math.prod(count.const for count in others)


class Workgroup:
    def __init__(self, code: Code, kernel: Kernel, arrays: Mapping[Tensor, Buffer]) -> None:
        self.code, self.kernel = code, kernel
        self.memory = Memory(code, arrays)
        self.box, self.movers, self.stepped, self.locals = placement(kernel)

    def write(self, task: ir.Value) -> None:
        code, kernel = self.code, self.kernel
        counts = tile_counts(kernel)
        number = code.named(task, 0, task_total(kernel).high - 1)
        tiles = dict(zip(counts, unflatten(number, list(counts.values()))))
        for local in self.locals:
            self._allocate(local)
        for var in self.movers:
            if var not in self.stepped:
                self._move(var, tiles[var] * kernel.tile[var])
        with ExitStack() as loops:
            self._compute_locals(0, None)
            for depth, var in enumerate(self.stepped, 1):
                first, step = tiles[var] * kernel.tile[var], kernel.step[var]
                counter = Var(var.name, (minimum(kernel.tile[var], var.extent - first) + step - 1) // step)
                loops.enter_context(code.loop(counter))
                self._move(var, first + counter.index * step)
                self._compute_locals(depth, counter)
            box = {var: Range(span.start, span.start + span.size) for var, span in self.box.items()}
            Nest(code, self.memory, [kernel.root]).compute(box, is_inside=True)

    def _move(self, var: Var, start: Affine) -> None:
        """Put the step at `start`, or as near as keeps it inside the root."""
        mover, span = self.movers[var], self.box[var]
        unit = span.start.stride(mover) or 1
        self.code.known[mover] = self.code.index(minimum(start, var.extent - span.size) // unit)

    def _allocate(self, local: Local) -> None:
        tensor, sizes = local.stage.tensor, [span.size for span in local.spans]
        ring = (local.ring[0], sizes[local.ring[0]]) if local.ring else None
        self.memory.allocate(
            tensor, _padded(sizes, LINE // tensor.itemsize), [s.start for s in local.spans], ring
        )

    def _compute_locals(self, depth: int, counter: Var | None) -> None:
        waiting = [each for each in self.locals if each.depth == depth]
        while waiting:
            first = waiting.pop(0)
            together = [first.stage]
            while waiting and (sibling := _as_sibling(waiting[0], first, together)):
                together.append(sibling)
                waiting.pop(0)
            spans = box_of(first.stage, first.spans)
            box = {var: Range(span.start, span.start + span.size) for var, span in spans.items()}
            if first.ring and counter:
                (var,) = first.stage.at[first.ring[0]].vars
                kept = spans[var].size - max(first.ring[1], first.stage.block(var))
                box[var] = Range(box[var].start + minimum(counter.index, 1) * kept, box[var].end)
            is_inside = all(
                s.start.low >= 0 and (var.extent - s.start - s.size).low >= 0 for var, s in spans.items()
            )
            Nest(self.code, self.memory, together).compute(box, is_inside)


def _padded(shape: Sequence[int], line: int) -> list[int]:
    """Long rows start on cache lines, and an odd number of lines apart so that they share no cache sets."""
    long = [d for d, size in enumerate(shape) if size > 1]
    if len(long) < 2 or shape[long[-1]] <= 8 * line:
        return list(shape)
    return [(-(-size // line) | 1) * line if d == long[-1] else size for d, size in enumerate(shape)]


def _as_sibling(local: Local, first: Local, together: Sequence[Stage]) -> Stage | None:
    """The stage in the counters of `first`, if the two can be computed in one nest and share loads."""
    stage, model = local.stage, first.stage
    if (local.spans, local.ring, stage.tensor.shape) != (first.spans, first.ring, model.tensor.shape):
        return None
    values = dict(zip(stage.vars, (var.index for var in model.vars)))
    is_alike = (
        len(stage.vars) == len(model.vars) and tuple(i.substitute(values) for i in stage.at) == model.at
    )
    is_free = not any(stage.reads(each.tensor) for each in together) and not find(
        Reduce, stage.value, model.value
    )
    shares = any(model.reads(each.tensor) for each in stage.loads)
    if not (is_alike and is_free and shares and bool(stage.carries) == bool(model.carries)):
        return None
    return replace(model, tensor=stage.tensor, value=substitute(stage.value, values))
