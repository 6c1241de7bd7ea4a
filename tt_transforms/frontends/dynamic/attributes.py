"""StableHLO's own attributes, for which IREE's bindings have no classes."""

from collections import defaultdict

from iree.compiler import ir


def _body(attribute: ir.Attribute) -> str:
    return str(attribute).partition("<")[2].removesuffix(">")


def enum_case(attribute: ir.Attribute) -> str:
    return _body(attribute).split()[-1]


def dimension_numbers(attribute: ir.Attribute) -> defaultdict[str, list[int]]:
    """The axes under each name, for a dot, a gather or a scatter. They are spelled like a dictionary."""
    numbers: defaultdict[str, list[int]] = defaultdict(list)
    for entry in ir.Attribute.parse("{" + _body(attribute) + "}"):
        axes = entry.attr if isinstance(entry.attr, ir.ArrayAttr) else [entry.attr]
        numbers[entry.name] = [axis.value for axis in axes]
    return numbers


def layouts(attribute: ir.Attribute) -> list[list[str]]:
    """The names of the axes of a convolution's input, filter and result: "b", "f", "i", "o" or a digit."""
    return [part.partition("]")[0].split(", ") for part in _body(attribute).split("[")[1:]]


def numbers(op: ir.Operation, name: str, count: int, default: int = 1) -> list[int]:
    """An array of integers that may be left out."""
    if name not in op.attributes:
        return [default] * count
    return [int(op.attributes[name][number]) for number in range(count)]
