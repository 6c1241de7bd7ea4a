"""The prologue of every script: transform ops that tidy what frontends produce, and keep its tags."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from iree.compiler import ir
from iree.compiler.dialects import transform, util
from iree.compiler.dialects.transform import loop, structured

from ..program import Program
from ..program.contexts import new_context
from ..program.names import FUNCTIONS
from ..program.tags import INHERENT
from .building import dialect
from .building.dialect import PROPAGATE, SUPPRESS, annotate, match, op_type, run_pass
from .locations import JAX_METADATA

Tag = tuple[str, str]
"""An attribute's name, and its value in MLIR's spelling: `("separable_blur", "true")`."""

_BARRIER = "tt.barrier"
_LAYOUT_OPS = ("linalg.transpose", "linalg.broadcast")
_ATTENTION = "iree_linalg_ext.attention"
_COMPOSITE_OPS = ("linalg.softmax", _ATTENTION)
# Frontends write one op for each scalar op, and `select` has the most inputs.
_MOST_INPUTS = 3


def normalise(module: ir.Value, keep: Iterable[Tag] = ()) -> ir.Value:
    """Emit the prologue at the insertion point, inside a named sequence. It consumes the handle `module`.

    Calls are inlined, softmax and attention are decomposed, chains of scalar ops are merged with the
    transposes and broadcasts among them, and reshapes sink below the elementwise ops that they hold apart
    from their producers. An op with an attribute in `keep` is merged with no other.
    """
    tags = [(name, ir.Attribute.parse(value)) for name, value in sorted(set(keep))]
    caller = ir.InsertionPoint.current.block.owner.operation
    while caller.name != "transform.named_sequence":
        caller = caller.parent
    with ir.InsertionPoint(caller):
        _define_matchers()
        with dialect.definition("normalise", "consumed", results=1) as payload:
            transform.YieldOp([_tidy(payload, tags)])
    return transform.IncludeOp([op_type()], "normalise", PROPAGATE, [module]).results[0]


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


def _tidy(module: ir.Value, tags: Sequence[tuple[str, ir.Attribute]]) -> ir.Value:
    _decompose_composites(module, tags)
    module = _inline(module)
    # Matched now, so that the functions which shelter tagged ops are not among them.
    functions = match(module, *FUNCTIONS)
    _add_other_device(module)
    with dialect.each(functions) as function:
        for name, value in tags:  # merging would drop the attribute
            _shelter(match(function, "linalg.generic", *_LAYOUT_OPS, attributes={name: value}))
        function = run_pass(_merge_chains(function), "canonicalize")
        _constants_to_fills(function)
        run_pass(function, "iree-dispatch-creation-sink-reshapes")
    return _inline(module)


def _inline(module: ir.Value) -> ir.Value:
    for name in ("inline", "cse", "canonicalize", "symbol-dce"):
        module = run_pass(module, name)
    return module


def _decompose_composites(module: ir.Value, tags: Sequence[tuple[str, ir.Attribute]]) -> None:
    attentions = _shelter(match(module, _ATTENTION))
    for name, value in tags:
        annotate(_decompose(match(module, *_COMPOSITE_OPS, attributes={name: value})), name, value)
    _decompose(match(module, *_COMPOSITE_OPS))
    # Attention's stages update their results in place. This is the one stock pass that makes those inputs.
    run_pass(attentions, "linalg-fold-unit-extent-dims")


def _decompose(ops: ir.Value) -> ir.Value:
    return structured.DecomposeInterfaceOp(op_type(), ops).result


def _shelter(ops: ir.Value) -> ir.Value:
    """Give each op a function of its own, until the next inlining. Rewrites elsewhere then pass it by."""
    shelters = loop.LoopOutlineOp(op_type(), op_type(), ops, func_name="sheltered").results[0]
    annotate(shelters, "sym_visibility", "private")
    return shelters


def _merge_chains(function: ir.Value) -> ir.Value:
    dialect.generalize(match(function, *_LAYOUT_OPS))
    # Merging an op into one that reads it many times would repeat its work. A copy between them stops that.
    for number in range(_MOST_INPUTS):
        annotate(dialect.copy_operand(_collect(function, f"rereads_input_{number}"), number), _BARRIER)
    function = run_pass(function, "iree-dispatch-creation-elementwise-op-fusion", {"fuse-truncate-ops": True})
    # As generic ops, the copies fold away.
    dialect.generalize(match(function, "linalg.copy", attributes={_BARRIER: None}))
    return function


def _constants_to_fills(function: ir.Value) -> None:
    with dialect.sequence(function, SUPPRESS) as scope:  # an iota has no inputs either, and stays
        structured.SpecializeOp(op_type(), _collect(scope, "has_no_inputs"))


def _add_other_device(module: ir.Value) -> None:
    """IREE moves reshapes differently if every device is a CPU, and flags must not change a script's ops.

    The device is unused, so the next inlining drops it. A script can add a global only by parsing it.
    """
    device = ir.Attribute.parse('#hal.device.target<"other", [#hal.executable.target<"other", "other">]>')
    type_ = ir.TypeAttr.get(ir.Type.parse("!hal.device"))
    other = util.GlobalOp("tt.other", type_, sym_visibility="private", initial_value=device, ip=False)
    text = dialect.attribute(other.operation.get_asm(use_local_scope=True))
    dialect.create(
        "util.deserialize_module", [transform.param_constant(transform.AnyParamType.get(), text), module]
    )


def _define_matchers() -> None:
    with _matcher("has_no_inputs") as op, _must_fail(op) as subject:
        _input(subject, 0)
    with _matcher("computes_a_tensor") as op:
        with _must_pass(op) as subject:
            _predicate("dim", subject, raw_dim_list=ir.DenseI64ArrayAttr.get([0]))
        with _must_fail(op) as subject:
            _predicate("body", subject, passthrough=None)
    for number in range(_MOST_INPUTS):
        with _matcher(f"rereads_input_{number}") as op:
            # get_producer_of_operand prints the op when it fails, in time that grows with the function.
            with _must_pass(op) as subject:
                _input(subject, number, [op_type()])
            producer = dialect.producer(op, number)
            transform.IncludeOp([op_type()], "computes_a_tensor", PROPAGATE, [producer])
            with _must_fail(op) as subject:
                _input(subject, number, permutation=None)


@contextmanager
def _matcher(name: str) -> Iterator[ir.Value]:
    """Define a matcher for the generic ops that pass the tests in the block."""
    with dialect.named_sequence(name, results=1) as op:
        transform.MatchOperationNameOp(op, ["linalg.generic"])
        yield op


@contextmanager
def _must_pass(op: ir.Value) -> Iterator[ir.Value]:
    with ir.InsertionPoint(block := _structured_match(op, PROPAGATE, [])):
        yield block.arguments[0]
        _predicate("yield")


@contextmanager
def _must_fail(op: ir.Value) -> Iterator[ir.Value]:
    """A suppressed failure empties the handles defined after it, and an empty handle can be matched."""
    with ir.InsertionPoint(block := _structured_match(op, SUPPRESS, [op_type()])):
        yield (subject := block.arguments[0])
        user = _predicate("result", subject, [op_type()], position=0, any=None)
        _predicate("yield", user.result)
    transform.MatchOperationEmptyOp(block.owner.results[0])


def _structured_match(
    op: ir.Value, mode: transform.FailurePropagationMode, results: list[ir.Type]
) -> ir.Block:
    failures = {"failure_propagation_mode": ir.AttrBuilder.get("FailurePropagationMode")(mode, op.context)}
    tests = dialect.create("match.structured", [op], results, regions=1, **failures)
    return tests.regions[0].blocks.append(op_type())


def _input(subject: ir.Value, number: int, results: Sequence[ir.Type] = (), **tests: None) -> None:
    _predicate("input", subject, results, raw_position_list=ir.DenseI64ArrayAttr.get([number]), **tests)


def _predicate(
    name: str, subject: ir.Value | None = None, results: Sequence[ir.Type] = (), **named: Any
) -> ir.Operation:
    return dialect.create(f"match.structured.{name}", [] if subject is None else [subject], results, **named)


def _collect(scope: ir.Value, matcher: str) -> ir.Value:
    return transform.CollectMatchingOp([op_type()], scope, matcher).results[0]


def prologue_script(keep: Iterable[Tag]) -> str:
    """A script that does nothing but normalise."""
    with new_context(), ir.Location.unknown():
        module = dialect.script_module()
        with (
            ir.InsertionPoint(module.body),
            dialect.definition(dialect.ENTRY, "consumed", results=1) as payload,
        ):
            transform.YieldOp([normalise(payload, keep)])
        return str(module)
