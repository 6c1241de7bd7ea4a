"""The recipe that every group on a CPU goes through."""

import warnings
from collections.abc import Iterable, Mapping, Sequence

from ...errors import ScheduleError
from ...formula.definition import Definition
from ...formula.expr import Array
from ...formula.softmax import Weighting
from ...formula.winograd import Convolution
from ...program.axes import windows
from ...scheduling import Builder, OpHandle
from ...scheduling.substitution import payload_ops
from ...targets.cpu.defaults.inlining import choose_inlining, tallest_window
from ...targets.cpu.defaults.knobs import Knobs
from ...targets.cpu.defaults.sketch import Sketch
from ...targets.cpu.target import CpuTarget
from .attention import try_flash_attention
from .convolution import pack_depthwise_weights, try_winograd
from .layouts import choose_layout
from .planning import kernels_for
from .portable import take_stock_steps
from .tiling import Tiling


def generate(s: Builder, ops: Iterable[int | OpHandle], **knobs: int | None) -> None:
    """Take the steps that make fast kernels of `ops` (handles or positions). The last one is the result.

    The knobs are `rows`, `vectors`, `columns`, `unroll`, `inline_rows`, `tasks` and `winograd`. In a
    portable script, which carries no kernels, it takes plain tiles and fusions and has no use for them.
    """
    if not isinstance(s.target, CpuTarget):
        raise ScheduleError(f"generate writes CPU kernels, but the target is {s.target.name}")
    machine, chosen = s.target.machine, Knobs.checked(knobs)
    *earlier, last = map(s.op, payload_ops(s, ops))
    if not last.is_free:
        raise ScheduleError("`generate` takes only ops that no other step has scheduled", op=last.fact)
    if s.lowering.portable:
        return take_stock_steps(s, payload_ops(s, [*earlier, last]), machine)
    handles = [*(each for each in earlier if each.is_free), last]
    reason = next(filter(None, (s.lowering.fallbacks.get(each.position or 0) for each in handles)), None)
    if (
        reason and not knobs
    ):  # the kernel failed its check on an earlier run, and no choice of the user's did it
        return warnings.warn(f"the group of {last} is left to IREE, and may be slow: {reason}", stacklevel=2)
    s.use_kernels(handles)
    for handle in handles:
        pack_depthwise_weights(handle, machine)
    kept, shared = _inline(s, handles, chosen.inline_rows or tallest_window(machine))
    if try_flash_attention(kept, machine, chosen):
        kept = [each for each in kept if each.is_free]
        if not kept:
            return None
    kept = _divide_late(kept)
    shared |= {each for each in kept[:-1] if each.is_read_outside(kept)}
    for handle in kept:
        choose_layout(
            handle, kept, machine, is_private=handle is not last and not handle.is_read_outside(kept)
        )
    stages: list[OpHandle] = []
    for handle in kept:
        parts = try_winograd(handle, machine, chosen)
        shared |= {*parts, handle} if parts else set()
        stages += [*parts, handle]
    sketches = [Sketch.of(each.formula, is_shared=each in shared) for each in stages]
    tilings = kernels_for(sketches, machine, chosen)
    _warn_of_idle_knobs(knobs, handles, sketches, tilings)
    _take_steps(tilings, {sketch.name: each for sketch, each in zip(sketches, stages)})


def _inline(s: Builder, handles: Sequence[OpHandle], tallest: int) -> tuple[list[OpHandle], set[OpHandle]]:
    """The ops that keep an array, and those of them that need a kernel of their own."""
    formulas = [each.formula for each in handles]
    by_array = {formula.array: each for formula, each in zip(formulas, handles)}
    chosen = choose_inlining(formulas, tallest)
    for array in reversed(chosen.unrolled):
        by_array[array].unroll()
    for array, producers in chosen.kept.items():
        if producers:
            s.inline([by_array[each].position or 0 for each in producers], into=by_array[array])
    return [by_array[array] for array in chosen.kept if by_array[array].is_free], {
        by_array[a] for a in chosen.shared
    }


def _divide_late(kept: Sequence[OpHandle]) -> list[OpHandle]:
    formulas = {each.formula.array: each.formula for each in kept}

    def lookup(array: Array) -> Definition | None:
        return formulas.get(array)

    for handle in kept:
        if handle.is_free and (found := Weighting.of(handle.formula, lookup)) and found.is_softmax(lookup):
            handle.divide_late()
    return [each for each in kept if each.is_free]


def _take_steps(tilings: Sequence[Tiling], handles: dict[str, OpHandle]) -> None:
    """Each op's axes and copies, consumers first since they make the copies; then each kernel's loops."""
    for stage in (stage for tiling in reversed(tilings) for stage in (tiling.root, *reversed(tiling.locals))):
        for tried in stage.steps:
            made = getattr(handles[stage.name], tried.step)(tried.argument, **tried.keywords)
            if tried.makes:
                handles[tried.makes] = made
    for tiling in tilings:
        tiling.take_steps(handles)


def _warn_of_idle_knobs(
    knobs: Mapping[str, int | None],
    handles: Sequence[OpHandle],
    sketches: Sequence[Sketch],
    tilings: Sequence[Tiling],
) -> None:
    """A knob is idle if its group has nothing of the kind that it sets."""
    stages = [stage for tiling in tilings for stage in (*tiling.locals, tiling.root)]
    has_windows = any(
        each.fact and each.fact.structured and windows(each.fact.structured) for each in handles
    )
    subjects = {
        "winograd": ("3x3 convolution", any(stage.picked or Convolution.of(stage) for stage in sketches)),
        "inline_rows": ("window", has_windows or any(len(e.loads) > len(e.sources) for e in stages)),
        "unroll": ("reduction", any(stage.reductions for stage in stages)),
        "columns": ("buffers or panels", len(stages) > 1 or any(e.reductions or e.carries for e in stages)),
    }
    for name, (subject, is_there) in subjects.items():
        if knobs.get(name) is not None and not is_there:
            warnings.warn(f"{name}={knobs[name]} does nothing: the group has no {subject}", stacklevel=3)
