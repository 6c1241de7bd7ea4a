"""Finding ops: in the payload if there is one, and otherwise by leaving the search to the script."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from ...errors import ScheduleError
from ...program import Kind, Type
from ..emission import Script, queries
from ..matchers import Matcher, anything, neighbours, tags_of
from ..model import Draft, Node, OpRef, Tensor
from ..model.graph import PAD
from ..model.layouts import IMAGE_LAYOUTS, MATRIX_LAYOUTS, Case, Layout, Query
from .checks import needs_payload

_MOST_CHOICES = 24


def search(draft: Draft, matcher: Matcher, nth: int | None, optional: bool) -> list[OpRef]:
    ops = [node for node in draft.order if node.original and not node.consumed]
    found = [OpRef(node.id) for node in ops if matcher(node)]
    if not found and not optional:
        tags = sorted(
            {f"attr={tag!r}" for node in ops for tag in tags_of(node)}, key=lambda tag: (len(tag), tag)
        )
        kinds = sorted({f"tt.{node.kind}" for node in ops if node.kind not in (Kind.FILL, Kind.OTHER)})
        names = sorted({f"name={node.name!r}" for node in ops})
        shown = [*sorted(tags[:_MOST_CHOICES]), *["..."][: len(tags) > _MOST_CHOICES]]
        reason = f"no op is {matcher}" + ("" if tags else "; the payload has no tags")
        raise ScheduleError(reason, choices=[*shown, *kinds, *names])
    if nth is None or (optional and not -len(found) <= nth < len(found)):
        return found if nth is None else []
    return [_picked(found, nth, f"ops are {matcher}")]


def _picked(found: Sequence[OpRef], nth: int, what: str) -> OpRef:
    if not -len(found) <= nth < len(found):
        raise ScheduleError(f"nth={nth}, but only {len(found)} {what}", choices=map(str, range(len(found))))
    return found[nth]


def query(draft: Draft, matcher: Matcher, axes: Sequence[str], optional: bool) -> list[OpRef]:
    """One stand-in for each layout that the ops may have."""
    if matcher.pattern is None or matcher is anything:
        raise needs_payload(f"matching {matcher}")
    pattern = matcher.pattern
    if any("matmul" in name for name in pattern.names):
        pattern = replace(pattern, kind=Kind.CONTRACTION)
    is_matmul = pattern.kind == Kind.CONTRACTION
    asked = Query(pattern, optional)
    for layout in map(Layout.parse, axes or (MATRIX_LAYOUTS if is_matmul else IMAGE_LAYOUTS)):
        case = Case(asked, layout)
        case.node = _stand_in(draft, case, layout, pattern.kind)
        draft.order.append(case.node)
        asked.cases.append(case)
    # A layout with no sizes takes the ops that those with sizes leave.
    for one, other in combinations((case.layout for case in asked.cases), 2):
        if one.overlaps(other) and bool(one.sizes) == bool(other.sizes):
            raise ScheduleError(
                "two of the layouts have the same numbers of loops, so a script cannot tell them apart"
            )
    draft.queries.append(asked)
    return [OpRef(case.node.id) for case in asked.cases]


def neighbour(draft: Draft, ref: OpRef, direction: str, matcher: Matcher, nth: int | None = None) -> OpRef:
    """The one consumer or producer that matches, or the `nth` of them in program order."""
    node, role = draft.node(ref), "consumer" if direction == "users" else "producer"
    found = neighbours(node, direction, matcher)
    if found and nth is not None:
        return _picked(
            [OpRef(each.id) for each in sorted(found, key=draft.order.index)], nth, f"{role}s match"
        )
    if len(found) == 1:
        return OpRef(found[0].id)
    wanted = "" if matcher is anything else f" that is {matcher}"
    reason = (
        f"the op has {len(found)} {role}s{wanted}: say which" if found else f"the op has no {role}{wanted}"
    )
    raise ScheduleError(reason, op=node, choices=map(str, found or neighbours(node, direction)))


def assume_consumer(draft: Draft, ref: OpRef, axes: str | None, paired: bool) -> OpRef:
    node = draft.node(ref)
    assert node.case is not None
    node.case.query.paired |= paired
    if node.packing:
        raise needs_payload("finding the consumer of a packed op")
    if pads := node.users:
        return OpRef(pads[0].users[0].id)
    own = node.case.layout
    layout = Layout.parse(axes) if axes else own.epilogue if node.kind == Kind.CONTRACTION else own
    consumer = _stand_in(draft, node.case, layout, None)
    pad = _stand_in_pad(draft, consumer, node.results[0])
    draft.order += [pad, consumer]

    def emit(script: Script) -> None:
        for each, handle in zip((pad, consumer), queries.find_consumer(script, script.handle(node), layout)):
            script.bind(each, handle)

    draft.rewrites.append((node.case, emit))
    return OpRef(consumer.id)


def assume_producer(draft: Draft, ref: OpRef, axes: str | None) -> OpRef:
    node = draft.node(ref)
    assert node.case is not None
    pad = assume_input_pad(draft, node)
    if pad.sources:
        return OpRef(pad.sources[0].id)
    layout = Layout.parse(axes) if axes else node.case.layout
    producer = _stand_in(draft, node.case, layout, None)
    pad.set_operands(producer.results)
    draft.insert([producer], before=pad)

    def emit(script: Script) -> None:
        script.bind(
            producer, queries.find_producer(script, script.handle(node), script.handle(pad), 0, layout)
        )

    draft.rewrites.append((node.case, emit))
    return OpRef(producer.id)


def assume_input_pad(draft: Draft, node: Node) -> Node:
    """The pad that may stand before an op's first input. Where there is none, its handle is empty."""
    if node.operands[0].source:
        return node.operands[0].source
    pad = _stand_in_pad(draft, node, _unknown(node.operands[0].type.shape))
    draft.insert([pad], before=node)
    draft.rewrites.append((node.case, lambda s: s.bind(pad, queries.find_source(s, s.handle(node), 0, PAD))))
    return pad


def _stand_in(draft: Draft, case: Case, layout: Layout, kind: Kind | None) -> Node:
    kind = kind or (Kind.ELEMENTWISE if layout == layout.epilogue else Kind.CONVOLUTION)
    space = layout.space(kind)
    node = draft.new_node("linalg op", kind, space, case)
    node.set_operands([_unknown(each) for each in space.maps])
    node.set_results([_unknown(space.maps[-1])])
    return node


def _stand_in_pad(draft: Draft, user: Node, source: Tensor) -> Node:
    if len(source.type.shape) != len(user.operands[0].type.shape):
        raise needs_payload("fusing ops whose results differ in rank")
    pad = draft.new_node(PAD, Kind.OTHER, None, user.case)
    pad.set_operands([source])
    pad.set_results([user.operands[0]])
    return pad


def _unknown(dimensions: Sequence[Any]) -> Tensor:
    return Tensor(Type((None,) * len(dimensions), "f32"))
