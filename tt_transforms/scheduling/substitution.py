"""Replacing a group of ops with a function that the script carries."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from iree.compiler import ir
from iree.compiler.dialects import arith, transform, util

from ..errors import ScheduleError
from ..frontends.walking import children
from ..program import Op, Value
from .emission import Script, dialect

if TYPE_CHECKING:
    from .builder import Builder, OpLike


class Carried(Protocol):
    """Code that the script carries."""

    @property
    def has_constant_work(self) -> bool:
        """Whether some dispatches read only constants, and so can run once, when the module is loaded."""

    def symbols(self) -> Mapping[str, Callable[[], None]]:
        """What the body refers to: each name, and how to write it at the insertion point.

        Equal names must mean equal symbols, since each is written only once.
        """


class Replacement(Carried, Protocol):
    """Another way to compute one value of the program from some of the values before it."""

    @property
    def inputs(self) -> Sequence[Value]: ...

    @property
    def output(self) -> Value: ...

    def write_body(self, arguments: Sequence[ir.Value]) -> ir.Value:
        """Write, at the insertion point, the ops that compute the output from the inputs."""


@dataclass(frozen=True)
class Substitution:
    ops: tuple[Op, ...]
    kernel: Replacement

    def emit(self, script: Script) -> None:
        script.claim(self.ops)
        kernel = self.kernel
        inputs = [value_handle(script, value, self.ops) for value in kernel.inputs]
        name = carry(script, kernel, kernel.inputs, [kernel.output], lambda given: [kernel.write_body(given)])
        script.call(name, inputs, [script.result(kernel.output)], before=script.op(self.ops[-1]))

    def __str__(self) -> str:
        return f"substitute {', '.join(f'#{op.position}' for op in self.ops)}"


def carry(
    script: Script,
    kernel: Carried,
    inputs: Sequence[Value],
    outputs: Sequence[Value],
    write_body: Callable[[Sequence[ir.Value]], list[ir.Value]],
) -> str:
    """Put a function and the symbols that it refers to in the script, and return its name."""
    for symbol, write in kernel.symbols().items():
        if script.symbol_name(symbol) == f"{symbol}_1":
            with script.symbols:
                write()
            dialect.import_symbol(script.module, symbol)
    name = script.symbol_name("group")
    with script.function(
        name, *([value.ir.type for value in each] for each in (inputs, outputs))
    ) as arguments:
        util.ReturnOp(write_body(arguments))
    if kernel.has_constant_work:
        script.passes[_run_constant_work_at_load] = None
    return name


def value_handle(script: Script, value: Value, ops: Sequence[Op]) -> ir.Value:
    """The handle of any value that leads to a linalg or tensor op; by way of one of `ops` if it can be."""
    if any(value in op.operands for op in ops):
        return script.value(value)
    paths: list[tuple[Value, ...]] = [(value,)]
    for path in paths:
        for user in sorted(path[-1].users, key=lambda user: user not in ops):
            if user.position is not None:
                handle = _use(script, user, path[-1])
                for source, made in zip(reversed(path[:-1]), reversed(path)):
                    assert made.producer is not None
                    producer = transform.get_defining_op(dialect.op_type(), handle)
                    handle = dialect.operand(producer, made.producer.operands.index(source))
                return handle
            if path[-1] in user.operands:
                paths += [
                    (*path, each) for each in user.results if all(each is not seen[-1] for seen in paths)
                ]
    raise ScheduleError(f"no op of the payload leads back to {value}")


def _use(script: Script, op: Op, value: Value) -> ir.Value:
    """A value that an op takes as an operand, or inside its body."""
    if value in op.operands:
        return dialect.operand(script.op(op), op.operands.index(value))
    body = children(op.ir)
    user = next(each for each in body if value.ir in list(each.operands))
    alike = [each for each in body if each.name == user.name]
    found = dialect.create(
        "split_handle", [dialect.match(script.op(op), user.name)], [dialect.op_type()] * len(alike)
    )
    return dialect.operand(found.results[alike.index(user)], list(user.operands).index(value.ir))


def _run_constant_work_at_load(script: Script) -> ir.Value:
    """Hoist it into initializers, whatever its size.

    A barrier in each keeps IREE from running it during the compile, which would build every kernel twice
    and hold the weights in memory several times over.
    """
    name = script.symbol_name("barrier")
    with script.function(name, [], []):
        util.OptimizationBarrierOp([ir.IndexType.get()], [arith.constant(ir.IndexType.get(), 0)])
        util.ReturnOp([])
    # IREE's passes never settle on an initializer that has a loop and such barriers, so loops stay behind.
    with dialect.each(dialect.match(script.module, "scf.yield")) as end, dialect.attempt(end):
        dialect.split(dialect.select(dialect.parent(dialect.parent(end)), "util.func"), 1)
        script.call(name, [], [], before=end)
    module = dialect.run_pass(
        script.module, "iree-util-hoist-into-globals", {"max-size-increase-threshold": 1 << 40}
    )
    with (
        dialect.each(dialect.match(module, "util.initializer")) as initializer,
        dialect.each(dialect.match(initializer, "flow.dispatch")) as dispatch,
    ):
        script.call(name, [], [], before=dispatch)
    # Two initializers may hold equal ops. IREE merges those too late, once each is written over in place.
    return dialect.run_pass(dialect.run_pass(module, "iree-util-combine-initializers"), "cse")


def payload_ops(s: "Builder", group: Iterable["OpLike"]) -> list[Op]:
    """The facts about some ops, in program order."""
    facts = {s.op(each).fact for each in group}
    ops = sorted((op for op in facts if op), key=lambda op: op.position or 0)
    if not ops or None in facts:
        raise ScheduleError("a group needs at least one op, and only ops of a payload that no step has made")
    return ops


def substitute(s: "Builder", group: Iterable["OpLike"], kernel: Replacement) -> None:
    """Compute the last op's result with `kernel`. The other ops stay only if something else needs them."""
    ops = payload_ops(s, group)
    if kernel.output not in ops[-1].results:
        raise ScheduleError("a replacement must compute a result of the last op that it replaces")
    dead = [ops[-1]]
    for op in reversed(ops[:-1]):
        if all(user in dead or user.name == "tensor.dim" for user in op.consumers):
            dead.append(op)
    s.record(Substitution(tuple(ops), kernel), takes=dead[::-1], name="substitute")
