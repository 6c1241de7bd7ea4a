"""Replacing a group of ops with a function that the script carries."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from iree.compiler import ir
from iree.compiler.dialects import arith, util

from ..errors import ScheduleError
from ..frontends.walking import children
from ..program import Op, Value
from .emission import Script, dialect

if TYPE_CHECKING:
    from .builder import Builder, OpLike


class Replacement(Protocol):
    """Another way to compute one value of the program from some of the values before it."""

    @property
    def inputs(self) -> Sequence[Value]: ...

    @property
    def output(self) -> Value: ...

    @property
    def has_constant_work(self) -> bool:
        """Whether some dispatches read only constants, and so can run once, when the module is loaded."""

    def symbols(self) -> Mapping[str, Callable[[], None]]:
        """What the body refers to: each name, and how to write it at the insertion point.

        Equal names must mean equal symbols, since each is written only once.
        """

    def write_body(self, arguments: Sequence[ir.Value]) -> ir.Value:
        """Write, at the insertion point, the ops that compute the output from the inputs."""


@dataclass(frozen=True)
class Substitution:
    ops: tuple[Op, ...]
    kernel: Replacement

    def emit(self, script: Script) -> None:
        script.claim(self.ops)
        inputs = [self._handle(script, value) for value in self.kernel.inputs]
        for symbol, write in self.kernel.symbols().items():
            if script.symbol_name(symbol) == f"{symbol}_1":
                with script.symbols:
                    write()
                dialect.import_symbol(script.module, symbol)
        name, types = script.symbol_name("group"), [value.ir.type for value in self.kernel.inputs]
        with script.function(name, types, [self.kernel.output.ir.type]) as arguments:
            util.ReturnOp([self.kernel.write_body(arguments)])
        if self.kernel.has_constant_work:
            script.passes[_run_constant_work_at_load] = None
        script.call(name, inputs, [script.result(self.kernel.output)], before=script.op(self.ops[-1]))

    def _handle(self, script: Script, value: Value) -> ir.Value:
        """A value that the ops take as an operand, as the size of an empty operand, or inside a body."""
        if any(value in op.operands for op in self.ops):
            return script.value(value)
        for op in self.ops:
            for number, operand in enumerate(op.operands):
                if (
                    operand.producer
                    and operand.producer.position is None
                    and value in operand.producer.operands
                ):
                    return dialect.operand(
                        dialect.producer(script.op(op), number), operand.producer.operands.index(value)
                    )
        op = next(op for op in self.ops if op in value.users)
        body = children(op.ir)
        user = next(each for each in body if value.ir in list(each.operands))
        alike = [each for each in body if each.name == user.name]
        found = dialect.create(
            "split_handle", [dialect.match(script.op(op), user.name)], [dialect.op_type()] * len(alike)
        )
        return dialect.operand(found.results[alike.index(user)], list(user.operands).index(value.ir))

    def __str__(self) -> str:
        return f"substitute {', '.join(f'#{op.position}' for op in self.ops)}"


def _run_constant_work_at_load(script: Script) -> ir.Value:
    """Hoist it into initializers, whatever its size.

    A barrier in each keeps IREE from running it during the compile, which would build every kernel twice
    and hold the weights in memory several times over.
    """
    name = script.symbol_name("barrier")
    with script.function(name, [], []):
        util.OptimizationBarrierOp([ir.IndexType.get()], [arith.constant(ir.IndexType.get(), 0)])
        util.ReturnOp([])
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
