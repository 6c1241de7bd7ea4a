"""The prologue of every script: transform ops that tidy what frontends produce, and keep its tags."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from iree.compiler import ir
from iree.compiler.dialects import transform
from iree.compiler.dialects.transform import loop, structured

from ..program import Program
from ..program.names import FUNCTIONS
from ..program.tags import INHERENT, attribute
from .locations import JAX_METADATA

Tag = tuple[str, str]
"""An attribute's name, and its value in MLIR's spelling: `("separable_blur", "true")`."""

_BARRIER = "tt.barrier"
_LAYOUT_OPS = ("linalg.transpose", "linalg.broadcast")
_ATTENTION = "iree_linalg_ext.attention"
_COMPOSITE_OPS = ("linalg.softmax", _ATTENTION)
# Frontends write one op for each scalar op, and `select` has the most inputs.
_MOST_INPUTS = 3
_PROPAGATE = transform.FailurePropagationMode.Propagate
_SUPPRESS = transform.FailurePropagationMode.Suppress


def normalise(module: ir.Value, keep: Iterable[Tag] = ()) -> ir.Value:
    """Emit the prologue at the insertion point, inside a named sequence. It consumes the handle `module`.

    Calls are inlined, softmax and attention are decomposed, chains of scalar ops are merged with the
    transposes and broadcasts among them, and reshapes sink below the elementwise ops that they hold apart
    from their producers. An op with an attribute in `keep` is merged with no other.
    """
    tags = [ir.DictAttr.get({name: ir.Attribute.parse(value)}) for name, value in sorted(set(keep))]
    caller = ir.InsertionPoint.current.block.owner.operation
    while caller.name != "transform.named_sequence":
        caller = caller.parent
    with ir.InsertionPoint(caller):
        _define_matchers()
        with _sequence("normalise", "consumed") as payload:
            transform.YieldOp([_tidy(payload, tags)])
    return transform.IncludeOp([_handle()], "normalise", _PROPAGATE, [module]).results[0]


def attribute_tags(program: Program) -> set[Tag]:
    """What `normalise` must be told to keep, for a script to see the ops of `program`."""
    return {tag for op in program.ops for tag in tags_of(op.ir)}


def tags_of(op: ir.Operation) -> list[Tag]:
    """The op's attributes that the prologue would otherwise drop."""
    if op.name not in ("linalg.generic", *_LAYOUT_OPS, *_COMPOSITE_OPS):
        return []
    # JAX's metadata covers whole chains of scalar ops. It lives on in their locations, so they may merge.
    names = (name for name in op.attributes if name not in INHERENT and name != JAX_METADATA)
    return [(name, str(op.attributes[name])) for name in names]


def _tidy(module: ir.Value, tags: Sequence[ir.DictAttr]) -> ir.Value:
    _decompose_composites(module, tags)
    module = _inline(module)
    # Matched now, so that the functions which shelter tagged ops are not among them.
    functions = _match(module, FUNCTIONS)
    with ir.InsertionPoint(transform.ForeachOp([], [functions]).body) as point:
        function = point.block.arguments[0]
        for tag in tags:  # merging would drop the attribute
            _shelter(_match(function, ("linalg.generic", *_LAYOUT_OPS), tag))
        function = _run(_merge_chains(function), "canonicalize")
        _constants_to_fills(function)
        _run(function, "iree-dispatch-creation-sink-reshapes")
        transform.YieldOp()
    return _inline(module)


def _inline(module: ir.Value) -> ir.Value:
    for name in ("inline", "cse", "canonicalize", "symbol-dce"):
        module = _run(module, name)
    return module


def _decompose_composites(module: ir.Value, tags: Sequence[ir.DictAttr]) -> None:
    attentions = _shelter(_match(module, [_ATTENTION]))
    for tag in tags:
        _annotate(_decompose(_match(module, _COMPOSITE_OPS, tag)), tag[0].name, tag[0].attr)
    _decompose(_match(module, _COMPOSITE_OPS))
    # Attention's stages update their results in place. This is the one stock pass that makes those inputs.
    _run(attentions, "linalg-fold-unit-extent-dims")


def _decompose(ops: ir.Value) -> ir.Value:
    return structured.DecomposeInterfaceOp(_handle(), ops).result


def _shelter(ops: ir.Value) -> ir.Value:
    """Give each op a function of its own, until the next inlining. Rewrites elsewhere then pass it by."""
    shelters = loop.LoopOutlineOp(_handle(), _handle(), ops, func_name="sheltered").results[0]
    _annotate(shelters, "sym_visibility", ir.StringAttr.get("private"))
    return shelters


def _merge_chains(function: ir.Value) -> ir.Value:
    structured.GeneralizeOp(_match(function, _LAYOUT_OPS))
    # Merging an op into one that reads it many times would repeat its work. A copy between them stops that.
    for number in range(_MOST_INPUTS):
        readers, operand = _collect(function, f"rereads_input_{number}"), {"operand_index": attribute(number)}
        copies = ir.Operation.create("transform.iree.copy_tensor_operand", [_handle()], [readers], operand)
        transform.AnnotateOp(copies.result, _BARRIER)
    function = _run(function, "iree-dispatch-creation-elementwise-op-fusion", {"fuse-truncate-ops": True})
    # As generic ops, the copies fold away.
    structured.GeneralizeOp(_match(function, ["linalg.copy"], ir.DictAttr.get({_BARRIER: ir.UnitAttr.get()})))
    return function


def _constants_to_fills(function: ir.Value) -> None:
    attempt = transform.SequenceOp(_SUPPRESS, [], function)  # an iota has no inputs either, and stays
    with ir.InsertionPoint(attempt.body):
        structured.SpecializeOp(_handle(), _collect(attempt.bodyTarget, "has_no_inputs"))
        transform.YieldOp()


def _define_matchers() -> None:
    with _matcher("has_no_inputs") as op, _must_fail(op) as subject:
        _input(subject, 0)
    with _matcher("computes_a_tensor") as op:
        with _must_pass(op) as subject:
            _predicate("dim", subject, raw_dim_list=ir.DenseI64ArrayAttr.get([0]))
        with _must_fail(op) as subject:
            _predicate("body", subject, passthrough=ir.UnitAttr.get())
    for number in range(_MOST_INPUTS):
        with _matcher(f"rereads_input_{number}") as op:
            # get_producer_of_operand prints the op when it fails, in time that grows with the function.
            with _must_pass(op) as subject:
                _input(subject, number, [_handle()])
            producer = transform.GetProducerOfOperand(_handle(), op, number).result
            transform.IncludeOp([_handle()], "computes_a_tensor", _PROPAGATE, [producer])
            with _must_fail(op) as subject:
                _input(subject, number, permutation=ir.UnitAttr.get())


@contextmanager
def _matcher(name: str) -> Iterator[ir.Value]:
    """Define a matcher for the generic ops that pass the tests in the block."""
    with _sequence(name, "readonly") as op:
        transform.MatchOperationNameOp(op, ["linalg.generic"])
        yield op
        transform.YieldOp([op])


@contextmanager
def _must_pass(op: ir.Value) -> Iterator[ir.Value]:
    with ir.InsertionPoint(block := _structured_match(op, _PROPAGATE, [])):
        yield block.arguments[0]
        _predicate("yield")


@contextmanager
def _must_fail(op: ir.Value) -> Iterator[ir.Value]:
    """A suppressed failure empties the handles defined after it, and an empty handle can be matched."""
    with ir.InsertionPoint(block := _structured_match(op, _SUPPRESS, [_handle()])):
        yield (subject := block.arguments[0])
        user = _predicate("result", subject, [_handle()], position=attribute(0), any=ir.UnitAttr.get())
        _predicate("yield", user.result)
    transform.MatchOperationEmptyOp(block.owner.results[0])


def _structured_match(
    op: ir.Value, mode: transform.FailurePropagationMode, results: list[ir.Type]
) -> ir.Block:
    failures = {"failure_propagation_mode": ir.AttrBuilder.get("FailurePropagationMode")(mode, op.context)}
    match = ir.Operation.create("transform.match.structured", results, [op], failures, regions=1)
    return match.regions[0].blocks.append(_handle())


def _input(subject: ir.Value, number: int, results: Sequence[ir.Type] = (), **tests: ir.Attribute) -> None:
    _predicate("input", subject, results, raw_position_list=ir.DenseI64ArrayAttr.get([number]), **tests)


def _predicate(
    name: str, subject: ir.Value | None = None, results: Sequence[ir.Type] = (), **attributes: ir.Attribute
) -> ir.Operation:
    operands = [] if subject is None else [subject]
    return ir.Operation.create(f"transform.match.structured.{name}", list(results), operands, attributes)


def _collect(scope: ir.Value, matcher: str) -> ir.Value:
    return transform.CollectMatchingOp([_handle()], scope, matcher).results[0]


@contextmanager
def _sequence(name: str, effect: str) -> Iterator[ir.Value]:
    effects = [{f"transform.{effect}": ir.UnitAttr.get()}]
    sequence = transform.NamedSequenceOp(name, [_handle()], [_handle()], arg_attrs=effects)
    with ir.InsertionPoint(sequence.body):
        yield sequence.bodyTarget


def _match(scope: ir.Value, names: Sequence[str], attributes: ir.DictAttr | None = None) -> ir.Value:
    return structured.MatchOp(_handle(), scope, ops=list(names), op_attrs=attributes).result


def _run(scope: ir.Value, name: str, options: dict[str, bool] | None = None) -> ir.Value:
    return transform.ApplyRegisteredPassOp(_handle(), scope, name, options=options).result


def _annotate(ops: ir.Value, name: str, value: ir.Attribute) -> None:
    transform.AnnotateOp(ops, name, param=transform.ParamConstantOp(transform.AnyParamType.get(), value))


def _handle() -> ir.Type:
    return transform.AnyOpType.get()


def prologue_script(keep: Iterable[Tag]) -> str:
    """A script that does nothing but normalise."""
    with ir.Context(), ir.Location.unknown():
        module = ir.Module.create()
        module.operation.attributes["transform.with_named_sequence"] = ir.UnitAttr.get()
        with ir.InsertionPoint(module.body), _sequence("__transform_main", "consumed") as payload:
            transform.YieldOp([normalise(payload, keep)])
        return str(module)
