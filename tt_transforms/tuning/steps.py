"""A schedule's own steps as a space to search: their sizes, and which of them are taken."""

import inspect
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any

from ..errors import UsageError
from ..program import Kind, Program
from ..scheduling import Builder, LoopHandle, Lowering, OpHandle, Schedule, Target, schedule
from ..scheduling.printing import Printer, handles_in, handles_used, schedule_source
from ..scheduling.recorder import Call
from .space import Knob, KnobSpace, Setting, Space, inferred

_SIZED = {"tile": "sizes", "split": "size", "vectorize": "sizes", "unroll": "factor"}
_OPTIONAL = ("tile", "split", "vectorize", "unroll", "copy_to_local", "prefetch", "reorder", "hoist")
_STRIP_STEPS = 16


class StepSpace(Space):
    """Its knobs are named for their step: `2.tile[x]`, `2.tile.taken`, `2.tile.packs` and `2.tile.slides`.

    Given the schedule's own `knobs`, those set the sizes, and only the structure is added to them.
    """

    def __init__(self, base: Schedule, program: Program, target: Target, knobs: KnobSpace | None) -> None:
        self._base, self._program, self._target, self._own = base, program, target, knobs
        self._calls = self._calls_of(base)
        found = [knob for number in range(len(self._calls)) for knob in self._knobs(number)]
        super().__init__(
            [*knobs.knobs.values(), *(each for each in found if each.is_structure)] if knobs else found
        )

    def schedule(self, setting: Setting) -> Schedule:
        own, changes = self._split(setting)
        base = self._own.schedule(own) if self._own else self._base
        return self.replayed(self._calls_of(base) if self._own else self._calls, changes) if changes else base

    def python(self, setting: Setting) -> str:
        own, changes = self._split(setting)
        if self._own and not changes:
            return self._own.python(own)
        name = self._own.result_name if self._own else "tuned"
        return schedule_source(name, Printer().lines(self._calls_of(self.schedule(setting))))

    def replayed(self, calls: Sequence[Call] = (), changes: Mapping[str, Any] = {}) -> Schedule:
        """By default, the starting schedule's steps as they are."""
        return replace(schedule(lambda s: _Replay(s, changes).take(calls or self._calls)), name="tuned")

    def _split(self, setting: Setting) -> tuple[Setting, dict[str, Any]]:
        """The setting of the schedule's own knobs, and the changes to its steps."""
        own = {name: setting[name] for name in (self._own.knobs if self._own else ())}
        return own, {name: value for name, value in self.changes(setting).items() if name not in own}

    def _calls_of(self, each: Schedule) -> Sequence[Call]:
        builders: list[Builder] = []

        def recorded(s: Builder) -> None:
            builders.append(s)
            each(s)

        with redirect_stdout(sys.stderr):
            schedule(recorded).trace(self._program, self._target, Lowering(kernels=True))
        return builders[-1].calls

    def _knobs(self, number: int) -> Iterator[Knob]:
        call, later = self._calls[number], self._calls[number + 1 :]
        label, given = _label(number, call), _arguments(call)
        sizes = given.get(_SIZED.get(call.name, ""))
        for key, size in sizes.items() if isinstance(sizes, Mapping) else [(None, sizes)]:
            yield from inferred(label if key is None else f"{label}[{key}]", size)
        users = [
            each for each in later if call.result is not call.subject and call.result in handles_used(each)
        ]
        if call.name in _OPTIONAL and not users and not given.get("parallel"):
            yield _structure(f"{label}.taken", True, [False])
        if call.name not in ("tile", "split") or not isinstance(call.subject, OpHandle):
            return
        copied = [_arguments(each).get("operand") for each in self._calls if each.subject is call.subject]
        if call.subject.fact and call.subject.fact.kind == Kind.CONTRACTION:
            yield _structure(f"{label}.packs", False, [True] * (1 not in copied))
        elif any(each.name == "compute_at" and "store_at" not in each.keywords for each in users):
            yield _structure(f"{label}.slides", False, [True])


class _Replay:
    """Takes recorded steps again on a new builder, with some changes."""

    def __init__(self, builder: Builder, changes: Mapping[str, Any]) -> None:
        self._builder, self._changes = builder, changes
        self._handles: dict[int, Any] = {}
        self._innermost: dict[int, LoopHandle] = {}
        """For each op, the last loops that it was given."""
        self._strips: dict[int, LoopHandle] = {}
        """For each loop in which producers slide, the loop around it."""

    def take(self, calls: Sequence[Call]) -> None:
        for number, call in enumerate(calls):
            label = _label(number, call)
            subject: Any = self._builder if isinstance(call.subject, Builder) else self._renewed(call.subject)
            if self._changes.get(f"{label}.taken", True):
                self._take(label, subject, call)
            if self._changes.get(f"{label}.packs"):
                subject.copy_to_local(1, at=self._innermost.get(id(subject)))

    def _take(self, label: str, subject: Any, call: Call) -> None:
        method = getattr(subject, call.name)
        bound = inspect.signature(method).bind(*self._renewed(call.arguments), **self._renewed(call.keywords))
        given = bound.arguments
        if (name := _SIZED.get(call.name)) and name in given:
            given[name] = self._resized(label, given[name])
        if call.name == "compute_at" and (strips := self._strips.get(id(given["loop"]))):
            given["store_at"] = strips
        if self._changes.get(f"{label}.slides"):
            # The tiles become steps of whole rows, down a strip in which their producers' rows are kept.
            assert isinstance(call.result, LoopHandle)
            sizes, axis = given[_SIZED[call.name]], call.result.axes[0]
            rows = next(filter(None, sizes.values() if isinstance(sizes, Mapping) else _listed(sizes)))
            strips = subject.split(axis, _STRIP_STEPS * rows, parallel=given.get("parallel", False))
            result = subject.split(axis, rows)
            self._strips[id(result)] = strips
        else:
            result = method(*bound.args, **bound.kwargs)
        self._handles.update(zip(map(id, handles_in([call.result])), handles_in([result])))
        if isinstance(result, LoopHandle):
            self._innermost[id(subject)] = result

    def _resized(self, label: str, sizes: Any) -> Any:
        if isinstance(sizes, Mapping):
            return {key: self._changes.get(f"{label}[{key}]", size) for key, size in sizes.items()}
        if isinstance(sizes, tuple | list):
            return tuple(self._changes.get(f"{label}[{n}]", size) for n, size in enumerate(sizes))
        return self._changes.get(label, sizes)

    def _renewed(self, value: Any) -> Any:
        if isinstance(value, LoopHandle) and value.part_of:
            whole, key = value.part_of
            return self._renewed(whole)[key]
        if isinstance(value, OpHandle) and id(value) not in self._handles and value.position is not None:
            self._handles[id(value)] = self._builder.op(value.position)
        if isinstance(value, OpHandle | LoopHandle):
            if id(value) not in self._handles:
                raise UsageError("a step is taken on something that no earlier step returned")
            return self._handles[id(value)]
        if isinstance(value, Mapping):
            return {key: self._renewed(each) for key, each in value.items()}
        return type(value)(map(self._renewed, value)) if type(value) in (list, tuple) else value


def _structure(name: str, start: Any, others: Sequence[Any]) -> Knob:
    return replace(Knob.of(name, start, others), is_structure=True)


def _listed(sizes: Any) -> Sequence[int]:
    return sizes if isinstance(sizes, tuple | list) else [sizes]


def _label(number: int, call: Call) -> str:
    return f"{number + 1}.{call.name}"


def _arguments(call: Call) -> dict[str, Any]:
    return (
        inspect.signature(getattr(call.subject, call.name)).bind(*call.arguments, **call.keywords).arguments
    )
