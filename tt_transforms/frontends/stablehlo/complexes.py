"""Sizes and quotients of complex numbers. IREE squares their parts, which overflows or underflows early."""

from iree.compiler import ir

from .building import both, compare, hlo, integer, select, tensor_of


def takes_complex(op: ir.Operation) -> bool:
    return isinstance(op.operands[0].type.element_type, ir.ComplexType)


def size(op: ir.Operation) -> list[ir.Value]:
    scale, is_usable = _scale(op.operands[0])
    real, imaginary = (_same("divide", part, scale) for part in _parts(op.operands[0]))
    root = _same("sqrt", _same("add", _same("multiply", real, real), _same("multiply", imaginary, imaginary)))
    return [select(is_usable, _same("multiply", scale, root), scale)]


def scale_quotient(op: ir.Operation) -> None:
    scale, is_usable = _scale(op.operands[1])
    for number, z in enumerate(op.operands):
        parts = (select(is_usable, _same("divide", part, scale), part) for part in _parts(z))
        op.operands[number] = hlo("complex", z.type, *parts)


def _same(name: str, *operands: ir.Value) -> ir.Value:
    return hlo(name, operands[0].type, *operands)


def _parts(z: ir.Value) -> list[ir.Value]:
    type_ = tensor_of(z.type.shape, z.type.element_type.element_type)
    return [hlo(name, type_, z) for name in ("real", "imag")]


def _scale(z: ir.Value) -> tuple[ir.Value, ir.Value]:
    """The size of the larger part, and whether that is finite and not 0."""
    larger = _same("maximum", *(_same("abs", part) for part in _parts(z)))
    is_finite = hlo("is_finite", tensor_of(z.type.shape, integer(1)), larger)
    return larger, both(is_finite, compare("NE", larger, _same("negate", larger)))
