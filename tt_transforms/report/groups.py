"""The fused groups of a scheduled program: the loop nests in its IR, and the kernels that it substitutes."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..drawing import title
from ..program import Kind, Op, Program
from ..program.names import LOOPS
from ..program.work import flops
from ..scheduling import Trace
from ..scheduling.substitution import Substitution
from ..targets.cpu.kernels.generated import Generated as CpuKernels
from ..targets.tensix.generation import Generated, Generation
from ..targets.tensix.placement.distribution import Distribution
from . import halos
from .facts import Group, Kernel, Stage
from .marking import is_payloads_own, origin
from .nests import Nest
from .traffic import boundary_bytes, unfused_bytes
from .words import amount

_DISPATCHES = ("flow.dispatch.region", "flow.dispatch.workgroups", "flow.executable")


def find_groups(
    program: Program, scheduled: Program, trace: Trace | None, generation: Generation | None
) -> tuple[Group, ...]:
    kernels = {each.loop: each for each in generation.kernels} if generation else {}
    arguments = (each for step in (trace.steps if trace else ()) for each in step.arguments)
    groups = [_substituted(each) for each in arguments if isinstance(each, Substitution)]
    groups += [
        _generated(each) for each in (trace.generated if trace else ()) if isinstance(each, CpuKernels)
    ]
    surviving = {
        origin(op) for op in scheduled.root.walk() if op.name.startswith("vector.") or op.position is not None
    }
    gone = {op for op in program.ops if op.position not in surviving and op.kind != Kind.FILL}
    gone -= {program.ops[position] for group in groups for position in group.ops}
    for nest in (Nest(top, program) for top in _nests(scheduled.root)):
        if ops := _with_merged([op for op in nest.copies if op.kind != Kind.FILL], gone):
            group = _from_nest(nest, ops)
            groups.append(_on_tensix(group, kernels[nest.top]) if nest.top in kernels else group)
    rest = _in_order(gone - {program.ops[position] for group in groups for position in group.ops})
    if trace is None and rest and any(op.name == "flow.dispatch" for op in scheduled.root.walk()):
        groups.append(
            _group(rest, ["kernels that the script carries; it does not say which op is in which"], ())
        )
    return tuple(sorted(groups, key=lambda group: group.ops[-1]))


def _nests(parent: Op) -> Iterator[Op]:
    """The outermost dispatches and loops that the script made."""
    for op in parent.children:
        if op.name in _DISPATCHES or (op.name in LOOPS and not is_payloads_own(op)):
            yield op
        else:
            yield from _nests(op)


def _with_merged(ops: list[Op], gone: set[Op]) -> list[Op]:
    """Add the producers that left no op of their own: inlined ops, and views that became indices."""
    members = set(ops)
    for op in ops:
        merged = [producer for producer in op.producers if producer in gone and producer not in members]
        members.update(merged)
        ops += merged
    return _in_order(members)


def _in_order(ops: set[Op]) -> list[Op]:
    return sorted(ops, key=lambda op: op.position or 0)


def _from_nest(nest: Nest, ops: Sequence[Op]) -> Group:
    present = [op for op in ops if op in nest.copies]
    computing = [op for op in present if op.structured] or present
    tile = nest.tile(computing[0], ops[-1]) if ops[-1] in nest.copies and ops[-1].results else None
    return _group(ops, nest.lines(), () if tile is None else halos.stages(ops, tile, nest.recomputation))


def _substituted(substitution: Substitution) -> Group:
    ops = [op for op in substitution.ops if op.kind != Kind.FILL] or substitution.ops
    return _group(ops, ["a function that the schedule supplies"], ())


def _generated(kernels: CpuKernels) -> Group:
    ops, loops = [op for op in kernels.ops if op.kind != Kind.FILL] or kernels.ops, kernels.outline
    if scratch := kernels.scratch_bytes:
        loops.append(f"with {amount(scratch)} of local buffers for each task")
    if (dispatches := len(kernels.dispatches)) > 1:
        loops.append(f"in {dispatches} dispatches; what passes between them is not counted below")
    work, tile = kernels.work, kernels.tile
    return _group(ops, loops, halos.stages(ops, tile, lambda op: round(work[op], 3) if op in work else None))


def _group(ops: Sequence[Op], loops: Sequence[str], stages: tuple[Stage, ...]) -> Group:
    names = [title(op.name, op.kind) for op in ops if flops(op)] or ["copy"]
    runs = [(name, len(list(run))) for name, run in itertools.groupby(names)]
    summary = ", ".join(name if count == 1 else f"{count} x {name}" for name, count in runs)
    return Group(
        tuple(op.position or 0 for op in ops),
        f"{summary} -> {', '.join(str(result.type) for result in ops[-1].results)}",
        tuple(loops),
        stages,
        sum(map(flops, ops)),
        unfused_bytes(ops),
        boundary_bytes(ops),
    )


def _on_tensix(group: Group, generated: Generated) -> Group:
    kernel = generated.kernel
    columns, rows = kernel.distribution.grid
    placed = Kernel(
        generated.name,
        (columns, rows),
        tuple(tuple(_blocks(kernel.distribution, x, y) for x in range(columns)) for y in range(rows)),
        generated.describe()["buffers"],
        kernel.l1_bytes,
        kernel.device.architecture.usable_l1_bytes,
        round(kernel.estimate.us, 1),
        kernel.estimate.bound,
        kernel.data_format,
    )
    return replace(
        group, kernel=placed, bytes=int(kernel.work.dram_read_bytes + kernel.work.dram_write_bytes)
    )


def _blocks(distribution: Distribution, x: int, y: int) -> int:
    places, count = {"x": x, "y": y, "xy": y * distribution.grid[0] + x}, 1
    for cycle in distribution.cycles:
        count *= len(range(places[cycle.axes], cycle.blocks, cycle.cores))
    return count
