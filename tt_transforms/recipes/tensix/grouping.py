"""Which ops share a kernel: epilogues join their anchors, then groups merge while the cost model gains."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace

from ...errors import ScheduleError
from ...program import Kind, Op, Program
from ...program.names import RESHAPES
from ...program.work import flops
from ...scheduling import Builder, Target
from ...targets.tensix.devices import Device
from ...targets.tensix.lowering.tensors import is_uniform
from ...targets.tensix.options import Options
from ...targets.tensix.placement.addressing import Residents, Stored
from ...targets.tensix.ttlang.kernel import crosses, expense
from .kernels import device_of, fused_kernel
from .sizing import Sizing, size

MOST_OPS = 40
"""In one kernel."""

_MOST_RECOMPUTATION = 2.5
"""Of tile products, in one merge. Attention over long rows takes 2: it computes its scores three times."""

_WORTH_RESIZING = 1.05
"""How much slower a kernel may be for reading its tensors as they lie."""

_VIEWS = (*RESHAPES, "tensor.extract_slice", "tensor.pad")
_ROW_KINDS = (Kind.ELEMENTWISE, Kind.REDUCTION, Kind.FILL, Kind.OTHER)


class Grouping:
    def __init__(
        self, program: Program, target: Target, options: Options, taken: Collection[int] = ()
    ) -> None:
        self.program, self.target, self.options = program, target, options
        self.free = {op for op in program.ops if op.position not in taken}
        self.left: dict[Op, str] = {}
        """Why an op is in no kernel."""
        self._sized: dict[object, Sizing] = {}

    def kernels(self, *, fuse: bool = True) -> list[Sizing]:
        """In program order. Without `fuse`, each op that computes is a kernel of its own."""
        groups: dict[Op, Sizing] = {}
        placed: set[Op] = set()
        for root in reversed(self.program.ops):
            if root in self.free and root not in placed and _computes(root):
                group = (fuse and self.fit(self._with_anchor(root))) or self.fit({root})
                if group:
                    groups[root] = group
                    placed |= set(group.ops)
        for root in list(groups) if fuse else ():
            if root in groups:
                self._grow(root, groups)
        return self._leaving_room(self.settled(list(reversed(groups.values()))))

    def _leaving_room(self, groups: list[Sizing]) -> list[Sizing]:
        """Tensors get the L1 that the largest kernel leaves, so it may pay to hold every kernel to half."""
        device, kernels = device_of(self.target), [group.kernel for group in groups]
        results = ((kernel, each) for kernel in kernels for each in kernel.outputs)
        between = sum(
            k.size_of(each) for k, each in results if isinstance(each, Stored) and not crosses(each)
        )
        whole, largest = device.architecture.usable_l1_bytes, max((k.l1_bytes for k in kernels), default=0)
        if largest <= whole // 2 or between <= (whole - largest) * device.cores // 2:
            return groups
        halved = replace(device, architecture=replace(device.architecture, usable_l1_bytes=whole // 2))
        lean = self.settled(groups, halved)
        gained = (largest - max(group.kernel.l1_bytes for group in lean)) * device.cores
        saved_us = 2 * between / (device.dram_gb_per_s * 1e3) if gained > 0 else 0
        return lean if expense([group.kernel for group in lean]) < expense(kernels) + saved_us else groups

    def settled(self, groups: Sequence[Sizing], smaller: Device | None = None) -> list[Sizing]:
        """The groups, each sized again if the storages that earlier ones leave do not suit it.

        Also if it does not fit the L1 of a `smaller` device, and other sizes do.
        """
        here, settled = Residents(), []
        for group in groups:
            placed = group.among(here)
            if smaller and placed.kernel.l1_bytes > smaller.architecture.usable_l1_bytes:
                lean = self._size(group.ops, here, (placed.kernel.merit, "lean"), smaller)
                if not lean.kernel.overflow:
                    placed = replace(lean, kernel=replace(lean.kernel, device=group.kernel.device)).among(
                        here
                    )
            elif placed.kernel.merit > (0, _WORTH_RESIZING * group.kernel.merit[1]):
                resized = self._size(group.ops, here, placed.kernel.merit).among(here)
                placed = min(placed, resized, key=lambda each: each.kernel.merit)
            settled.append(replace(placed, stage=bool(placed.kernel.worth_staging(here.storages))))
            placed.kernel.leave(here)
        return settled

    def _grow(self, root: Op, groups: dict[Op, Sizing]) -> None:
        """Merge into one group those that feed only it."""

        def absorb(others: Sequence[Op]) -> None:
            if merged := self.merge([groups[other] for other in others], groups[root]):
                groups[root] = merged
                for other in others:
                    del groups[other]

        tried: set[Op] = set()
        while other := self._feeding(groups[root].ops, groups.keys() - tried):
            absorb([other])
            tried.add(other)
        # The stages of a softmax or a norm may pay only when they all come together.
        rows = {op for op, group in groups.items() if all(each.kind in _ROW_KINDS for each in group.ops)}
        stages, members = [], set(groups[root].ops)
        while other := self._feeding(members, rows):
            stages.append(other)
            members.update(groups[other].ops)
        if len(stages) > 1:
            absorb(stages)

    def fit(self, ops: Collection[Op]) -> Sizing | None:
        """The kernel for some ops and the views between them, if there is one."""
        root = max(ops, key=lambda op: op.position or 0)
        views = self._with_views(ops)
        # A kernel reads through the other views by itself.
        members = {op for op in views if op in ops or not _sources(op, views).isdisjoint(ops)}
        try:
            self._rehearse(members)
            sizing = self._size(members)
        except ScheduleError as refusal:
            self.left[root] = refusal.reason
            return None
        if not sizing.kernel.overflow:
            return sizing
        self.left[root] = "no blocking of it fits the chip's L1, circular buffers, room for code and DRAM"
        return None

    def _size(
        self,
        ops: Collection[Op],
        residents: Residents | None = None,
        situation: object = None,
        device: Device | None = None,
    ) -> Sizing:
        """A model repeats its layers, so the sizes found for one are the first to try for the next."""
        ordered = sorted(ops, key=lambda op: op.position or 0)
        types = [(op.name, flops(op), *(each.type for each in (*op.operands, *op.results))) for op in ordered]
        key = situation, *types, *(op.structured.maps for op in ordered if op.structured)
        if (known := self._sized.get(key)) is not None:
            again = replace(known, ops=tuple(ordered)).among(residents or Residents())
            if again.kernel.merit <= known.kernel.merit:
                return again
        self._sized[key] = size(ordered, device or device_of(self.target), self.options, residents)
        return self._sized[key]

    def merge(self, producers: Sequence[Sizing], consumer: Sizing) -> Sizing | None:
        """One kernel for all, if that is better than one for each."""
        parts = [*producers, consumer]
        ops = {op for part in parts for op in part.ops if _computes(op)}
        if len(ops) > MOST_OPS or any(_repeats(producer, consumer) for producer in producers):
            return None
        merged = self.fit(ops)
        if merged is None or _products(merged) > _MOST_RECOMPUTATION * sum(map(_products, parts)):
            return None
        return merged if expense([merged.kernel]) < expense([part.kernel for part in parts]) else None

    def feeds_only(self, op: Op, group: Collection[Op]) -> bool:
        """Whether the group is all that reads the op, directly or through views."""
        return bool(op.consumers) and all(
            self.feeds_only(user, group) if self._is_view(user) else user in group for user in op.consumers
        )

    def _feeding(self, ops: Collection[Op], roots: Collection[Op]) -> Op | None:
        """The last of `roots` that feeds these ops and no others."""
        members = set(ops)
        views, parent = self._with_views(members), next(iter(ops)).parent
        sources = {source for op in members for source in _sources(op, views)} - members
        found = [op for op in sources if op in roots and op.parent is parent and self.feeds_only(op, members)]
        return max(found, key=lambda op: op.position or 0, default=None)

    def _with_anchor(self, root: Op) -> set[Op]:
        """An elementwise op, those of its size that feed only it, and one op with a reduction before them."""
        group, elementwise = {root}, {root} if root.kind == Kind.ELEMENTWISE else set()
        for op in reversed(self.program.ops[: root.position] if elementwise else []):
            is_alike = (
                op in self.free
                and op.parent is root.parent
                and op.results[0].type.size == root.results[0].type.size
            )
            if is_alike and _computes(op) and len(group) < MOST_OPS and self.feeds_only(op, elementwise):
                if op.kind == Kind.ELEMENTWISE:
                    elementwise.add(op)
                elif group != elementwise:
                    continue
                group.add(op)
        return group

    def _is_view(self, op: Op) -> bool:
        """Whether an op only moves data, so that each kernel that reads it may have a copy."""
        is_copy = op.kind in (Kind.ELEMENTWISE, Kind.FILL) and not flops(op)
        return op in self.free and (is_copy or op.name in _VIEWS)

    def _with_views(self, ops: Collection[Op]) -> set[Op]:
        members, pending = set(ops), list(ops)
        while pending:
            user = pending.pop()
            # Fusing a reshape or a slice rewrites its user, which other kernels must then not share.
            is_own = user in ops or self.feeds_only(user, ops)
            for op in user.producers:
                is_free = op.parent is user.parent and self._is_view(op) and not is_uniform(op)
                if is_free and op not in members and (is_own or op.structured):
                    members.add(op)
                    pending.append(op)
        return members

    def _rehearse(self, ops: Collection[Op]) -> None:
        """Let the builder refuse now what it would refuse later."""
        root = max(ops, key=lambda op: op.position or 0)
        if not all(value.type.is_static for op in ops for value in (*op.operands, *op.results)):
            raise ScheduleError("Tensix kernels need static shapes")
        if root.structured is None:
            raise ScheduleError(f"{root.name} is not a linalg loop nest")
        if len(set(root.structured.maps[len(root.structured.inputs) :])) > 1:
            raise ScheduleError("its results are indexed in different ways")
        if not root.structured.iterators:
            raise ScheduleError("it computes a single number")
        block = [1] * len(root.results[0].type.shape)
        fused_kernel(Builder(self.program, self.target), ops, block, **asdict(self.options))


def _computes(op: Op) -> bool:
    return flops(op) > 0 and not is_uniform(op)


def _products(group: Sizing) -> float:
    return group.kernel.work.tile_products * group.kernel.distribution.cores


def _sources(op: Op, views: Collection[Op]) -> set[Op]:
    """The ops that compute what an op reads, through those `views` that compute nothing."""
    found = set()
    for producer in op.producers:
        found |= _sources(producer, views) if producer in views and not flops(producer) else {producer}
    return found


def _repeats(producer: Sizing, consumer: Sizing) -> bool:
    """Whether merging would surely lose: a window that is not a band computes its input once for each tap."""
    is_banded = any(layout.role == "band" for layout in consumer.kernel.inputs)
    members = set(consumer.ops)
    return not is_banded and any(
        op.kind in (Kind.CONVOLUTION, Kind.POOLING)
        and producer.ops[-1] in _sources(op, members)
        and _taps(op) > 1
        for op in members
    )


def _taps(op: Op) -> int:
    extents = op.structured.extents if op.structured else ()
    return max((size or 1 for axis, size in zip(op.axes, extents) if axis in ("kx", "ky", "kz")), default=1)
