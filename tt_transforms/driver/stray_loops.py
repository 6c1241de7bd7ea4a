"""The loops and vector ops that a raw script leaves outside any dispatch.

There, stock IREE crashes on an `scf.forall`, fails on a vector op, and runs an `scf.for` on the host around
tiny dispatches. Here each becomes one dispatch. It runs on one thread, so its result cannot depend on timing.
"""

import io
from collections.abc import Iterator, Sequence
from itertools import chain

from iree.compiler import ir
from iree.compiler.dialects import arith, flow, linalg, scf, tensor

from ..frontends.walking import children, every_op
from ..program import Op, Program
from ..program.contexts import new_context
from ..program.names import LOOPS
from ..targets.cpu.portable.dispatch import compilation_info

RESUME = (
    "--compile-from=abi",
    # Left outside, the fill or the empty tensor that a loop starts from would be copied through the stack.
    "--iree-preprocessing-pass-pipeline="
    "builtin.module(util.func(iree-dispatch-creation-clone-producers-into-dispatch-regions,"
    # IREE goes on to rewrite what is in a dispatch region, and not always rightly.
    "iree-dispatch-creation-convert-dispatch-regions-to-workgroups))",
)
"""The flags with which iree-compile takes what `rehoused` gives."""

_DISPATCHES = ("flow.dispatch.region", "flow.dispatch.workgroups", "flow.executable", "stream.executable")


def strays(scheduled: Program, original: Program) -> list[Op]:
    """The outermost such ops. The payload's own `scf.for` loops are not among them."""
    own = {str(op.ir.location) for op in original.root.walk() if op.name == "scf.for"}

    def search(parent: Op) -> Iterator[Op]:
        for op in parent.children:
            is_new_loop = op.name == "scf.forall" or (op.name == "scf.for" and str(op.ir.location) not in own)
            if is_new_loop or op.name.startswith("vector."):
                if op.results and all(result.type.is_tensor for result in op.results):
                    yield op
            elif op.name not in _DISPATCHES:
                yield from search(op)

    return list(search(scheduled.root))


def rehoused(scheduled: Program, original: Program, *, as_dispatches: bool) -> bytes:
    """The scheduled program with every stray loop serial, and in a dispatch if asked, as bytecode."""
    program = Program(ir.Module.parse(scheduled.source, new_context()))
    with program.module.context:
        _replace_poison(program.module)
        for stray in [op.ir for op in strays(program, original)]:
            with stray.location:
                # Innermost first, so that the stray itself is the last to be replaced.
                for loop in reversed([op for op in every_op(stray) if op.name == "scf.forall"]):
                    is_stray, serial = loop == stray, _serialise(loop.opview)
                    stray = serial if is_stray else stray
                if as_dispatches:
                    _make_dispatch(stray)
    bytecode = io.BytesIO()
    program.module.operation.write_bytecode(bytecode)
    return bytecode.getvalue()


def _serialise(forall: scf.ForallOp) -> ir.Operation:
    """Replace a forall with a nest of `scf.for`. IREE's own pass confuses the results if there are two."""
    with ir.InsertionPoint(forall):
        lows = _values(forall.staticLowerBound, forall.dynamicLowerBound)
        highs = _values(forall.staticUpperBound, forall.dynamicUpperBound)
        steps = _values(forall.staticStep, forall.dynamicStep)
        nest = [scf.ForOp(lows[0], highs[0], steps[0], list(forall.outputs))]
    for bounds in list(zip(lows, highs, steps))[1:]:
        with ir.InsertionPoint(nest[-1].body):
            nest.append(scf.ForOp(*bounds, list(nest[-1].inner_iter_args)))
            scf.YieldOp(list(nest[-1].results))
    carried = list(nest[-1].inner_iter_args)
    for old, new in zip(forall.body.arguments, [*(loop.induction_variable for loop in nest), *carried]):
        old.replace_all_uses_with(new)
    *work, in_parallel = children(forall.operation)
    for op in work:
        nest[-1].body.append(op)
    updated = dict(zip(carried, carried))
    with ir.InsertionPoint(nest[-1].body):
        for insert in children(in_parallel):
            source, shared, *dynamic = insert.operands
            updated[shared] = ir.Operation.create(
                "tensor.insert_slice",
                [shared.type],
                [source, updated[shared], *dynamic],
                {name: insert.attributes[name] for name in insert.attributes},
            ).result
        scf.YieldOp(list(updated.values()))
    for old, new in zip(forall.results, nest[0].results):
        old.replace_all_uses_with(new)
    forall.erase()
    return nest[0].operation


def _values(static: Sequence[int], dynamic: Sequence[ir.Value]) -> list[ir.Value]:
    given = iter(dynamic)
    return [next(given) if ir.ShapedType.is_dynamic_size(size) else _index(size) for size in static]


def _index(number: int) -> ir.Value:
    return arith.constant(ir.IndexType.get(), number)


def _make_dispatch(stray: ir.Operation) -> None:
    writer = children(stray)[0] if stray.name == "vector.mask" else stray
    places = range(len(stray.operands))[-len(stray.results) :] if stray.name in LOOPS else [1]
    with ir.InsertionPoint(stray):
        sizes = [_dynamic_sizes(writer.operands[place]) for place in places]
        region = flow.DispatchRegionOp([result.type for result in stray.results], [*chain(*sizes)], [])
    for old, new in zip(stray.results, region.results):
        old.replace_all_uses_with(new)
    body = region.regions[0].blocks.append()
    with ir.InsertionPoint(body):
        for place, dynamic in zip(places, sizes):
            writer.operands[place] = _writable(writer.operands[place], dynamic)
        body.append(stray)
        flow.ReturnOp(list(stray.results))
    _bring_vectors(stray)
    stray.attributes["compilation_info"] = compilation_info()


def _dynamic_sizes(value: ir.Value) -> list[ir.Value]:
    return [
        tensor.dim(value, _index(axis)) for axis in range(value.type.rank) if value.type.is_dynamic_dim(axis)
    ]


def _writable(start: ir.Value, sizes: Sequence[ir.Value]) -> ir.Value:
    """A dispatch cannot write into its inputs, so start from a copy unless IREE will clone the maker."""
    if isinstance(start, ir.OpResult) and start.owner.name in ("tensor.empty", "linalg.fill"):
        return start
    return linalg.copy(start, outs=[ir.Operation.create("tensor.empty", [start.type], sizes).result])


def _bring_vectors(stray: ir.Operation) -> None:
    """Only tensors and scalars can enter a dispatch, so copy in the ops that make its vectors."""
    copies: dict[ir.Value, ir.Value] = {}

    def bring(user: ir.Operation) -> None:
        ops = every_op(user)
        own = {result for op in ops for result in op.results}
        for op in ops:
            for number, value in enumerate(op.operands):
                if (
                    isinstance(value, ir.OpResult)
                    and isinstance(value.type, ir.VectorType)
                    and value not in own
                ):
                    if value not in copies:
                        copy = value.owner.clone(ir.InsertionPoint(user)).operation
                        copies.update(zip(value.owner.results, copy.results))
                        bring(copy)
                    op.operands[number] = copies[value]

    bring(stray)


def _replace_poison(module: ir.Module) -> None:
    """IREE moves a vector read's unused padding value to the host, which has no poison. Zero serves."""
    for op in every_op(module.operation):
        if op.name == "ub.poison" and not isinstance(type_ := op.result.type, ir.ShapedType):
            with ir.InsertionPoint(op), op.location:
                op.result.replace_all_uses_with(
                    arith.constant(type_, 0.0 if isinstance(type_, ir.FloatType) else 0)
                )
