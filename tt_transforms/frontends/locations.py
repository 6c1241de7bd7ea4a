"""Locations that point at the user's line, and carry the user's names for an op."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from iree.compiler import ir

from ..program.tags import location_parts
from .walking import every_op

JAX_METADATA = "mhlo.frontend_attributes"
# JAX wraps a scope's name in each transformation applied around it: "transpose(jvp(layer))".
_TRANSFORMED = re.compile(r"(?:jvp|transpose|vmap|pmap)\((.*)\)")


def named(names: Iterable[str], place: ir.Location) -> ir.Location:
    """`place`, with each of `names` as a tag."""
    for name in filter(None, names):
        place = ir.Location.name(name, place, context=place.context)
    return place


def rename_file(module: ir.Module, old: str, new: str) -> None:
    if old == new:
        return
    for op in every_op(module.operation):
        place = op.location
        if isinstance(place, ir.FileLineColLoc) and place.filename == old:
            op.location = ir.Location.file(new, place.start_line, place.start_col, context=module.context)


def carry_jax_tags(module: ir.Module) -> None:
    """Reduce each location that JAX wrote to the user's scopes, metadata and line.

    As written, it also names the primitive and every Python frame, which would all pass for tags.
    """
    is_from_jax = "mhlo.num_partitions" in module.operation.attributes
    with module.context:
        for op in every_op(module.operation):
            if is_from_jax and not isinstance(op.location, ir.FileLineColLoc):
                parts = list(location_parts(op.location))
                place = next((part for part in parts if isinstance(part, ir.FileLineColLoc)), None)
                op.location = named(_scopes(parts), place or ir.Location.unknown())
            if JAX_METADATA in op.attributes:
                # Merging drops the attribute itself, and so does the lowering of a matrix product.
                for part in every_op(op):
                    part.location = ir.Location.fused([part.location], op.attributes[JAX_METADATA])


def _scopes(parts: Iterable[ir.Location]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, ir.NameLoc):
            *scopes, _primitive = map(_untransformed, part.name_str.split("/"))
            yield "/".join(scope for scope in scopes if scope and not scope.startswith(("jit(", "pjit(")))


def _untransformed(scope: str) -> str:
    while match := _TRANSFORMED.fullmatch(scope):
        scope = match[1]
    return scope


def has_tags(module: ir.Module) -> bool:
    """Whether printing the module without its locations would lose tags."""
    return any(
        isinstance(part, ir.NameLoc) or (isinstance(part, ir.FusedLoc) and part.metadata is not None)
        for op in every_op(module.operation)
        for part in location_parts(op.location)
    )


def paths_to(module_path: str) -> list[str]:
    """An op in PyTorch's "layer1.0.conv1" is also in "layer1.0" and in "layer1"."""
    return list(accumulate(module_path.split("."), lambda outer, inner: f"{outer}.{inner}"))
