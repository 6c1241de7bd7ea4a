"""What a machine adds to the language: its sizes, its budgets, and how a fused group is finished."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from iree.compiler import ir

from ..errors import ScheduleError
from ..program import Op, Program, Type
from .emission import Script
from .generated import Generated
from .model import Block, Draft, Group, Node, Stage


class VectorShape(NamedTuple):
    sizes: dict[int, int]
    """The size of one step along each loop, where it is not 1."""
    unroll: int = 1
    """How many steps one trip of the innermost vector loop makes."""


class Target:
    """The defaults leave plain scheduled linalg: one top-level `scf.forall` for each group."""

    name = "linalg"
    kind = "linalg"
    """The family of machines, for recipes that differ by it: "cpu", "tensix" or "tt-hal"."""
    several_results = False
    """Whether a group may return a fused producer along with its root."""
    generates_kernels = False
    """Whether it can write a group as a kernel that the script carries, in place of stock ops."""
    outlines_groups = False
    """Whether `finish_group` moves a group out of its function."""
    skipped: ClassVar[Mapping[str, str]] = {}
    """The steps that mean nothing here, so that a schedule for another target still serves; and why."""
    patterns: tuple[str, ...] = ()
    """Rewrite patterns for the last clean-up of each group, besides canonicalization."""

    def mapping(self, dimension: int) -> ir.Attribute:
        """Marks one dimension of a group's loop, from the innermost. Unmarked, one trip folds away."""
        return ir.Attribute.parse(f"#iree_codegen.local_mapping<{dimension}>")

    def lanes(self, element: str) -> int:
        """How many elements one vector holds."""
        raise ScheduleError(f"the target {self.name} has no vectors to schedule")

    def vector_shape(self, stage: Stage) -> VectorShape:
        """What `vectorize()` does when it is given no sizes."""
        raise ScheduleError(f"the target {self.name} has no vectors to schedule")

    def default_block(self, draft: Draft, stage: Stage) -> Block:
        """What `vectorize()` does in a generated kernel when it is given no sizes."""
        raise NotImplementedError

    def write_kernels(self, draft: Draft) -> Sequence[Generated]:
        """Take the default steps for the groups that become kernels, and write each as one."""
        return ()

    def complete(self, draft: Draft, group: Group) -> None:
        """Take the steps that every group on this target needs, unless the schedule has taken them."""

    def can_hold(self, stage: Stage) -> bool:
        """Whether a stage's tiles are small enough to be fused without being asked for."""
        return False

    def check_group(self, group: Group) -> None:
        """Refuse a group that exceeds the machine's budgets."""

    def check_rewritten(self, node: Node) -> None:
        """Refuse an op that a step has changed, and that is in no group."""

    def leave(self, script: Script, node: Node) -> None:
        """Emit, after the rewrites, what the compiler needs for an op that is in no group."""

    def store_stage(
        self, script: Script, stage: Stage, op: ir.Value, inits: list[tuple[ir.Value, int]]
    ) -> None:
        """Emit what places a fused stage's tiles in memory. `inits` came along, each writing that operand."""

    def simplify_group(self, script: Script, group: Group, loop: ir.Value) -> None:
        """Emit what acts on a nest once it is whole, before its loops are peeled and unrolled."""

    def finish_group(self, script: Script, group: Group, loop: ir.Value, results: Sequence[Type]) -> None:
        """Emit what turns a group's loop, which has those results, into something that runs."""

    def admit(self, script: Script, program: Program | None) -> None:
        """Emit, before the steps, what refuses a payload that the compiler would still get wrong."""

    def take_over(self, script: Script, ops: Sequence[Op]) -> None:
        """Emit what replaces any of the ops that no step took, should the compiler compute it too roughly."""

    def correct(self, script: Script, program: Program | None) -> None:
        """Emit what replaces the ops that the compiler would get wrong, once no step needs to see them."""

    def protect(self, script: Script, program: Program | None) -> None:
        """Emit, last of all, what keeps the compiler's own passes from giving wrong values."""

    def finish(self, script: Script, *, seal: bool) -> None:
        """Emit what follows once every group is finished. It runs only if there is a group.

        `seal` asks that the compiler's later passes be kept out of the groups, at a cost in readability.
        """
