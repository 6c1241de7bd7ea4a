"""Sums of a few products of bytes or of bf16, by the CPU's dot products. The products are exact."""

from collections.abc import Collection

from iree.compiler import ir

from .....formula.expr import Load, Reduce, bf16_factors, byte_factors
from .....formula.indices import affine
from .code import Code, describe
from .memory import Memory

FEATURES = ("avx512vnni", "avxvnni", "avx512bf16", "sse4a")
"""Those that decide which dot products are used."""


def dot_length(node: Reduce, features: Collection[str], lanes: int) -> int | None:
    """How many terms of a sum the machine takes at once: four with VNNI and an unsigned side, or two."""
    if (pair := byte_factors(node)) is None:
        return 2 if bf16_factors(node) and _has_quick_bf16(features, lanes) else None
    return 4 if _has_vnni(features, lanes) and pair[0].name != pair[1].name else 2


def dot(
    code: Code, memory: Memory, node: Reduce, total: ir.Value, features: Collection[str]
) -> ir.Value | None:
    """The total with the terms along the reduction's last axis added, if they lie side by side in memory."""
    pair, inner, lane = byte_factors(node), node.over[-1], node.lane
    if lane is None or inner.extent not in (2, 4):
        return None
    halves = bf16_factors(node) if inner.extent == dot_length(node, features, lane.size) else None
    sites = [side.args[0] for side in pair] if pair else halves
    if sites is None:
        return None
    count, sides = inner.size, []
    for site in sites:
        if not isinstance(site, Load) or memory.buffers[site.array].element != site.array.element:
            return None
        address = memory.buffers[site.array].address(site.at)
        if address.stride(inner) != 1 or address.stride(lane) not in (0, count):
            return None
        sides.append((site, address.substitute({inner: affine(0), lane: affine(0)})))
    width, values = count * lane.size, []
    for site, start in sides:
        read = memory.read(site.array, start, width if site.lane else count)
        read = read if pair else _as_words(code, read)
        values.append(read if site.lane else _repeated(code, read, lane.size))
    if pair is None:
        return _bf16_dot(code, total, *values)
    if count == 4 == dot_length(node, features, lane.size):
        unsigned, signed = values if pair[0].name == "arith.extui" else values[::-1]
        return _intrinsic(code, f"llvm.x86.avx512.vpdpbusd.{32 * lane.size}", total, unsigned, signed)
    # LLVM knows this pattern as pmaddwd.
    wide = [code.op(side.name, code.type("i32", width), value) for side, value in zip(pair, values)]
    products = code.same("arith.muli", *wide)
    parts = [code.shuffle(products, products, range(n, width, count)) for n in range(count)]
    for first, second in zip(parts[::2], parts[1::2]):
        total = code.same("arith.addi", total, code.same("arith.addi", first, second))
    return total


def _repeated(code: Code, terms: ir.Value, lanes: int) -> ir.Value:
    picks = list(range(describe(terms)[1] or 1)) * lanes
    return code.once(("repeated", terms, lanes), lambda: code.shuffle(terms, terms, picks))


def _as_words(code: Code, halves: ir.Value) -> ir.Value:
    words = code.type("i32", (describe(halves)[1] or 0) // 2)
    return code.once(("words", halves), lambda: code.op("vector.bitcast", words, halves))


def _bf16_dot(code: Code, *operands: ir.Value) -> ir.Value:
    """IREE turns every bf16 into an integer, which LLVM's own form of this instruction does not take."""
    text = {"asm_string": "vdpbf16ps $3, $2, $0", "constraints": "=v,0,v,v"}
    attributes = {name: ir.StringAttr.get(each) for name, each in text.items()}
    return code.op("llvm.inline_asm", operands[0].type, *operands, **attributes)


def _has_quick_bf16(features: Collection[str], lanes: int) -> bool:
    """Only AMD's CPUs, which alone have SSE4a, do it as quickly as one multiply-add."""
    return "avx512bf16" in features and "sse4a" in features and lanes in (4, 8, 16)


def _has_vnni(features: Collection[str], lanes: int) -> bool:
    return ("avx512vnni" in features and lanes in (4, 8, 16)) or ("avxvnni" in features and lanes in (4, 8))


def _intrinsic(code: Code, name: str, *operands: ir.Value) -> ir.Value:
    return code.op(
        "llvm.call_intrinsic",
        operands[0].type,
        *operands,
        intrin=ir.StringAttr.get(name),
        operandSegmentSizes=ir.DenseI32ArrayAttr.get([len(operands), 0]),
        op_bundle_sizes=ir.DenseI32ArrayAttr.get([]),
    )
