"""Scalar ops on vectors, and ways of combining many values."""

from collections.abc import Callable, Sequence

from iree.compiler import ir

from .....formula.softmax import POWERS
from ... import numerics
from .code import Code, describe

Join = Callable[[ir.Value, ir.Value], ir.Value]
_Shared = tuple[ir.Value, list[int]]


def compute(
    code: Code, name: str, result: ir.Type, args: Sequence[ir.Value], detail: int | str | None
) -> ir.Value:
    if name == "round":
        return numerics.round_to(args[0], code.type(str(detail)))
    if name in ("arith.maximumf", "arith.minimumf"):
        return _extreme(code, "ogt" if "max" in name else "olt", *args)
    if not isinstance(detail, int):
        return numerics.expand(name, args, result)
    if name in POWERS:
        return numerics.power_from(name, args[0], detail)
    return code.op(name, result, *args, predicate=ir.IntegerAttr.get(code.type("i64"), detail))


def combine(code: Code, name: str, total: ir.Value, term: ir.Value) -> ir.Value:
    return compute(code, name, total.type, (term, total), None)


def fold(code: Code, join: Join, vector: ir.Value) -> ir.Value:
    """Combine a vector's lanes, by halves."""
    width = describe(vector)[1]
    assert width is not None
    if width == 1:
        return lane(code, vector, 0)
    half = width // 2
    low, high = (code.shuffle(vector, vector, range(start, start + half)) for start in (0, half))
    total = fold(code, join, join(low, high))
    return join(total, lane(code, vector, width - 1)) if width % 2 else total


def fold_each(code: Code, join: Join, vectors: Sequence[ir.Value]) -> list[ir.Value]:
    """Each vector's `fold`. Once halved, two share a register, so the later rounds serve many at once."""
    width = describe(vectors[0])[1]
    assert width is not None
    if width & (width - 1) or len(vectors) == 1:
        return [fold(code, join, each) for each in vectors]
    # For each register, whose partial result each lane holds.
    registers = [(each, [number] * width) for number, each in enumerate(vectors)]
    for distance in (1 << n for n in range(width.bit_length() - 1)):
        pairs = zip(registers[::2], [*registers[1::2], None])
        registers = [_halved(code, join, *pair, distance) for pair in pairs]
    found = {number: (each, place) for each, owners in registers for place, number in enumerate(owners)}
    return [lane(code, *found[number]) for number in range(len(vectors))]


def _halved(code: Code, join: Join, first: _Shared, second: _Shared | None, distance: int) -> _Shared:
    """Lanes that lie so far apart are joined. The first's results take the lower lane of each pair."""
    (left, left_owners), (right, right_owners) = first, second or first
    width = len(left_owners)
    kept = [width + n if n & distance else n for n in range(width)]
    swapped = [width + (n ^ distance) if n & distance else n ^ distance for n in range(width)]
    joined = join(code.shuffle(left, right, kept), code.shuffle(left, right, swapped))
    return joined, [[*left_owners, *right_owners][n] for n in kept]


def tree(join: Join, values: Sequence[ir.Value]) -> ir.Value:
    """Join values in pairs, for the shortest chain of dependencies."""
    half = len(values) // 2
    return join(tree(join, values[:half]), tree(join, values[half:])) if half else values[0]


def lane(code: Code, vector: ir.Value, position: int) -> ir.Value:
    where = ir.DenseI64ArrayAttr.get([position])
    return code.op("vector.extract", code.type(describe(vector)[0]), vector, static_position=where)


def _extreme(code: Code, predicate: str, first: ir.Value, second: ir.Value) -> ir.Value:
    either = code.bounded(predicate, second, first)
    return code.same("arith.select", code.compare("uno", first, first), first, either)
