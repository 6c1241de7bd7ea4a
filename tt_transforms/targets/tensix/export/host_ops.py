"""The ops that stay on the host, such as looking up token ids, as NumPy source. No name is the payload's."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects.arith import CmpFPredicate, CmpIPredicate

from ....errors import Error
from ....program import Index, Op, Scalar, Structured, Value
from ....program.names import RESHAPES
from ....program.types import DTYPES
from ..accounting import describe_op
from ..placement.movement import shape_of

_DYNAMIC = ir.ShapedType.get_dynamic_size()
_FUNCTIONS = {
    **{"addf": "add", "addi": "add", "subf": "subtract", "subi": "subtract", "negf": "negative"},
    **{
        "mulf": "multiply",
        "muli": "multiply",
        "divf": "divide",
        "floordivsi": "floor_divide",
        "remsi": "fmod",
    },
    **{"maximumf": "maximum", "maxsi": "maximum", "minimumf": "minimum", "minsi": "minimum"},
    **{
        "maxnumf": "fmax",
        "minnumf": "fmin",
        "select": "where",
        "absf": "abs",
        "absi": "abs",
        "powf": "power",
    },
    **{"andi": "bitwise_and", "ori": "bitwise_or", "xori": "bitwise_xor", "roundeven": "rint"},
    **{"shli": "left_shift", "shrsi": "right_shift"},
    **{name: name for name in ("exp", "exp2", "log", "sqrt", "sin", "cos", "tanh", "floor", "ceil")},
}
_UNSIGNED = {
    "maxui": "maximum",
    "minui": "minimum",
    "divui": "floor_divide",
    "remui": "remainder",
    "shrui": "right_shift",
}
_CASTS = ("extf", "truncf", "extsi", "trunci", "sitofp", "fptosi", "index_cast")
_UNSIGNED_CASTS = ("extui", "uitofp", "index_castui")
_RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_OPPOSITES = {"eq": "ne", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}


class NotExported(Error):
    """Something that model.py cannot do."""


def dtype_of(element: str) -> str:
    """NumPy has no bf16, so such values are held in f32."""
    name = "float32" if element == "bf16" else DTYPES[element].name
    return "np.bool_" if name == "bool" else f"np.{name}"


def literal(number: Any, element: str) -> str:
    value = np.asarray(number).item()
    return (
        f"{dtype_of(element)}({str(value)!r})"
        if not np.isfinite(value)
        else f"{dtype_of(element)}({value!r})"
    )


class HostOps:
    """`name` gives the variable that holds a value."""

    def __init__(self, name: Callable[[Value], str]) -> None:
        self.name = name

    def lines(self, op: Op) -> list[str]:
        try:
            if len(op.results) != 1 or not op.results[0].type.is_static:
                raise NotExported("")
            *steps, result = self._loops(op.structured) if op.structured else self._plain(op)
        except (NotExported, KeyError):
            raise NotExported(f"the host's {describe_op(op)} has no translation to NumPy") from None
        return [*steps, f"{self.name(op.results[0])} = {result}"]

    def _plain(self, op: Op) -> list[str]:
        names, shape, element = (
            list(map(self.name, op.operands)),
            shape_of(op.results[0]),
            op.results[0].type.element,
        )
        if op.name in (*RESHAPES, "tensor.cast"):
            return [f"{names[0]}.reshape({shape})"]
        match op.name:
            case "tensor.empty":
                return [f"np.zeros({shape}, {dtype_of(element)})"]
            case "tensor.extract":
                return [f"{names[0]}[{', '.join(names[1:]) or '()'}]"]
            case "tensor.concat":
                return [f"np.concatenate([{', '.join(names)}], {op.attributes['dim'].value})"]
            case "tensor.extract_slice":
                return [f"{names[0]}[{_window(op, names[1:])}].reshape({shape})"]
            case "tensor.insert_slice":
                part = f"{names[0]}.reshape({tuple(op.attributes['static_sizes'])})"
                return [f"whole = {names[1]}.copy()", f"whole[{_window(op, names[2:])}] = {part}", "whole"]
            case "tensor.pad" if op.pad_value.op == "constant" and len(names) == 1:
                widths = list(zip(op.attributes["static_low"], op.attributes["static_high"]))
                return [
                    f"np.pad({names[0]}, {widths}, constant_values={literal(op.pad_value.value, element)})"
                ]
        return [_call(op.name, op.attributes, names, [each.type.element for each in op.operands], element)]

    def _loops(self, op: Structured) -> list[str]:
        """Every point of the loops at once."""
        written = [index.dim for index in op.maps[-1]]
        if (op.reductions and not op.accumulation) or {*op.parallel} - {*written, *_unit_loops(op)}:
            raise NotExported("")
        combine, root = op.accumulation if op.reductions and op.accumulation else ("", op.body[0])
        lines = [
            f"{''.join(f'd{d}, ' for d in range(len(op.extents)))}= np.indices({op.extents}, sparse=True)"
        ]
        names: dict[Scalar, str] = {}
        for scalar in root.walk():
            if scalar.op == "outer":
                names[scalar] = self.name(scalar.value)
            else:
                names[scalar] = f"s{len(lines) - 1}"
                lines.append(
                    f"{names[scalar]} = {self._scalar(op, scalar, [names[arg] for arg in scalar.args])}"
                )
        order = [d for d in written if d is not None]
        order += [d for d in range(len(op.extents)) if d not in order]
        shape, init = shape_of(op.inits[0]), op.inits[0]
        points = f"np.broadcast_to({names[root]}, {op.extents}).transpose({order})"
        if not combine:
            return [*lines[not op.extents :], f"{points}.reshape({shape})"]
        function = f"np.{_FUNCTIONS[combine.partition('.')[2]]}"
        terms = f"{function}.reduce({points}.reshape({(*shape, -1)}), -1, {dtype_of(init.type.element)})"
        return [*lines, f"{function}({self.name(init)}, {terms})"]

    def _scalar(self, op: Structured, scalar: Scalar, args: Sequence[str]) -> str:
        match scalar.op:
            case "operand":
                name, indices = self.name(op.operands[scalar.value]), op.maps[scalar.value]
                return f"{name}[{', '.join(map(_index, indices))}]" if indices else name
            case "index":
                return f"d{scalar.value}"
            case "constant":
                return literal(scalar.value, scalar.element)
            case "tensor.extract":
                return f"{args[0]}[{', '.join(args[1:]) or '()'}]"
        return _call(scalar.op, scalar.attributes, args, [arg.element for arg in scalar.args], scalar.element)


def _unit_loops(op: Structured) -> list[int]:
    return [d for d, extent in enumerate(op.extents) if extent == 1]


def _index(index: Index) -> str:
    if not index.operands:
        return str(index)
    left, right = map(_index, index.operands)
    return f"({left} { {'+': '+', '*': '*', 'mod': '%', 'floordiv': '//'}[index.op] } {right})"


def _window(op: Op, offsets: Sequence[str]) -> str:
    sizes, strides, moving = op.attributes["static_sizes"], op.attributes["static_strides"], iter(offsets)
    if _DYNAMIC in (*sizes, *strides):
        raise NotExported("")
    starts = [next(moving) if each == _DYNAMIC else each for each in op.attributes["static_offsets"]]
    return ", ".join(
        f"{at} : {at} + {size * step} : {step}" for at, size, step in zip(starts, sizes, strides)
    )


def _call(
    op: str, attributes: Mapping[str, Any], args: Sequence[str], elements: Sequence[str], element: str
) -> str:
    """One op of `arith` or `math`."""
    name, dtype = op.partition(".")[2], dtype_of(element)
    unsigned = [
        f"{arg}.astype({dtype_of(each).replace('np.int', 'np.uint')})" for arg, each in zip(args, elements)
    ]
    if name == "cmpi":
        predicate = CmpIPredicate(attributes["predicate"].value).name
        return f" {_RELATIONS[predicate[-2:]]} ".join(unsigned if predicate.startswith("u") else args)
    if name == "cmpf":
        kind, relation = (
            (predicate := CmpFPredicate(attributes["predicate"].value).name)[0],
            predicate[1:].lower(),
        )
        if predicate in ("UNE", "OEQ") or (kind == "O" and relation != "ne"):
            return f" {_RELATIONS[relation]} ".join(args)
        if relation in ("eq", "ne"):
            return f"{'~' * (kind == 'U')}(({args[0]} < {args[1]}) | ({args[0]} > {args[1]}))"
        return f"~({f' {_RELATIONS[_OPPOSITES[relation]]} '.join(args)})"
    if name in _CASTS:
        sign = "-" * (elements[0] == "i1")
        return (
            f"{sign}({args[0]} & 1).astype({dtype})"
            if element == "i1"
            else f"{sign}{args[0]}.astype({dtype})"
        )
    if name in _UNSIGNED_CASTS:
        return f"{unsigned[0]}.astype({dtype})"
    if name in _UNSIGNED:
        return f"np.{_UNSIGNED[name]}({', '.join(unsigned)}).astype({dtype})"
    if name == "divsi":
        return f"({args[0]} - np.fmod({args[0]}, {args[1]})) // {args[1]}"
    return f"1 / np.sqrt({args[0]})" if name == "rsqrt" else f"np.{_FUNCTIONS[name]}({', '.join(args)})"
