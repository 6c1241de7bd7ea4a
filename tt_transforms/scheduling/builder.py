"""The `s` that a schedule is given."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ..program import Op, Program
from .emission import dialect
from .kernel_steps import checks as kernel_checks
from .kernel_steps import inlining
from .loop_handle import LoopHandle, ids_of
from .matchers import Matcher, where
from .model import Lowering, OpRef
from .op_handle import OpHandle
from .primitives import extensions, matching
from .primitives.checks import needs_payload
from .recorder import Call, Recorder, step
from .selection import Selection
from .target import Target
from .trace import Match, Step, Trace

OpLike = OpHandle | Op | int


class Builder:
    def __init__(self, program: Program | None, target: Target, lowering: Lowering | None = None) -> None:
        self.program = program
        """The facts about the payload; None when the script must serve any payload."""
        self.target = target
        self.matches: list[Match] = []
        self._recorder = Recorder(program, target, lowering or Lowering(), Builder.run.__code__)
        self._taken: tuple[int, frozenset[int]] | None = None

    def run(self, schedule: Callable[["Builder"], object]) -> None:
        schedule(self)

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(self._recorder.steps)

    @property
    def calls(self) -> tuple[Call, ...]:
        """The steps so far, as they were written."""
        return tuple(self._recorder.calls)

    @property
    def lowering(self) -> Lowering:
        return self._recorder.draft.lowering

    def trace(self) -> Trace:
        """End the schedule."""
        draft = self._recorder.draft
        return Trace(self.steps, self.program, self.target, tuple(self.matches), draft.lowering, draft)

    @property
    def taken(self) -> frozenset[int]:
        """The positions of the ops that are scheduled already. An op whose original must stay is not."""
        if self._taken is None or self._taken[0] != len(self._recorder.steps):
            self._taken = len(self._recorder.steps), self._recorder.draft.taken()
        return self._taken[1]

    def match(
        self,
        *matchers: Matcher | str,
        attr: str | Mapping[str, Any] | None = None,
        name: str | Sequence[str] | None = None,
        element: str | None = None,
        shape: Sequence[int | None] | None = None,
        function: str | None = None,
        nth: int | None = None,
        optional: bool = False,
        axes: str | Sequence[str] = (),
    ) -> Selection:
        """The ops that pass every test, as `where` describes them. None is an error unless `optional`.

        With no payload, `axes` names the loops of the ops to expect, such as "b y x k"; it may list several
        layouts. The default is those of a matmul for a contraction, and of a convolution for anything else.
        """
        recorder = self._recorder
        matcher = recorder.ask(
            lambda _: where(*matchers, attr=attr, name=name, element=element, shape=shape, function=function)
        )
        if self.program:
            refs = recorder.ask(matching.search, matcher, nth, optional)
            self.matches.append(Match(str(matcher), recorder.line(), tuple(ref.node for ref in refs)))
        elif nth is not None:
            raise recorder.error(needs_payload("picking a match").reason)
        else:
            layouts = (axes,) if isinstance(axes, str) else tuple(axes)
            refs = recorder.take("match", str(matcher), matching.query, matcher, layouts, optional)
        return Selection(recorder, [OpHandle(recorder, ref) for ref in refs])

    def op(self, which: OpLike) -> OpHandle:
        """The handle of a payload op, given as a fact or as its position in `program.ops`."""
        if isinstance(which, OpHandle):
            if which._recorder is not self._recorder:
                raise self._recorder.error(f"the handle of {which} belongs to another run of a schedule")
            return which
        if self.program is None:
            raise self._recorder.error(needs_payload("naming an op by its position").reason)
        position = which.position if isinstance(which, Op) else which
        if position not in range(len(self.program.ops)):
            raise self._recorder.error(
                f"the payload has {len(self.program.ops)} ops, and none at position {position!r}"
            )
        return OpHandle(self._recorder, OpRef(int(position or 0)))

    @step
    def inline(self, ops: Iterable[OpLike], *, into: OpLike) -> None:
        """Compute several ops inside the formula of one that reads them, directly or through each other.

        Their other users still read them as before. Unlike `op.inline()`, it needs a generated kernel.

        Refused where `op.inline()` is, and if `into` does not read the ops.

        Example, as a kernel on `dense`:
            s.inline([mm, scale], into=relu)
            relu.vectorize({"y": 6, "x": 16})

        Loops:
            #3 (reduce k=64, y=6 x=16 in registers, 8 lanes along x)
        """
        handles, consumer = list(map(self.op, ops)), self.op(into)
        summary = f"{', '.join(f'#{each.position}' for each in handles)} into {consumer}"
        self._recorder.take(
            "inline", summary, inlining.inline_into, consumer.ref, tuple(h.ref for h in handles)
        )

    def use_kernels(self, ops: Iterable[OpLike]) -> None:
        """Have the steps on these ops make generated kernels, even where stock ops could express them.

        That is the default when compiling for a CPU. `apply` and lit tests show stock ops where they can.
        """
        refs = tuple(self.op(each).ref for each in ops)
        if self.lowering.kernels:
            self._recorder.ask(kernel_checks.ask_for_kernels, refs)
        else:
            self._recorder.take("use_kernels", f"for {len(refs)} ops", kernel_checks.ask_for_kernels, refs)

    def raw(
        self,
        op: str | Callable[..., object],
        *handles: OpHandle | LoopHandle,
        consumes: Iterable[OpHandle | LoopHandle] = (),
        results: int = 0,
        attributes: Mapping[str, Any] | None = None,
    ) -> None:
        """Emit any transform op on some handles, or on the module if none is given. Nothing checks it.

        `op` is its full name, with that many `results`, or else a function that is given the handles' values
        and builds ops with MLIR's bindings. `consumes` lists the handles that are dead afterwards.

        Refused if `consumes` has a handle that is not given, and for ops outside every loop given together
        with loops.

        Example, on `dense`:
            s.raw("transform.structured.generalize", mm, consumes=[mm], results=1)

        Before:              After:
            generic 64x64        generic 64x64
            fill 64x64           fill 64x64
            matmul 64x64         generic 64x64
            generic 64x64        generic 64x64
        """

        def named(*values: Any) -> None:
            types = [dialect.op_type()] * results
            dialect.create(str(op).removeprefix("transform."), values, types, **(attributes or {})).verify()

        def subjects(given: Iterable[OpHandle | LoopHandle]) -> tuple[extensions.Subject, ...]:
            return tuple(
                self.op(each).ref if isinstance(each, OpHandle) else ids_of(each, self._recorder)
                for each in given
            )

        summary = ", ".join([getattr(op, "__name__", str(op)), *map(str, handles)])
        build = op if callable(op) else named
        self._recorder.take("raw", summary, extensions.raw, build, subjects(handles), subjects(consumes))

    def record(
        self, rewrite: extensions.Rewrite, *, takes: Iterable[OpLike] = (), name: str | None = None
    ) -> None:
        """Take a step that is defined elsewhere: `rewrite.emit(script)` writes it. It consumes `takes`."""
        handles = list(map(self.op, takes))
        name, refs = name or type(rewrite).__name__.lower(), tuple(each.ref for each in handles)
        self._recorder.take(name, ", ".join(map(str, handles)), extensions.record, rewrite, refs)

    def skip(self, name: str, reason: str) -> None:
        """Note that a step which is defined elsewhere means nothing on this target. `explain` says so."""
        self._recorder.skip(name, reason)

    def substitute(self, ops: Iterable[OpLike], kernel: Any) -> None:
        """Replace a group of ops with a function that the script carries."""
        from .substitution import substitute  # it is written in terms of this class

        substitute(self, ops, kernel)
