"""Loops, conditions, calls, globals, and the ops of IREE's calling convention."""

import itertools
from typing import Any

import numpy as np

from ...program import Type
from ...program.types import constant_value
from .machine import Frame, Node, Rule
from .tensors import insert


def _uniform(node: Node, value: Any) -> int:
    """A bound or a condition. In a linalg body, it must be the same at every point."""
    if value.size != 1:
        raise node.unknown(f"an {node.name} whose trip count differs from element to element")
    return int(value.item())


def _for(frame: Frame, node: Node, low: Any, high: Any, step: Any, *carried: Any) -> list[Any]:
    values = list(carried)
    for counter in _range(node, *(_uniform(node, bound) for bound in (low, high, step))):
        values = frame.run(node.body, [low.dtype.type(counter), *values])
    return values


def _range(node: Node, low: int, high: int, step: int) -> range:
    if step <= 0:
        raise node.fault(f"has the step {step}")
    return range(low, high, step)


def _forall(frame: Frame, node: Node, *operands: Any) -> list[Any]:
    *bounds, shared = node.segments(operands)
    names = ("staticLowerBound", "staticUpperBound", "staticStep")
    lows, highs, steps = (node.sizes(name, iter(dynamic)) for name, dynamic in zip(names, bounds))
    results = [np.array(tensor) for tensor in shared]
    result_of = dict(zip(node.body.arguments[len(lows) :], results))
    parallel = node.body.terminator.body
    inserts = [*parallel.nodes, parallel.terminator] if results else []
    for point in itertools.product(*(_range(node, *loop) for loop in zip(lows, highs, steps))):
        # Every trip sees the tensors as they were before the loop, as it may on threads.
        frame.run(node.body, [*map(np.int64, point), *shared])
        for each in inserts:
            source, _, *dynamic = (frame.values[operand] for operand in each.operands)
            insert(each, source, result_of[each.operands[1]], dynamic)
    return results


def _if(frame: Frame, node: Node, condition: Any) -> list[Any]:
    if condition.size == 1:
        return frame.run_region(region) if (region := node.regions[0 if condition else 1]) else []
    then, otherwise = (frame.run_region(region) if region else [] for region in node.regions)
    return [np.where(condition, a, b) for a, b in zip(then, otherwise)]


def _switch(frame: Frame, node: Node, choice: Any) -> list[Any]:
    cases, chosen = node.settings["cases"], _uniform(node, choice)
    return frame.run_region(node.regions[cases.index(chosen) + 1 if chosen in cases else 0])


def _while(frame: Frame, node: Node, *carried: Any) -> list[Any]:
    values = list(carried)
    while True:
        condition, *values = frame.run(node.body, values)
        if not _uniform(node, condition):
            return values
        values = frame.run(node.regions[1][0], values)


def _assert(frame: Frame, node: Node, condition: Any) -> None:
    if not np.all(condition):
        raise node.fault(f"failed: {node.settings['msg']}")


def _load(frame: Frame, node: Node) -> Any:
    name, machine = node.ir.attributes["global"].value, frame.machine
    if name not in machine.globals:
        declaration = next(
            op for op in machine.program.root.walk() if op.name == "util.global" and op.symbol == name
        )
        initial = declaration.attributes.get("initial_value")
        machine.globals[name] = (
            None if initial is None else constant_value(initial, Type.of(node.ir.result.type))
        )
    if machine.globals[name] is None:
        raise node.unknown(f"the first value of @{name}")
    return machine.globals[name]


def _store(frame: Frame, node: Node, value: Any) -> None:
    frame.machine.globals[node.ir.attributes["global"].value] = value


def _call(frame: Frame, node: Node, *arguments: Any) -> list[Any]:
    return frame.machine.call(node.ir.attributes["callee"].value, arguments)


def _inline(frame: Frame, node: Node, *operands: Any) -> list[Any]:
    return frame.run_region(node.regions[0])


def _unchanged(frame: Frame, node: Node, *operands: Any) -> tuple[Any, ...]:
    return operands[: len(node.results)]


def _nothing(frame: Frame, node: Node, *operands: Any) -> list[Any]:
    """Devices and fences, which mean nothing to an evaluation that runs in order."""
    return [np.int32(0) for _ in node.results]


RULES: dict[str, Rule] = {
    "scf.for": _for,
    "scf.forall": _forall,
    "scf.if": _if,
    "scf.index_switch": _switch,
    "scf.while": _while,
    "cf.assert": _assert,
    "util.global.load": _load,
    "util.global.store": _store,
    "hal.buffer_view.dim": lambda frame, node, view: np.int64(view.shape[node.settings["index"]]),
    **dict.fromkeys(["func.call", "util.call"], _call),
    **dict.fromkeys(["scf.execute_region", "flow.dispatch.region"], _inline),
    **dict.fromkeys(
        [
            *("hal.tensor.import", "hal.tensor.export", "hal.tensor.barrier", "hal.tensor.alias"),
            *("util.optimization_barrier", "util.assume.int", "flow.tensor.tie_shape", "flow.tensor.clone"),
            *("iree_tensor_ext.compute_barrier.start", "iree_tensor_ext.compute_barrier.end"),
            *("iree_tensor_ext.compute_barrier", "bufferization.materialize_in_destination"),
        ],
        _unchanged,
    ),
    **dict.fromkeys(["util.null", "hal.devices.get", "hal.fence.create", "hal.fence.await"], _nothing),
}
