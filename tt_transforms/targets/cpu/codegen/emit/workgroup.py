"""What one task of a kernel does: its steps, and the local buffers that they fill."""

import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

from iree.compiler import ir
from iree.compiler.dialects import memref

from ..affine import Affine, Var, affine, minimum, strides, unflatten
from ..expr import Reduce, Tensor, find, substitute
from ..footprints import box_of
from ..placement import Local, placement
from ..stage import Kernel, Stage
from .code import Code
from .memory import Buffer, Memory, stored_as
from .nest import Nest, Range

_LINE = 64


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
        self.buffers = dict(arrays)
        self.memory = Memory(code, self.buffers)
        self.box, self.movers, self.stepped, self.locals = placement(kernel)

    def write(self, task: ir.Value) -> None:
        code, kernel = self.code, self.kernel
        counts = tile_counts(kernel)
        number = code.named(task, 0, task_total(kernel).high - 1)
        tiles = dict(zip(counts, unflatten(number, list(counts.values()))))
        self._allocate()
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

    def _allocate(self) -> None:
        """One arena for each element type, with every buffer on a cache line of its own."""
        code = self.code
        for element in dict.fromkeys(each.stage.tensor.element for each in self.locals):
            members = [each for each in self.locals if each.stage.tensor.element == element]
            itemsize = members[0].stage.tensor.itemsize
            shapes = [_padded([span.size for span in each.spans], _LINE // itemsize) for each in members]
            sizes = [-(-math.prod(shape) * itemsize // _LINE) * _LINE // itemsize for shape in shapes]
            total = sum(sizes) + _LINE // itemsize
            space = ir.Attribute.parse("#iree_codegen.workgroup_local")
            arena = memref.alloc(
                ir.MemRefType.get([total], code.type(stored_as(element)), memory_space=space), [], []
            )
            pointer = code.named(memref.extract_aligned_pointer_as_index(arena), 0, 1 << 62)
            slack = (_LINE - pointer % _LINE) % _LINE // itemsize
            offset = code.named(code.index(slack), 0, _LINE // itemsize - 1)
            for each, shape, size in zip(members, shapes, sizes):
                self.buffers[each.stage.tensor] = _buffer(each, arena, total, offset, strides(shape))
                offset += size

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


def _buffer(local: Local, arena: ir.Value, size: int, offset: Affine, steps: Sequence[int]) -> Buffer:
    ring = None
    for d, (span, stride) in enumerate(zip(local.spans, steps)):
        if local.ring and d == local.ring[0]:
            ring = d, span.size, affine(span.start.low)
        else:
            offset -= span.start * stride
    return Buffer(arena, affine(size), steps, offset, ring)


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
    if not (is_alike and is_free and shares):
        return None
    return replace(model, tensor=stage.tensor, value=substitute(stage.value, values))
