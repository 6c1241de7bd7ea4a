"""Matching inside the script, for a schedule that has no payload.

What Python would check against a payload, the matchers here check when the script runs.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import permutations
from typing import Any

from iree.compiler import ir
from iree.compiler.dialects import transform
from iree.compiler.dialects.transform import structured

from ...frontends.building import dialect
from ...program import Kind
from ..model.graph import PAD
from ..model.layouts import Case, Layout, Query
from .listing import name_of
from .script import Script

_FIRST, _SECOND = "tt.first", "tt.second"
NEEDS_PAYLOAD = "emit the script with the payload at hand"


def find_cases(script: Script, query: Query) -> dict[Case, ir.Value]:
    """The ops of each of the query's layouts."""
    purpose = f"Finds each {query.pattern}, by its loops: {'; '.join(str(c.layout) for c in query.cases)}."
    found = script.aside("find", purpose, partial(_find_cases, script, query), script.module, variant=query)
    for case, ops in zip(query.cases, found):
        suffix = f" {case.layout}" * (len(found) > 1)
        script.listing.name(ops, f"every_{name_of(case.node)}{suffix}")
    return dict(zip(query.cases, found))


def _find_cases(script: Script, query: Query, module: ir.Value) -> list[ir.Value]:
    pattern = query.pattern
    ops = _candidates(module, query)
    if not (pattern.tags or pattern.names):  # only the layouts tell what is meant
        ops = dialect.merge([_with_layout(script, ops, case.layout, pattern.kind) for case in query.cases])
    if query.paired:
        ops = _drop_consumers(script, module, ops)
    cases = {case: _with_layout(script, ops, case.layout, pattern.kind) for case in query.cases}
    for case, other in permutations(query.cases, 2):
        if other.layout.sizes and case.layout.overlaps(other.layout):
            cases[case] = _without(cases[case], cases[other])
    found = dialect.count(dialect.merge(list(cases.values())))
    if not query.optional:
        dialect.require(dialect.count(ops), 0, f"the payload has no {pattern}", "gt")
        dialect.require(found, 0, f"no {pattern} has loops that this script knows: {NEEDS_PAYLOAD}", "gt")
    if pattern.tags or pattern.names:
        dialect.require(
            found,
            dialect.count(ops),
            f"one {pattern} has loops that this script does not know: {NEEDS_PAYLOAD}",
        )
    return list(cases.values())


def find_consumer(script: Script, op: ir.Value, layout: Layout) -> list[ir.Value]:
    """The pad that follows an op, if there is one, and then its only consumer."""

    def find(op: ir.Value) -> list[ir.Value]:
        pad, users = _users_through_pad(op)
        return [pad, _only(script, users, layout, "consumer")]

    purpose = f"The pad after an op, if there is one, and its only consumer, with the loops {layout}."
    return script.aside("consumer_of", purpose, find, op, variant=layout)


def find_source(script: Script, op: ir.Value, operand: int, name: str) -> ir.Value:
    """The op that makes an operand, if it has that name."""

    def find(op: ir.Value) -> list[ir.Value]:
        return [dialect.select(dialect.producer_if_any(op, operand), name)]

    purpose = f"The {name} that makes an op's operand {operand}, if there is one."
    return script.aside(f"{name.partition('.')[2]}_of", purpose, find, op, variant=operand)[0]


def find_producer(script: Script, op: ir.Value, pad: ir.Value, operand: int, layout: Layout) -> ir.Value:
    def find(op: ir.Value, pad: ir.Value) -> list[ir.Value]:
        sources = dialect.merge([dialect.producer_if_any(op, operand), dialect.producer_if_any(pad, 0)])
        producer = _only(script, sources, layout, "producer")
        _users_through_pad(producer)
        return [producer]

    purpose = f"The op with the loops {layout} that makes operand {operand}, and has no other user."
    return script.aside("producer_of", purpose, find, op, pad, variant=(operand, layout))[0]


def extent_of(script: Script, op: ir.Value, dim: int) -> ir.Value:
    """The size of one of an op's loops, as a parameter."""

    def measure(op: ir.Value) -> list[ir.Value]:
        body = match_structured(op, dialect.count_type())
        with ir.InsertionPoint(body):
            size = ask(body.arguments[0], "dim", raw_dim_list=ir.DenseI64ArrayAttr.get([dim]))
            dialect.create("match.structured.yield", size)
        return list(body.owner.results)

    return script.aside(f"size_of_loop_{dim}", "The size of one of an op's loops.", measure, op)[0]


def require_plain_reads(op: ir.Value, message: str) -> None:
    """Fail unless each index of an op's inputs is one of its loops."""

    def if_plain(op: ir.Value) -> ir.Value:
        _reads_in_step(op)
        return op

    dialect.split(dialect.if_possible(op, if_plain), 1, message)


def _without(ops: ir.Value, others: ir.Value) -> ir.Value:
    def if_new(op: ir.Value) -> ir.Value:
        dialect.require(dialect.count(dialect.merge([others, op])), dialect.count(others), predicate="gt")
        return op

    return dialect.gather(ops, partial(dialect.if_possible, find=if_new))


def _users_through_pad(op: ir.Value) -> tuple[ir.Value, ir.Value]:
    users = dialect.consumers(op)
    dialect.require(dialect.count(users), 1, f"an op to be fused has several users: {NEEDS_PAYLOAD}")
    pad = dialect.select(users, PAD)
    beyond = dialect.consumers(pad)
    dialect.require(dialect.count(beyond), 1, f"a pad to be fused has several users: {NEEDS_PAYLOAD}", "le")
    return pad, dialect.merge([users, beyond])


def _only(script: Script, ops: ir.Value, layout: Layout, role: str) -> ir.Value:
    found = _with_layout(script, ops, layout, None)
    dialect.require(
        dialect.count(found), 1, f"a match has no {role} with the loops {layout}: {NEEDS_PAYLOAD}"
    )
    return found


def _candidates(module: ir.Value, query: Query) -> ir.Value:
    names, linalg = query.pattern.names, structured.MatchInterfaceEnum.LinalgOp
    spellings: list[dict[str, Any]] = [{}]
    for name, value in query.pattern.tags:
        options = _spellings(name, value)
        spellings = [chosen | option for chosen in spellings for option in options]
    return dialect.merge(
        [dialect.match(module, *names, attributes=each, interface=linalg) for each in spellings]
    )


def _spellings(name: str, value: Any) -> list[dict[str, Any]]:
    """The dialect can only ask for an attribute with a value, so "is set" lists the usual ones."""
    if value is not None and value is not True:
        return [{name: value}]
    return [{name: True}, {name: None}, {"mhlo.frontend_attributes": {name: "true"}}]


def _drop_consumers(script: Script, module: ir.Value, ops: ir.Value) -> ir.Value:
    """Where every stage of a chain is tagged, keep the first, the third and so on."""
    mark = script.symbol_name("pairs")
    with dialect.each(ops) as op, dialect.attempt(op):
        transform.MatchOperationEmptyOp(dialect.match(op, attributes={_SECOND: mark}))
        dialect.annotate(op, _FIRST, mark)
        users = dialect.consumers(op)
        dialect.annotate(users, _SECOND, mark)
        dialect.annotate(dialect.consumers(dialect.select(users, PAD)), _SECOND, mark)
    return dialect.match(module, attributes={_FIRST: mark})


def _with_layout(script: Script, ops: ir.Value, layout: Layout, kind: Kind | None) -> ir.Value:
    """Those of the ops that have these loops, and that are indexed in a way that tiles."""

    def keep(subset: ir.Value, test: Any, *arguments: Any) -> ir.Value:
        name = "_".join([test.__name__.lstrip("_"), *map(str, arguments)])
        if name not in ir.SymbolTable(script.symbols.block.owner.operation):
            with script.symbols, dialect.named_sequence(name, results=1) as op:
                test(op, *arguments)
        return transform.collect_matching([dialect.op_type()], subset, name)

    reducing = len(layout.axes) - layout.parallel
    ops = keep(ops, _has_loops, layout.parallel, reducing)
    for dim, size in layout.sizes:
        ops = keep(ops, _has_size, dim, size)
    if kind == Kind.CONTRACTION:
        return keep(keep(ops, _reads_in_step), _multiplies_and_adds, reducing)
    windows = [keep(ops, _slides_a_window), keep(ops, _is_named_convolution)]
    return dialect.merge(windows if kind == Kind.CONVOLUTION else [*windows, keep(ops, _reads_in_step)])


def _has_loops(op: ir.Value, parallel: int, reducing: int) -> None:
    with _structured(op) as subject:
        dialect.require(ask(subject, "rank")[0], parallel + reducing)
        dialect.require(ask(subject, "num_inits")[0], 1)
        dialect.require(
            ask(subject, "num_inputs")[0], 2 if reducing else 1, predicate="eq" if reducing else "ge"
        )
        dims = ir.DenseI64ArrayAttr.get(list(range(parallel)))
        ask(subject, "dim", 0, raw_dim_list=dims, parallel=None)
        if reducing:
            ask(subject, "dim", 0, raw_dim_list=dims, is_inverted=None, reduction=None)
        ask_all(subject, "init", "projected_permutation" if reducing else "permutation")


def _has_size(op: ir.Value, dim: int, size: int) -> None:
    with _structured(op) as subject:
        dialect.require(ask(subject, "dim", raw_dim_list=ir.DenseI64ArrayAttr.get([dim]))[0], size)


def _reads_in_step(op: ir.Value) -> None:
    with _structured(op) as subject:
        ask_all(subject, "input", "projected_permutation")


def _multiplies_and_adds(op: ir.Value, reducing: int) -> None:
    with _structured(op) as subject:
        *_, summed = ask(subject, "classify_contraction_dims", 4)
        dialect.require(dialect.count(summed), reducing)
        ask(subject, "body", 0, contraction=["arith.mulf", "arith.addf"])


def _is_named_convolution(op: ir.Value) -> None:
    transform.MatchOperationNameOp(op, ["linalg.conv_2d_nhwc_hwcf", "linalg.conv_2d_nhwc_fhwc"])


def _slides_a_window(op: ir.Value) -> None:
    """Every loop must have a role that shows how the image is indexed by it. An output channel does not."""
    with _structured(op) as subject:
        batch, image, _, window, summed, depth, _, _ = ask(subject, "classify_convolution_dims", 8)
        roles = dialect.create("merge_handles", [batch, image, window, summed, depth], [dialect.count_type()])
        dialect.require(dialect.count(roles.result), ask(subject, "rank")[0])
        ask(subject, "input", 0, raw_position_list=ir.DenseI64ArrayAttr.get([1]), projected_permutation=None)


def ask(subject: ir.Value, question: str, answers: int = 1, **options: Any) -> Sequence[ir.Value]:
    return list(
        dialect.create(
            f"match.structured.{question}", [subject], [dialect.count_type()] * answers, **options
        ).results
    )


def ask_all(subject: ir.Value, operands: str, shape: str) -> None:
    ask(subject, operands, 0, **dialect.every_position(), **{shape: None})


@contextmanager
def _structured(op: ir.Value) -> Iterator[ir.Value]:
    with ir.InsertionPoint(match_structured(op)) as point:
        yield point.block.arguments[0]
        dialect.create("match.structured.yield")


def match_structured(op: ir.Value, *results: ir.Type, failures: Any = dialect.PROPAGATE) -> ir.Block:
    mode = ir.AttrBuilder.get("FailurePropagationMode")(failures, op.context)
    match = dialect.create("match.structured", [op], results, regions=1, failure_propagation_mode=mode)
    return match.regions[0].blocks.append(dialect.op_type())
