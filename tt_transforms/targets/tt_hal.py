"""The tt-iree plugin as a target. It matches a few whole ops, and has no CPU to leave the others to."""

from collections.abc import Sequence
from dataclasses import replace

from .. import toolchain
from ..errors import ScheduleError, ToolError
from ..program import Kind, Op, Program, Type
from ..program.names import RESHAPES
from ..program.work import flops
from ..scheduling import Target
from ..scheduling.model import Group
from .archive import Archive
from .cpu import build as cpu
from .cpu.flags import flag_value, for_this_machine
from .job import KEEP_SIGNATURES, Build, Job
from .tensix.accounting import describe_op
from .tensix.devices import DEVICES, TILE

PLUGIN_FLAGS = {"--iree-hal-target-backends": "tenstorrent", "--iree-tenstorrent-device-id": "p100a"}

_OTHER_TARGETS = f"--target {'|'.join(DEVICES)}, which generate Tensix kernels with no plugin"
_ADD = [("arith.addf", ["operand", "operand"])]
_PRODUCT = [[0, 2], [2, 1], [0, 1]]
_NO_PLUGIN = ("Unknown command line argument '--iree-tenstorrent-", "'tenstorrent' not registered")


class TtHalTarget(Target):
    name = kind = "tt-hal"

    def check_group(self, group: Group) -> None:
        raise ScheduleError(
            "the tt-iree plugin tiles whole ops itself, and cannot lower a schedule's loops",
            at=group.at,
            op=group.root.node,
            choices=["leave the op untiled, as auto does", _OTHER_TARGETS],
        )

    def check(self, scheduled: Program) -> None:
        """Refuse the first op that the plugin has no program for. One that computes comes before a copy."""
        for op in sorted(scheduled.ops, key=lambda op: not flops(op)):
            if reason := why_not_taken(op):
                raise ScheduleError(
                    f"the tt-iree plugin cannot take this op, and has no CPU fallback: {reason}",
                    at=op.location,
                    op=describe_op(op),
                    choices=[_OTHER_TARGETS],
                )


def why_not_taken(op: Op) -> str | None:
    """The plugin's rules, as of its commit fbfdb24."""
    types = [value.type for value in (*op.operands, *op.results) if value.type.is_tensor]
    if op.parent is not op.function:
        return "it is inside a loop or a branch"
    if not all(each.is_static for each in types):
        return "its sizes are not all known"
    if op.name in RESHAPES or (
        op.kind == Kind.FILL and all(user.name == "linalg.matmul" for user in op.consumers)
    ):
        return None
    if op.kind == Kind.CONTRACTION:
        return _why_no_matmul(op, types)
    if op.name in ("tensor.pad", "tensor.extract_slice", "tensor.insert_slice"):
        # IREE drops the dimensions of size 1 before the plugin sees a copy.
        is_taken = all(
            len(each.shape) == 3 and 1 not in each.shape and each.element in ("f32", "bf16") for each in types
        )
        return None if is_taken else "it copies only rank-3 tensors of f32 or bf16"
    facts = op.structured
    if (
        facts is None
        or facts.reductions
        or [(each.op, [arg.op for arg in each.args]) for each in facts.body] != _ADD
    ):
        return "it takes a bf16 matmul, a bf16 add and a rank-3 copy"
    is_plain = (
        len(facts.inputs) == 2 and len(set(facts.maps)) == len(set(types)) == 1 and types[0].element == "bf16"
    )
    if not is_plain or types[0].size % TILE**2:
        return f"it adds only two bf16 tensors of one shape, with a multiple of {TILE**2:,} elements"
    return None


def _why_no_matmul(op: Op, types: Sequence[Type]) -> str | None:
    assert op.structured
    if (
        op.name != "linalg.matmul"
        or [[index.dim for index in each] for each in op.structured.maps] != _PRODUCT
    ):
        return "its matmul is a rank-2 linalg.matmul with no operand transposed"
    if {each.element for each in types} != {"bf16"}:
        return "it has no plain f32 matmul: both operands and the result must be bf16"
    if any((size or 0) % TILE for each in types for size in each.shape):
        return (
            f"its matmul needs sizes that are multiples of {TILE}, and it has no rank-2 copy to pad them with"
        )
    if sum(other.name == op.name and other.function is op.function for other in op.program.ops) > 1:
        return "it takes one matmul in a function"
    start = op.structured.inits[0].producer
    if start is None or start.name != "linalg.fill" or start.operands[0].constant != 0:
        return "its matmul starts from zeros, and adds to nothing"
    if _is_computed_on(op):
        return (
            "IREE would put the op after this matmul into its dispatch, and the plugin runs only the matmul"
        )
    return None


def _is_computed_on(op: Op) -> bool:
    return any(user.structured or (user.name in RESHAPES and _is_computed_on(user)) for user in op.consumers)


def target(name: str, flags: Sequence[str] = ()) -> TtHalTarget:
    return TtHalTarget()


def build(job: Job) -> Build:
    scheduled = job.scheduled()
    job.target.check(scheduled)
    if job.to_run:
        flags = for_this_machine(job.flags)
        stand_in = cpu.build(replace(job, flags=flags, iree_compile=None))
        return replace(stand_in, runs_on="this CPU, standing in for the tt-iree plugin, which did not run")
    if job.iree_compile is None:
        raise _no_plugin("stock iree-compile")
    defaults = [f"{flag}={value}" for flag, value in PLUGIN_FLAGS.items() if not flag_value(job.flags, flag)]
    # The plugin is built on an older IREE, which may read neither our scripts nor our bytecode.
    text = scheduled.module.operation.get_asm(enable_debug_info=True).encode()
    try:
        binary = toolchain.iree_compile(
            text,
            [*KEEP_SIGNATURES, *defaults, *job.flags],
            name=job.program.name,
            limits=job.limits,
            executable=job.iree_compile,
        )
    except toolchain.ChildError as failure:
        if any(sign in failure.stderr for sign in _NO_PLUGIN):
            raise _no_plugin(str(job.iree_compile)) from None
        raise
    return Build(
        Archive(binary), 0, unrunnable="it needs the plugin's runtime: iree-run-module --device=tenstorrent"
    )


def _no_plugin(compiler: str) -> ToolError:
    return ToolError(
        f"--target tt-hal needs the tt-iree plugin (github.com/swote-git/tt-iree), and {compiler} lacks it",
        choices=["--iree-compile PATH, naming a build with the plugin", _OTHER_TARGETS, "--target cpu"],
    )
