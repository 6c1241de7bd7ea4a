"""The loops that a recipe has chosen for one kernel, and the steps that make them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...formula.footprints import footprints, probe, sliding
from ...formula.indices import Var
from ...scheduling import LoopHandle, OpHandle
from ...scheduling.model import Block
from ...targets.cpu.defaults.sketch import Sketch
from ...targets.cpu.kernels.vectors import lane_axis


class Unfit(Exception):
    """The named stage cannot stay inside its consumer's kernel."""


@dataclass(frozen=True, eq=False)
class Tiling:
    """Threads share out the root's tiles, and walk through each in steps, computing the locals that each
    needs.
    """

    root: Sketch
    locals: tuple[Sketch, ...]
    tile: Mapping[Var, int]
    step: Mapping[Var, int]

    @property
    def inputs(self) -> set[str]:
        own = {stage.name for stage in self.locals}
        return {array.name for stage in (*self.locals, self.root) for array in stage.sources} - own

    def take_steps(self, handles: Mapping[str, OpHandle]) -> None:
        """`handles` has the op for each array, by name. Their axes are as the sketches have them."""
        root, handle = self.root, handles[self.root.name]
        cut = {var.name: self.tile[var] for var in root.axes if self.tile[var] < var.extent.high}
        if self.locals and not cut:
            cut = {root.axes[0].name: root.axes[0].size}
        tasks = handle.tile(cut, parallel=True) if cut else None
        stepped = self._stepped()
        loops = handle.tile({var.name: self.step[var] for var in stepped}) if stepped else None
        _vectorize(handle, root)
        if root.prefetches and tasks:
            handle.prefetch(tasks)
        if root.prefetches_ahead:
            handle.prefetch()
        for stage, (var, slides) in reversed(self._places(stepped).items()):
            assert tasks is not None
            host = loops[var.name] if loops and var else tasks
            if slides:
                handles[stage.name].compute_at(host, store_at=tasks)
            else:
                handles[stage.name].compute_at(host)
            _vectorize(handles[stage.name], stage)
            if stage.prefetches and var:
                handles[stage.name].prefetch(host)
            if stage.prefetches_ahead:
                handles[stage.name].prefetch()

    def _stepped(self) -> list[Var]:
        """The axes along which a tile has several steps, unless the register blocks take just those steps."""
        root = self.root
        stepped = [var for var in root.axes if self.step[var] < min(self.tile[var], var.extent.high)]
        stepped += [var for var in root.reduced if var in self.step]
        looped = [var for var in root.axes if root.block(var) < min(self.tile[var], var.extent.high)]
        is_plain = stepped == looped[: len(stepped)] and all(
            self.step[var] == root.block(var) for var in stepped
        )
        return [] if is_plain and not self.locals else stepped

    def _places(self, stepped: Sequence[Var]) -> dict[Sketch, tuple[Var | None, bool]]:
        """Each local goes just inside the last loop that moves what it computes, and slides if it can."""
        box, positions = probe(self.root, self.step)
        spans, depths, places = footprints(self.root, box, self.locals), dict[Sketch, int](), {}
        for stage in self.locals:
            moved_by = {var for span in spans[stage] for var in span.start.vars}
            own = (depth for depth, var in enumerate(stepped, 1) if positions[var] in moved_by)
            depth = depths[stage] = max(
                [0, *own, *(depths[each] for each in depths if stage.reads(each.array))]
            )
            var = stepped[depth - 1] if depth else None
            ring = sliding(spans[stage], box[var], positions[var]) if var else None
            along = lane_axis(stage, stage.register_block)
            places[stage] = var, ring is not None and not (along and stage.dimension(along) == ring[0])
        return places


def _vectorize(handle: OpHandle, stage: Sketch) -> LoopHandle:
    block, options = stage.register_block, {}
    if block.along and block.along in block.sizes and lane_axis(stage, Block(block.sizes)) is not block.along:
        options["along"] = block.along.name
    if block.carries:
        options["carry"] = block.carries.name
    return handle.vectorize({var.name: size for var, size in block.sizes.items()}, **options)


def tied(root: Sketch, inner: Sequence[Sketch], var: Var, share: float = 0.2) -> list[Sketch]:
    """The stages that each slice along `var` would compute again, at over that `share` of all work."""
    if not inner:
        return []
    box, positions = probe(root, {var: 1})
    spans = footprints(root, box, inner)
    total = root.work + sum(stage.work for stage in inner)
    return [
        stage
        for stage in inner
        if not any(positions[var] in span.start.vars for span in spans[stage])
        if stage.work * min(var.size, 64) > total * share
        or (not var.extent.is_constant and stage.work > 4096)
    ]
