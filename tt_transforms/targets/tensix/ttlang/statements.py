"""A graph of blocks as one core's statements: what is read, stored and freed, in which loop and buffer."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from ..lowering.blocks import FUNCTIONS, Extent, Node, Unsupported
from ..lowering.coordinates import Loop
from ..options import MOST_BLOCKS, Options
from ..placement.addressing import Access
from ..placement.distribution import Cyclic, Distribution
from .registers import expression, scales


class Unit(Enum):
    """The part of the core that reads a buffer. The compiler refuses an f32 buffer that both read."""

    VECTOR = auto()
    MATRIX = auto()


@dataclass(eq=False)
class Buffer:
    """A circular buffer in L1, of `count` blocks."""

    shape: Extent
    count: int
    unit: Unit
    tensor: Access | None = None
    """What it streams from or to memory, if anything; of several tensors, the first."""
    data_format: str | None = None
    """By default the kernel's."""


@dataclass(eq=False)
class Held:
    """A block that the compute thread has waited for."""

    node: Node
    buffer: Buffer


@dataclass(frozen=True)
class Wait:
    """If the buffer streams a tensor, this is also where the reading thread fetches the block."""

    block: Held


@dataclass(eq=False)
class Store:
    """Push `node` into a buffer: one expression, fused in DST, over the blocks in `operands`."""

    buffer: Buffer
    node: Node
    operands: dict[tuple[Node, Unit | None], Held]
    until_last: tuple[Loop, ...] = ()
    """If there are any, the store is left out on the last trip of all these loops."""


@dataclass(frozen=True)
class Pop:
    block: Held


@dataclass(eq=False)
class Repeat:
    """The rounds of a cycle, or the loops of a fold."""

    over: Cyclic | tuple[Loop, ...]
    body: list["Statement"] = field(default_factory=list)

    @property
    def loops(self) -> tuple[Loop, ...]:
        return self.over.loops if isinstance(self.over, Cyclic) else self.over

    @property
    def trips(self) -> int:
        return self.over.rounds if isinstance(self.over, Cyclic) else Cyclic("", self.over, 1).blocks


Statement = Wait | Store | Pop | Repeat


def walk(body: list[Statement], trips: int = 1) -> Iterator[tuple[Statement, int]]:
    """Each statement, with the number of times that it runs."""
    for statement in body:
        yield statement, trips
        if isinstance(statement, Repeat):
            yield from walk(statement.body, trips * statement.trips)


def buffer_of(statement: Statement) -> Buffer | None:
    if isinstance(statement, Repeat):
        return None
    return statement.buffer if isinstance(statement, Store) else statement.block.buffer


def fetched(statement: Statement) -> Access | None:
    """The tensor of which a statement takes a block from DRAM."""
    if isinstance(statement, Wait) and statement.block.buffer.tensor:
        return statement.block.node.detail
    return None


def unit_of(node: Node, options: Options) -> Unit:
    """The unit that reads the node's arguments.

    The matrix unit can do `carry + a @ b` as one step, but would cut an f32 carry to 10 bits each time.
    """
    accumulates = node.kind == "add" and [arg.kind for arg in node.args] == ["carry", "matmul"]
    is_matrix = node.kind not in (*FUNCTIONS, "typecast") or (accumulates and options.data_format != "f32")
    return Unit.MATRIX if is_matrix else Unit.VECTOR


def statements(
    results: Mapping[Access, Node], distribution: Distribution, serial: Sequence[Loop], options: Options
) -> list[Statement]:
    writer = _Writer(results, options)
    writer.scopes += [Repeat(cycle) for cycle in distribution.cycles if cycle.rounds > 1]
    writer.scopes += [Repeat((loop,)) for loop in serial]
    # During a fold the next block grows in its accumulator, which leaves time to write the last one.
    count = options.buffers if len(writer.scopes) > 1 and all(n.kind != "fold" for n in writer.uses) else 1
    for access, node in results.items():
        writer.store(
            Buffer(access.block, count, Unit.VECTOR, access),
            node,
            writer.scopes[-1],
        )
    while len(writer.scopes) > 1:
        writer.close()
    body = writer.scopes[0].body
    _free(body)
    share_buffers(body, of_inputs=False)
    return body


class _Writer:
    def __init__(self, results: Mapping[Access, Node], options: Options) -> None:
        self.options = options
        self.scopes = [Repeat(())]
        self.held: dict[Node, dict[Unit, Held]] = defaultdict(dict)
        self.passes: dict[Buffer, tuple[Loop, ...]] = {}
        self.uses = Counter(results.values())
        self.readers: dict[Node, set[Unit]] = defaultdict(set)
        pending = list(self.uses)
        while pending:
            node = pending.pop()
            for arg in node.args:
                pending += [] if arg in self.uses else [arg]
                self.uses[arg] += 1
                self.readers[arg] |= set() if node.kind == "fold" else {unit_of(node, options)}

    def close(self) -> None:
        loop = self.scopes.pop()
        self.scopes[-1].body.append(loop)

    def store(self, buffer: Buffer, node: Node, scope: Repeat) -> None:
        statement = Store(buffer, node, {})
        if self._is_fused(node, scope):
            self._fuse(statement, scope)
        else:
            statement.operands[node, None] = self._hold(node, None)
        scope.body.append(statement)

    def _scope(self, node: Node) -> Repeat:
        """The innermost loop with which the node changes."""
        return next((s for s in reversed(self.scopes) if not node.loops.isdisjoint(s.loops)), self.scopes[0])

    def _is_fused(self, node: Node, scope: Repeat) -> bool:
        """Whether a node can be computed by its reader, with no buffer of its own."""
        if node.kind in ("constant", "broadcast") or (scales(node) and node.args[0].kind == "ones"):
            return True
        if node.kind in (
            "ones",
            "typecast",
        ):  # the compiler sets the unpacker for one format in an expression
            return False
        return (
            node.kind not in ("load", "fold", "carry") and self.uses[node] == 1 and self._scope(node) is scope
        )

    def _fuse(self, statement: Store, scope: Repeat) -> None:
        """Compute the statement's node, and have the blocks that it reads ready."""

        def can_join(node: Node) -> bool:
            return unit_of(node, self.options) is Unit.VECTOR and self._is_fused(node, scope)

        def read(node: Node) -> None:
            unit = unit_of(node, self.options)
            for arg in node.args:
                is_free = (
                    unit is Unit.VECTOR and node.kind != "typecast" and arg.kind in ("constant", "broadcast")
                )
                if arg in members or is_free:
                    read(arg)
                else:
                    statement.operands[arg, unit] = self._hold(arg, unit)

        root = statement.node
        if unit_of(root, self.options) is Unit.VECTOR:
            members = {root} if root.kind == "typecast" else expression(root, can_join, self.options.dst)
        else:
            members = {root.args[1]} if root.kind == "add" else set()
        read(root)

    def _hold(self, node: Node, unit: Unit | None) -> Held:
        """The node's block in a buffer that `unit` may read; with None, in any buffer."""
        copies = self.held[node]
        if not copies:
            first = self._compute(node)
            copies[first.buffer.unit] = first
        first = next(iter(copies.values()))
        if unit is None or self.options.data_format != "f32":
            return first
        if unit not in copies:
            copies[unit] = Held(node, Buffer(node.shape, 1, unit))
            copy = Store(copies[unit].buffer, node, {(node, None): first})
            self._scope(node).body += [copy, Wait(copies[unit])]
        return copies[unit]

    def _unit(self, node: Node) -> Unit:
        """The vector unit's buffer comes first, as the matrix unit's drops the low bits of f32."""
        split = self.options.data_format == "f32"
        return Unit.MATRIX if split and self.readers[node] == {Unit.MATRIX} else Unit.VECTOR

    def _compute(self, node: Node) -> Held:
        scope = self._scope(node)
        if node.kind == "load":
            buffer = self._stream(node, scope)
        elif node.kind == "fold":
            buffer = self._fold(node, scope)
        else:
            buffer = Buffer(node.shape, 1, self._unit(node))
            statement = Store(buffer, node, {})
            self._fuse(statement, scope)
            scope.body.append(statement)
        scope.body.append(Wait(block := Held(node, buffer)))
        if node.kind == "load" and not buffer.tensor:  # to the back of its ring, for the next pass
            scope.body.append(Store(buffer, node, {(node, None): block}, self.passes[buffer]))
        return block

    def _stream(self, node: Node, scope: Repeat) -> Buffer:
        """The buffer in which compute finds a load's blocks."""
        access, end = node.detail, self.scopes.index(scope) + 1
        count = 1 if end == 1 else self.options.buffers
        stream = Buffer(node.shape, count, self._unit(node), access, access.tensor.data_format)
        if access.kept is None:
            return stream

        def outermost(last: int, changes: bool) -> int:
            """The start of the run of loops inside the copy that all change the block, or all do not."""
            loops = self.scopes[last - 1].loops
            is_inside = last > 1 and access.kept.isdisjoint(loops)
            return (
                outermost(last - 1, changes)
                if is_inside and node.loops.isdisjoint(loops) != changes
                else last
            )

        steps = outermost(end, changes=True)
        passes = outermost(steps, changes=False)
        blocks = math.prod(each.trips for each in self.scopes[steps:end])
        if passes == steps:  # no block is used twice, so they are only read ahead
            stream.count = max(count, min(blocks, MOST_BLOCKS))
            return stream
        if blocks >= MOST_BLOCKS:
            raise Unsupported(
                f"`copy_to_local` would keep {blocks} blocks, and a buffer turns at most {MOST_BLOCKS - 1}",
                choices=["larger tiles inside that loop", "copy at an inner loop"],
            )
        # A block cannot be sliced, so the copy is a ring of blocks that turns once on each pass.
        ring, read = replace(stream, count=blocks + 1, tensor=None), Held(node, stream)
        loops = tuple(loop for each in self.scopes[steps:end] for loop in each.loops)
        self.scopes[passes - 1].body.append(
            Repeat(loops, [Wait(read), Store(ring, node, {(node, None): read})])
        )
        self.passes[ring] = tuple(loop for each in self.scopes[passes:steps] for loop in each.loops)
        return ring

    def _fold(self, node: Node, scope: Repeat) -> Buffer:
        first, carry, following = node.args
        buffer = Buffer(node.shape, 2, self._unit(carry))
        self.store(buffer, first, scope)
        # Loops inside `scope` stay open, and the fold goes before them.
        outer, nest = self.scopes, [Repeat((loop,)) for loop in node.detail]
        self.scopes = [*outer[: outer.index(scope) + 1], *nest]
        self.held[carry] = {buffer.unit: Held(carry, buffer)}
        self.scopes[-1].body.append(Wait(self.held[carry][buffer.unit]))
        self.store(buffer, following, self.scopes[-1])
        for _ in nest:
            self.close()
        self.scopes = outer
        for inner in [each for each in self.held if not each.loops.isdisjoint(node.detail)]:
            del self.held[inner]
        return buffer


def _free(body: list[Statement]) -> None:
    """Pop each block after its last use, in the loop that waited for it."""
    last: dict[Held, int] = {}
    for number, statement in enumerate(body):
        for inner, _ in walk([statement]):
            last |= dict.fromkeys(inner.operands.values() if isinstance(inner, Store) else (), number)
        if isinstance(statement, Repeat):
            _free(statement.body)
    waited = [statement.block for statement in body if isinstance(statement, Wait)]
    waited.sort(key=last.__getitem__)
    for block in reversed(waited):
        body.insert(last[block] + 1, Pop(block))


def share_buffers(body: list[Statement], *, of_inputs: bool, kept: Collection[Access] = ()) -> None:
    """Let each intermediate, or else each input, take over the buffer of one that is no longer needed.

    The inputs in `kept` pass theirs on to none.
    """
    flat = [statement for statement, _ in walk(body)]
    ends = {statement.block.buffer: statement for statement in flat if isinstance(statement, Pop)}
    spare: dict[tuple[Extent, int, Unit, str | None], list[Buffer]] = defaultdict(list)
    taken: dict[Buffer, Buffer] = {}
    for statement in flat:
        if own := buffer_of(statement):
            free = spare[own.shape, own.count, own.unit, own.data_format]
            if own in ends and own not in taken and bool(own.tensor) == of_inputs:
                taken[own] = free.pop() if free else own
            elif own in taken and ends[own] is statement and own.tensor not in kept:
                free.append(taken[own])
    for statement in flat:
        holder = statement.block if isinstance(statement, Wait) else statement
        if isinstance(holder, Held | Store):
            holder.buffer = taken.get(holder.buffer, holder.buffer)


def fused(store: Store, options: Options) -> Iterator[Node]:
    """The operations that a statement carries out."""
    pending: list[tuple[Node, Unit | None]] = [(store.node, None)]
    while pending:
        if (read := pending.pop()) not in store.operands:
            yield (node := read[0])
            pending += [(arg, unit_of(node, options)) for arg in node.args]
