"""The labels that users put on ops, and the lines that ops came from."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from iree.compiler import ir

from ..errors import Location

# Attributes that define an op, and so are nobody's tag.
INHERENT = frozenset(
    {
        *("indexing_maps", "iterator_types", "operandSegmentSizes", "linalg.memoized_indexing_maps"),
        *("strides", "dilations", "dimension", "dimensions", "permutation", "cast", "kind", "dim", "nofold"),
        *("static_low", "static_high", "static_offsets", "static_sizes", "static_strides", "value"),
        *("reassociation", "static_output_shape", "inner_dims_pos", "outer_dims_perm", "static_inner_tiles"),
    }
)


def plain(attribute: ir.Attribute) -> Any:
    """An attribute as a Python value where there is a natural one, and otherwise as its text."""
    if isinstance(attribute, ir.UnitAttr):
        return True
    if isinstance(attribute, ir.BoolAttr | ir.IntegerAttr | ir.FloatAttr | ir.StringAttr):
        return attribute.value
    if isinstance(attribute, ir.DictAttr):
        return {attribute[i].name: plain(attribute[i].attr) for i in range(len(attribute))}
    if isinstance(attribute, ir.ArrayAttr):
        return [plain(item) for item in attribute]
    if isinstance(attribute, ir.DenseI64ArrayAttr | ir.DenseI32ArrayAttr):
        return list(attribute)
    return str(attribute)


def attribute(value: Any) -> ir.Attribute:
    """A Python value as an attribute: the inverse of `plain`. A string stays a string."""
    if isinstance(value, ir.Attribute):
        return value
    if isinstance(value, bool):
        return ir.BoolAttr.get(value)
    if isinstance(value, int):
        return ir.IntegerAttr.get(ir.IntegerType.get_signless(64), value)
    if isinstance(value, float):
        return ir.FloatAttr.get(ir.F64Type.get(), value)
    if isinstance(value, str):
        return ir.StringAttr.get(value)
    if isinstance(value, Mapping):
        return ir.DictAttr.get({name: attribute(item) for name, item in value.items()})
    return ir.UnitAttr.get() if value is None else ir.ArrayAttr.get(list(map(attribute, value)))


def read_tags(attributes: Mapping[str, ir.Attribute], locations: Iterable[ir.Location]) -> dict[str, Any]:
    """Scope names in the locations, keys of dictionary attributes, and the attributes themselves."""
    tags: dict[str, Any] = {}
    for part in (part for location in locations for part in location_parts(location)):
        if isinstance(part, ir.NameLoc):
            # JAX and ONNX write nested scopes as a path.
            tags |= dict.fromkeys([part.name_str, *filter(None, part.name_str.split("/"))], True)
        elif isinstance(part, ir.FusedLoc) and part.metadata is not None:
            metadata = plain(part.metadata.maybe_downcast())
            tags |= metadata if isinstance(metadata, dict) else {}
    own = {name: plain(value) for name, value in attributes.items() if name not in INHERENT}
    for value in own.values():
        if isinstance(value, dict):
            tags |= value
    return tags | own


def read_line(location: ir.Location) -> Location | None:
    files = (part for part in location_parts(location) if isinstance(part, ir.FileLineColLoc))
    return next((Location(part.filename, part.start_line) for part in files), None)


def location_parts(location: ir.Location) -> Iterator[ir.Location]:
    stack = [location]
    while stack:
        part = stack.pop()
        yield part
        if isinstance(part, ir.NameLoc):
            stack.append(part.child_loc)
        elif isinstance(part, ir.CallSiteLoc):
            stack += [part.caller, part.callee]
        elif isinstance(part, ir.FusedLoc):
            stack += reversed(part.locations)
