"""Steps that leave the loops alone: marks, raw transform ops, and rewrites defined elsewhere."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from iree.compiler import ir

from ...errors import ScheduleError
from ..emission import Script, dialect
from ..model import Draft, Loop, NeedsStockOps, Node, OpRef, Stage
from .checks import needs_payload, rewritable

Subject = OpRef | tuple[int, ...]
"""An op, or some loops."""


class Rewrite(Protocol):
    """A step defined outside the language. It runs before any loop is built."""

    def emit(self, script: Script) -> None: ...


def record(draft: Draft, rewrite: Rewrite, takes: Sequence[OpRef]) -> None:
    if draft.program is None:
        raise needs_payload(f"`{draft.step[1]}`")
    nodes = list(dict.fromkeys(map(draft.node, takes)))
    for node in nodes:
        if (
            node.stages
            or node.definition
            or node.original is None
            or node.fact is not node.original
            or node.name != node.original.name
        ):
            raise ScheduleError(f"`{draft.step[1]}` takes only ops that no other step has changed", op=node)
        draft.consume(node)

    def emit(script: Script) -> None:
        script.claim([node.original for node in nodes if node.original])
        rewrite.emit(script)

    draft.rewrites.append((None, emit))


def generalize(draft: Draft, ref: OpRef) -> None:
    node = rewritable(draft, ref)
    if node.name == "linalg.generic":
        raise ScheduleError("`generalize` would do nothing: the op is generic already", op=node)
    node.name = "linalg.generic"
    draft.rewrites.append(
        (node.case, lambda script: script.bind(node, dialect.generalize(script.handle(node))))
    )


def annotate(draft: Draft, subject: Subject, name: str, value: Any) -> None:
    if not isinstance(name, str) or not name or not _is_plain(value):
        raise ScheduleError(
            "an annotation is a name with a number, a string, or a list or dictionary of them, "
            f"not {name!r}: {value!r}"
        )
    for each in [draft.node(subject)] if isinstance(subject, OpRef) else map(draft.loop, subject):
        if (
            isinstance(each, Node)
            and each.original
            and name in each.original.attributes
            and name not in each.original.tags
        ):
            raise ScheduleError(f"{name} is a part of the op, not an annotation", op=each)
        each.annotations[name] = value


def raw(
    draft: Draft, build: Callable[..., object], subjects: Sequence[Subject], consumes: Sequence[Subject]
) -> None:
    """Run `build` on the subjects' handles: before the nests are built, or after if they are in one."""
    if any(each not in subjects for each in consumes):
        raise ScheduleError("a raw op can only consume handles that it is given")
    parts = [_resolve(draft, each) for each in subjects]
    nodes = [
        each if isinstance(each, Node) else (each.owner if isinstance(each, Loop) else each).node
        for each in parts
    ]
    if generated := [
        each for node in nodes for group in node.stages for each in group.stages if each.definition
    ]:
        raise NeedsStockOps(generated, "a raw op acts on its group")
    if changed := [
        node for node in nodes or draft.order if node.definition and node not in draft.formulas.asked
    ]:
        raise NeedsStockOps(changed, "a raw op acts on it")
    if len({node.case for node in nodes}) > 1:
        raise ScheduleError("with no payload, the handles of a raw op must come from one match")
    at = draft.at

    def emit(script: Script) -> None:
        handles = [script.handle(each) if isinstance(each, Node) else script.nested[each] for each in parts]
        try:
            build(*(handles or [script.module]))
        except (ir.MLIRError, TypeError, ValueError) as error:
            raise ScheduleError(f"the raw op cannot be built: {error}", at=at) from error

    is_late = any(not isinstance(each, Node) for each in parts)
    if is_late and any(isinstance(each, Node) for each in parts):
        raise ScheduleError(
            "a raw op takes either ops that are outside every loop, or loops and the ops in them"
        )
    if not nodes and draft.program is None:
        raise needs_payload("a raw op with no handle")
    (draft.late_steps if is_late or not nodes else draft.rewrites).append(
        (nodes[0].case if nodes else None, emit)
    )
    for part in (part for part, subject in zip(parts, subjects) if subject in consumes):
        _consume(draft, part)
    draft.checked = False


def _resolve(draft: Draft, subject: Subject) -> Node | Stage | Loop:
    if isinstance(subject, OpRef):
        return draft.stage(subject) or draft.node(subject)
    if len(subject) > 1:
        raise ScheduleError("a raw op takes one loop for each handle: pick it by its axis")
    return draft.loop(subject[0])


def _consume(draft: Draft, part: Node | Stage | Loop) -> None:
    """What is inside a consumed loop is gone with it."""
    if not isinstance(part, Loop):
        draft.consume(part.node if isinstance(part, Stage) else part)
        return
    for stage in part.owner.group.stages.values():
        if part in (*stage.enclosing, *stage.loops):
            draft.consume(stage.node)
            for loop in (loop for loop in stage.loops if part in loop.path):
                draft.consume(loop)


def _is_plain(value: Any) -> bool:
    if isinstance(value, Mapping):
        return all(isinstance(key, str) and _is_plain(item) for key, item in value.items())
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return isinstance(value, str | float) or (isinstance(value, int) and abs(value) < 2**63)
