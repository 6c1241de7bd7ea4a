"""A kernel as a short loop nest, for people to read."""

from collections.abc import Iterator

from ....formula.expr import Reduce, find
from ....formula.indices import Var
from .placement import Local, placement
from .stage import Kernel, Stage


def task_extents(kernel: Kernel) -> dict[str, int]:
    """In elements: a counter of panels counts their lanes too."""
    root = kernel.root
    return {var.name: min(kernel.tile[var], var.size) * _unit(root, var) for var in _axes(root)}


def outline(kernel: Kernel) -> Iterator[str]:
    root, depth = kernel.root, 0
    plan = placement(kernel)
    for var in _axes(root):
        if not var.extent.is_constant or kernel.tile[var] < var.size:
            yield "  " * depth + f"for {var.name} in {_range(root, var, kernel.tile[var])} parallel"
            depth += 1
    for level, stepped in enumerate([None, *plan.stepped]):
        if stepped and (plan.locals or stepped is not root.vars[-1]):
            yield (
                "  " * depth
                + f"for {stepped.name} in tile step {kernel.step[stepped] * _unit(root, stepped)}"
            )
            depth += 1
        for local in plan.locals:
            if local.depth == level:
                yield "  " * depth + f"{_computation(local.stage)} into {_buffer(local)}"
    yield "  " * depth + _computation(root)


def _axes(root: Stage) -> list[Var]:
    return [var for var in root.vars if var.name != "lane"]


def _unit(root: Stage, var: Var) -> int:
    last = root.vars[-1]
    moves_with_lanes = last.name == "lane" and any({var, last} <= index.vars for index in root.at)
    return last.size if moves_with_lanes else 1


def _range(root: Stage, var: Var, step: int) -> str:
    unit = _unit(root, var)
    return f"0..{var.size * unit if var.extent.is_constant else '?'} step {step * unit}"


def _computation(stage: Stage) -> str:
    name = stage.tensor.name.replace("op", "#", 1).replace("_", " ")
    sums = [f"{var.name}={var.size}" for node in find(Reduce, stage.value) for var in node.over]
    block = "x".join(str(stage.block(var)) for var in stage.vars if stage.block(var) > 1)
    parts = [f"reduce {', '.join(sums)}"] * bool(sums) + [f"{block} in registers"] * bool(block)
    return f"{name} ({', '.join([*parts, f'{max(stage.lanes, stage.across)} lanes'])})"


def _buffer(local: Local) -> str:
    shape = "x".join(str(span.size) for span in local.spans if span.size > 1) or "1"
    return f"a {'rolling' if local.ring else 'local'} {shape} buffer"
