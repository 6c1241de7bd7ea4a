"""The part of a script that swaps ops which IREE would get wrong for functions that the script carries."""

from collections.abc import Iterator
from contextlib import nullcontext
from typing import NamedTuple

from iree.compiler import ir
from iree.compiler.dialects import arith, transform, util

from ....frontends.building import dialect
from ....frontends.walking import every_op
from ....program import Program
from ....scheduling.emission import Script
from .functions import INTEGER_DIVISIONS, TO_INTEGER, expand, is_expanded
from .numbers import Number

_WRITTEN_BODIES = ("linalg.generic", "linalg.map", "linalg.reduce")
_ANY_NEST = (*_WRITTEN_BODIES, "linalg.elementwise", "iree_linalg_ext.scan", "iree_linalg_ext.scatter")
_OF_TWO = ("math.powf", "math.atan2")
_OF_ONE = tuple(
    f"math.{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "asinh", "acosh", "atanh", "cbrt")
)
CARRIED = (*_OF_TWO, *_OF_ONE, *TO_INTEGER)
"""The ops on f32 for which IREE gives a wrong value, and not only a few wrong digits."""


class _Form(NamedTuple):
    """An op with its types. One function serves all ops of a form."""

    name: str
    operands: tuple[ir.Type, ...]
    result: ir.Type
    exponent: ir.Attribute | None = None
    """That of a power, if it is a constant."""


def correct(script: Script, program: Program | None) -> None:
    """Emit the corrections for a module whose scalar ops are those of `program`, however they were tiled.

    With no program, they are for the `CARRIED` ops, wherever those may be.
    """
    if program is None:
        _swap(script, list(_carried_forms()), {*_ANY_NEST}, has_tensor_ops=True)
        return
    ops = _wrong_scalar_ops(program.module.operation)
    _swap(
        script,
        list(dict.fromkeys(form for op in ops for form in _forms(op))),
        {"linalg.generic", *filter(None, map(_loop_nest, ops))},
        has_tensor_ops=any(isinstance(op.result.type, ir.RankedTensorType) for op in ops),
    )


def _swap(script: Script, forms: list[_Form], nests: set[str], *, has_tensor_ops: bool) -> None:
    if has_tensor_ops:
        script.module = dialect.run_pass(script.module, "convert-elementwise-to-linalg")
    # A named op's body is implied, so a change to it would be lost.
    for name in sorted(nests.difference(_WRITTEN_BODIES)):
        if name.startswith("linalg."):
            dialect.generalize(dialect.match(script.module, name))
    forms = sorted(forms, key=lambda form: form.exponent is None)
    # All are matched first, since a replacement may hold an op of a form that is replaced.
    found = [_match(script.module, sorted(nests), form) for form in forms]
    for form, handle in zip(forms, found):
        _replace(script, form, handle)
    if forms:
        dialect.create("apply_dce", [script.module])


def _replace(script: Script, form: _Form, ops: ir.Value) -> None:
    name = script.symbol_name(f"tt.{form.name}")
    with script.function(name, form.operands, [form.result]) as arguments:
        if form.exponent is not None:
            arguments[1] = arith.ConstantOp(form.operands[1], form.exponent).result
        util.ReturnOp([expand(form.name, arguments, form.result)])
    with dialect.each(ops) as op, nullcontext() if form.exponent is None else dialect.attempt(op):
        if form.exponent is not None:
            constants = dialect.match(
                dialect.producer(op, 1), "arith.constant", attributes={"value": form.exponent}
            )
            dialect.require(dialect.count(constants), 1)
        operands = [dialect.operand(op, number) for number in range(len(form.operands))]
        script.call(name, operands, [dialect.result(op, 0)], before=op)


def correcting_script(program: Program) -> str | None:
    """A script that does nothing else, for a module that no script of ours schedules."""
    with program.module.context, ir.Location.unknown():
        module = dialect.script_module()
        with (
            ir.InsertionPoint(module.body),
            dialect.definition(dialect.ENTRY, "consumed", results=0) as payload,
        ):
            body = ir.InsertionPoint.current.block
            correct(Script(None, payload, ir.InsertionPoint(body.owner)), program)
            transform.YieldOp()
        return str(module) if len(body.operations) > 1 else None


def _loop_nest(op: ir.Operation) -> str | None:
    """The name of the op on tensors whose body holds this one."""
    while op and not op.name.startswith(("linalg.", "iree_linalg_ext.")):
        op = op.parent
    return op.name if op else None


def _wrong_scalar_ops(root: ir.Operation) -> list[ir.Operation]:
    """A scalar outside any loop nest is computed on the host, by the C library."""
    return [
        op
        for op in every_op(root)
        if op.name.startswith(("arith.", "math."))
        and is_expanded(op.name, [operand.type for operand in op.operands], op.results[0].type)
        and (isinstance(op.result.type, ir.ShapedType) or _loop_nest(op))
        and not (op.name in INTEGER_DIVISIONS and (Number(op.operands[1]).known or 0) > 0)
    ]


def _forms(op: ir.Operation) -> Iterator[_Form]:
    def scalar(value: ir.Value) -> ir.Type:
        return value.type.element_type if isinstance(value.type, ir.RankedTensorType) else value.type

    yield (form := _Form(op.name, tuple(map(scalar, op.operands)), scalar(op.result)))
    if op.name in ("math.powf", "math.fpowi") and Number(exponent := op.operands[1]).known is not None:
        held = exponent.owner.attributes
        if "value" in held:
            is_tensor = isinstance(exponent.type, ir.RankedTensorType)
            yield form._replace(exponent=held["value"].get_splat_value() if is_tensor else held["value"])


def _carried_forms() -> Iterator[_Form]:
    f32 = ir.F32Type.get()
    for exponent in (2, 3, 0.5):
        yield _Form("math.powf", (f32, f32), f32, ir.FloatAttr.get(f32, exponent))
    yield from (_Form(name, (f32,) * (1 + (name in _OF_TWO)), f32) for name in (*_OF_TWO, *_OF_ONE))
    for width in (8, 16, 32, 64):
        yield from (_Form(name, (f32,), ir.IntegerType.get_signless(width)) for name in TO_INTEGER)
    yield _Form("arith.truncf", (f32,), ir.BF16Type.get())


def _match(module: ir.Value, nests: list[str], form: _Form) -> ir.Value:
    scopes = module if isinstance(form.result, ir.VectorType) else dialect.match(module, *nests)
    types = ir.ArrayAttr.get([ir.TypeAttr.get(each) for each in form.operands])
    every = transform.ForeachOp([dialect.op_type()], [scopes])
    with ir.InsertionPoint(every.body):
        filters = {"filter_result_type": form.result, "filter_operand_types": types}
        transform.YieldOp([dialect.match(every.body.arguments[0], form.name, **filters)])
    return every.results[0]
