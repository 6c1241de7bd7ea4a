"""Finding a payload's ops by position, with checks that make the script fail on any other payload.

The ops that steps rely on must have the same forms, and be wired to each other, to constants and to shared
values in the same way. Whatever else changes, the script computes the new program.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from iree.compiler import ir
from iree.compiler.dialects import transform

from ...frontends.building import dialect
from ...program import Op, Program, Value
from .forms import OTHER_PAYLOAD, Form, is_scalar_constant, literal

if TYPE_CHECKING:
    from .script import Script

_MOST_WIRING_CHECKS = 32
"""Beyond this many ops, one check and its message cover a run of them."""
_LONGEST_LITERAL = 60


class Guards:
    """Steps ask for handles as they go. `write` then puts the search and its checks ahead of them all."""

    def __init__(self, script: "Script", program: Program) -> None:
        self._script = script
        self._program = program
        self._start = transform.cast(dialect.op_type(), script.module).owner
        self._guarded: dict[Op, bool] = {}
        """For each op, whether a step replaces it, and so may have built code around its small constants."""
        self._handles: dict[Op, ir.Value] = {}

    def add(self, op: Op, *, replaced: bool) -> None:
        self._guarded[op] = replaced or self._guarded.get(op, False)

    def handle(self, op: Op, *, replaced: bool) -> ir.Value:
        self.add(op, replaced=replaced)
        if op not in self._handles:
            with ir.InsertionPoint(self._start):
                self._handles[op] = transform.cast(dialect.op_type(), self._start.operands[0])
        return self._handles[op]

    def write(self) -> dict[Op, ir.Value]:
        """The true handles, which take the place of those given out so far."""
        found = []
        if self._guarded:
            with ir.InsertionPoint(self._start):
                purpose = (
                    "Finds the ops by position, and fails on a payload that the steps were not made for."
                )
                found = self._script.aside("find_ops", purpose, self._find, self._start.operands[0])
        handles = dict(zip(sorted(self._handles, key=_position), found))
        for op, handle in handles.items():
            self._handles[op].replace_all_uses_with(handle)
            self._handles[op].owner.erase()
        self._start.erase()
        return handles

    def _find(self, module: ir.Value) -> list[ir.Value]:
        every = self._program.ops
        names = Counter(op.name for op in every)
        listed = ", ".join(f"{count} {name}" for name, count in sorted(names.items()))
        message = f"{OTHER_PAYLOAD}, which had {len(every)} ops: {listed}"
        handles = dict(zip(every, dialect.split(dialect.match(module, *sorted(names)), len(every), message)))
        ops = sorted(self._guarded, key=_position)
        forms = {op: Form(op) for op in ops}
        reads = self._require_forms(module, forms, handles)
        if any(form.captured for form in forms.values()):
            dialect.create("apply_dce", [module])  # the anchors and stand-ins
        values = self._require_wiring(reads, handles)
        self._require_constants(forms, values)
        self._require_no_other_users(forms, handles)
        return [handles[op] for op in ops if op in self._handles]

    def _require_forms(
        self, module: ir.Value, forms: dict[Op, Form], handles: dict[Op, ir.Value]
    ) -> dict[Op, list[tuple[Value, ir.Value]]]:
        """For each op, the values that it read, with handles of those that it reads now."""
        alike: dict[Hashable, list[Form]] = defaultdict(list)
        for form in forms.values():
            alike[form.key].append(form)
        reads: dict[Op, list[tuple[Value, ir.Value]]] = {op: [] for op in forms}
        for same in alike.values():
            ops = _joined([handles[form.op] for form in same])
            every = dialect.gather(ops, partial(same[0].require, self._script), dialect.value_type())
            found = iter(dialect.split(every, len(same) * len(same[0].reads)))
            reads.update({form.op: list(zip(form.reads, found)) for form in same})
            if any(value.producer in forms for form in same for value in form.captured):
                # Or else that producer would find these anchors beside its own.
                dialect.create("apply_dce", [module])
        return reads

    def _require_wiring(
        self, reads: dict[Op, list[tuple[Value, ir.Value]]], handles: dict[Op, ir.Value]
    ) -> dict[Value, ir.Value]:
        """What was one value is still one, and what were two tensors are still two. Gives their handles."""
        results = [result for op in reads for result in op.results]
        every = dialect.results(_joined([handles[op] for op in reads]))
        values = dict(zip(results, dialect.split(every, len(results))))
        ops, run = list(reads), -(-len(reads) // _MOST_WIRING_CHECKS)
        for some in (ops[start : start + run] for start in range(0, len(ops), run)):
            uses = chain.from_iterable(map(reads.__getitem__, some))
            pairs = [
                (now, first) for value, now in uses if (first := values.setdefault(value, now)) is not now
            ]
            if pairs:
                which = f"op #{some[0].position}"
                if len(some) > 1:
                    which = f"an op from #{some[0].position} to #{some[-1].position}"
                _require_same(
                    pairs, f"{OTHER_PAYLOAD}: {which} had other operands, or had them in another order"
                )
        tensors = [
            handle
            for value, handle in values.items()
            if value.type.is_tensor and not (value.producer and value.producer.name == "arith.constant")
        ]
        if tensors:
            message = f"{OTHER_PAYLOAD}: two operands that were different tensors are now the same one"
            dialect.require(dialect.count(dialect.merge(tensors)), len(tensors), message)
        return values

    def _require_constants(self, forms: dict[Op, Form], values: dict[Value, ir.Value]) -> None:
        readers = {
            value: op
            for op, form in reversed(forms.items())
            for value in form.reads
            if is_scalar_constant(value) or (self._guarded[op] and value.small_constant is not None)
        }
        for value, op in readers.items():
            text = str(literal(value)) if value.type.size <= _LONGEST_LITERAL else ""
            shown = text if 0 < len(text) <= _LONGEST_LITERAL else f"of type {value.type}"
            message = f"{OTHER_PAYLOAD}: op #{op.position} read another constant, {shown}"
            source = transform.get_defining_op(dialect.op_type(), values[value])
            dialect.explain(source.owner, message)
            dialect.split(
                dialect.match(source, "arith.constant", attributes={"value": literal(value)}), 1, message
            )

    def _require_no_other_users(self, forms: dict[Op, Form], handles: dict[Op, ir.Value]) -> None:
        """Fusion moves an op that only its group reads. If others do too, it is copied, whoever they are."""
        captured = {value for form in forms.values() for value in form.captured}
        own: dict[int, list[ir.Value]] = defaultdict(list)
        for op in (op for op in forms if not self._guarded[op]):
            for result in set(op.results) - captured:
                if all(user in forms or user.name == "tensor.dim" for user in result.users):
                    own[result.number].append(handles[op])
        for number, ops in sorted(own.items()):
            users = dialect.gather(_joined(ops), partial(dialect.consumers, result=number))
            known = dialect.merge([*map(handles.__getitem__, forms), dialect.select(users, "tensor.dim")])
            dialect.require(
                dialect.count(dialect.merge([known, users])),
                dialect.count(known),
                f"{OTHER_PAYLOAD}: a result that only scheduled ops read now has another user",
            )


def _require_same(pairs: Sequence[tuple[ir.Value, ir.Value]], message: str) -> None:
    every = transform.ForeachOp([], [_joined(side) for side in zip(*pairs)])
    with ir.InsertionPoint(every.body):
        dialect.split(dialect.merge(list(every.body.arguments)), 1, message)
        transform.YieldOp()


def _joined(handles: Sequence[ir.Value]) -> ir.Value:
    """One handle for them all, in order and with repeats."""
    return transform.merge_handles(list(handles)) if len(handles) > 1 else handles[0]


def _position(op: Op) -> int:
    assert op.position is not None
    return op.position
