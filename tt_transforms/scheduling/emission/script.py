"""The script that is being written, and the handles that steps reach the payload through."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager

from iree.compiler import ir
from iree.compiler.dialects import transform, util

from ...frontends.building import dialect
from ...program import Op, Program, Value
from ..model import Loop, Node, Stage
from .guards import Guards
from .listing import Listing, name_of

_MARK = "tt.op"
_RUN_PASS = "transform.apply_registered_pass"


class Script:
    """What a step's `emit` is given. The insertion point is in the main sequence."""

    def __init__(
        self,
        program: Program | None,
        module: ir.Value,
        symbols: ir.InsertionPoint,
        listing: Listing | None = None,
        *,
        upstream: bool = False,
    ) -> None:
        self.listing = listing or Listing()
        self.upstream = upstream
        """Whether it must do without the ops that IREE adds to MLIR."""
        self.module = module
        """The handle of the payload's module."""
        self.symbols = symbols
        """Where to define the functions and matchers that the script carries."""
        self.nested: dict[Stage | Loop, ir.Value] = {}
        """The handles of the loops built so far, and of the ops in them."""
        self.is_sealed = False
        """Whether the rest of the compiler takes the result, and not a reader."""
        self.passes: dict[Callable[[Script], ir.Value], None] = {}
        """Each runs once after all steps, consumes `module` and returns its new handle."""
        self.extents: dict[Loop, ir.Value] = {}
        """With no payload, the size of an axis as the script has measured it."""
        self.ended: set[ir.Value] = set()
        """The handles that included sequences have consumed."""
        self._guards = Guards(self, program) if program else None
        self._handles: dict[Node, ir.Value] = {}
        self._finders: dict[Node, Callable[[], ir.Value]] = {}
        self._reading: set[Op] = set()
        self._names: Counter[str] = Counter()
        self._sequences: dict[tuple[str, Hashable], transform.NamedSequenceOp] = {}

    def write_guards(self) -> dict[Op, ir.Value]:
        """Call this once no step needs another op. It gives the handles that they have asked for."""
        return self._guards.write() if self._guards else {}

    def aside(
        self,
        name: str,
        purpose: str,
        write: Callable[..., Sequence[ir.Value] | None],
        *handles: ir.Value,
        consumes: int = 0,
        variant: Hashable = None,
    ) -> list[ir.Value]:
        """Include a named sequence, whose body `write` makes from its handles and whose results it returns.

        It is written once for each `variant` of the name. It `consumes` that many of its handles, from the
        first. Running a pass on the first consumes it too.
        """
        if (name, variant) not in self._sequences:
            self._names[f"@{name}"] += 1
            symbol = name if (count := self._names[f"@{name}"]) == 1 else f"{name}.{count}"
            types = [handle.type for handle in handles]
            with self.symbols:
                op = transform.NamedSequenceOp(symbol, types, [])
            with ir.InsertionPoint(op.body):
                results = list(write(*op.body.arguments) or ())
                transform.YieldOp(results)
            consumes = consumes or any(use.owner.name == _RUN_PASS for use in op.body.arguments[0].uses)
            effects = ["consumed" if n < consumes else "readonly" for n in range(len(handles))]
            op.arg_attrs = dialect.attribute([{f"transform.{effect}": None} for effect in effects])
            op.function_type = ir.TypeAttr.get(ir.FunctionType.get(types, [each.type for each in results]))
            self._sequences[name, variant], self.listing.purposes[symbol] = op, purpose
        op = self._sequences[name, variant]
        if "transform.consumed" in op.arg_attrs[0]:
            self.ended.add(handles[0])
        returned = op.function_type.value.results
        return list(transform.IncludeOp(returned, op.sym_name.value, dialect.PROPAGATE, handles).results)

    def op(self, op: Op) -> ir.Value:
        """The handle of a payload op. The script fails unless it and its small constants are the same."""
        assert self._guards is not None
        return self._guards.handle(op, replaced=True)

    def claim(self, ops: Sequence[Op]) -> None:
        """Guard the ops that a rewrite replaces. They stay, dead, until all rewrites are done."""
        assert self._guards is not None
        self._reading = set(ops)
        for op in ops:
            self._guards.add(op, replaced=True)

    def value(self, value: Value) -> ir.Value:
        """The handle of what now stands for a value that the claimed ops read."""
        for user in value.users:
            if user in self._reading and value in user.operands:
                return dialect.operand(self.op(user), user.operands.index(value))
        if value.producer and value.producer.position is not None:
            return self.result(value)
        user = next(user for user in value.users if user.position is not None and value in user.operands)
        return dialect.operand(self.op(user), user.operands.index(value))

    def result(self, value: Value) -> ir.Value:
        """The handle of a payload op's result."""
        assert value.producer is not None
        return dialect.result(self.op(value.producer), value.number)

    def symbol_name(self, stem: str) -> str:
        """A name that no other symbol of the script has."""
        self._names[stem] += 1
        return f"{stem}_{self._names[stem]}"

    @contextmanager
    def function(
        self, name: str, arguments: Sequence[ir.Type], results: Sequence[ir.Type]
    ) -> Iterator[list[ir.Value]]:
        """Define a `util.func` for the script to carry. Build its body, and its return, inside the `with`."""
        with self.symbols:
            body = private_function(name, arguments, results)
        with ir.InsertionPoint(body):
            yield list(body.arguments)

    def call(
        self,
        name: str,
        inputs: Sequence[ir.Value],
        outputs: Sequence[ir.Value],
        *,
        before: ir.Value | None = None,
        after: ir.Value | None = None,
        inline: bool = True,
        cast: bool = False,
    ) -> None:
        """Replace the `outputs` with the results of a `util.func` that the script carries.

        With `cast`, a size may be static in the payload and dynamic in the function.
        """
        handle = [dialect.op_type()]
        if inline:
            symbol = ir.FlatSymbolRefAttr.get(name)
            function = dialect.create(
                "util.lookup_nearest_symbol_from_self", [], handle, symbol=symbol
            ).result
        else:
            function = dialect.import_symbol(self.module, name)
        self.listing.name(function, "function")
        groups = [[before or after], _as_one(inputs), _as_one(outputs), [function]]
        flags = [flag for flag, on in (("insert_after", after), ("inline_call", inline)) if on]
        call = dialect.create(
            "util.cast_and_call",
            [value for group in groups for value in group],
            [] if inline else handle,
            regions=1,
            operandSegmentSizes=ir.DenseI32ArrayAttr.get(list(map(len, groups))),
            **dict.fromkeys(flags),
        )
        if cast:
            with ir.InsertionPoint(call.regions[0].blocks.append()):
                dialect.create("type_conversion.tensor.cast_shape_dynamic_dims", ignore_dynamic_info=None)

    def handle(self, node: Node) -> ir.Value:
        """The handle of an op where it stands outside every loop."""
        if node not in self._handles:
            if node in self._finders:
                self.bind(node, self._finders[node]())
            else:
                assert self._guards is not None and node.original is not None
                self._handles[node] = self._guards.handle(node.original, replaced=False)
        return self._handles[node]

    def bind(self, node: Node, handle: ir.Value) -> None:
        self._handles[node] = self.listing.name(handle, name_of(node))

    def bind_later(self, node: Node, find: Callable[[], ir.Value]) -> None:
        """Say how to find an op, should a later step need it."""
        self._handles.pop(node, None)
        self._finders[node] = find

    def bind_carried(self, node: Node, carried: ir.Operation) -> None:
        """Bind an op that an inlined function brings into the payload."""

        def find() -> ir.Value:
            mark = self._new_mark()
            carried.attributes[_MARK] = dialect.attribute(mark)
            return dialect.match(self.module, attributes={_MARK: mark})

        self.bind_later(node, find)

    def lend(self, node: Node) -> ir.Value:
        """A handle for fusion to consume, of an op that stays where it is and may be needed again."""
        handle, mark = self.handle(node), self._new_mark()
        dialect.annotate(handle, _MARK, mark)
        # Its fused copies bear the mark too, but in its function they all come after it.
        function = dialect.function_of(handle)
        self.bind_later(node, lambda: dialect.nth(dialect.match(function, attributes={_MARK: mark}), 0))
        return handle

    def _new_mark(self) -> int:
        self._names[_MARK] += 1
        return self._names[_MARK]


def private_function(name: str, arguments: Sequence[ir.Type], results: Sequence[ir.Type]) -> ir.Block:
    """Define a `util.func` at the insertion point, and return its empty body."""
    signature = ir.TypeAttr.get(ir.FunctionType.get(list(arguments), list(results)))
    return util.FuncOp(name, signature, sym_visibility="private").regions[0].blocks.append(*arguments)


def _as_one(values: Sequence[ir.Value]) -> list[ir.Value]:
    """One handle for all the values, in order and with repeats; no handle if there are none."""
    if len(values) < 2:
        return list(values)
    return [dialect.create("merge_handles", values, [dialect.value_type()]).result]
