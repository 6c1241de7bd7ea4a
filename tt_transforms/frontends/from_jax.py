"""JAX functions and exports, to StableHLO."""

import inspect
import traceback
from collections.abc import Sequence
from typing import Any

from iree.compiler import ir

from ..errors import PayloadError, require_extra
from .blame import blaming, package_of
from .parsing import parse
from .tracing.tracer import leaves
from .walking import children

_PACKAGES = ("jax", "jaxlib", "flax")


def is_from_jax(thing: Any) -> bool:
    """Whether it is one of JAX's modules, functions or objects."""
    owners = (
        getattr(thing, "__module__", None),
        thing.__name__ if inspect.ismodule(thing) else None,
        type(thing).__module__,
    )
    return any(isinstance(owner, str) and owner.partition(".")[0] in _PACKAGES for owner in owners)


def mentions_jax(function: Any, examples: Sequence[Any]) -> bool:
    names = inspect.getclosurevars(function) if inspect.isfunction(function) else None
    used = [*names.globals.values(), *names.nonlocals.values()] if names else []
    return any(map(is_from_jax, [function, *leaves(examples), *used]))


def raised(problem: BaseException) -> bool:
    """Whether the exception came out of JAX, which may have taken its frames off and left a note instead."""
    packages = {package_of(frame) for frame, _ in traceback.walk_tb(problem.__traceback__)}
    return "jax" in packages or any("JAX" in note for note in getattr(problem, "__notes__", ()))


def read_artifact(content: bytes, name: str) -> ir.Module:
    jax = require_extra("jax", "jax")
    with blaming(f"cannot read {name} as a jax.export artifact"):
        return _from_export(jax.export.deserialize(bytearray(content)), name)


def read_portable_artifact(content: bytes, name: str) -> ir.Module:
    """VHLO as StableHLO. IREE can only take it all the way to linalg, with no stop to mend it."""
    require_extra("jax", "jax")
    from jax.extend.mlir import deserialize_portable_artifact
    from jax.interpreters import mlir

    with blaming(f"cannot read {name} as a portable StableHLO artifact"), mlir.make_ir_context() as context:
        text = deserialize_portable_artifact(content, context).operation.get_asm(
            binary=True, enable_debug_info=True
        )
    return parse(text, name)


def to_stablehlo(source: Any, examples: Sequence[Any], name: str) -> ir.Module:
    """From a function and its example arguments, or from what `jax.export.export` or `lower` gave."""
    jax = require_extra("jax", "jax")
    with blaming(f"JAX cannot export {name}"):
        if isinstance(source, jax.stages.Lowered):
            return parse(source.as_text(debug_info=True).encode(), name)
        if not isinstance(source, jax.export.Exported):
            jitted = source if isinstance(source, jax.stages.Wrapped) else jax.jit(source)
            source = jax.export.export(jitted, platforms=["cpu"])(*examples)
        return _from_export(source, name)


def _from_export(exported: Any, name: str) -> ir.Module:
    if len(exported.platforms) > 1:
        raise PayloadError(f"{name} is exported for {' and '.join(exported.platforms)}: export it for one")
    module = parse(exported.mlir_module().encode(), name)
    if len(exported.module_kept_var_idx) < len(exported.in_avals):
        _restore_unused_arguments(module, exported)
    return module


def _restore_unused_arguments(module: ir.Module, exported: Any) -> None:
    """JAX drops them, but the user will still pass them."""
    from jax.interpreters import mlir

    with mlir.make_ir_context(), mlir.ir.Location.unknown():
        spellings = [str(mlir.dtype_to_ir_type(aval.dtype)) for aval in exported.in_avals]
    main = next(
        op for op in children(module.operation) if op.name == "func.func" and op.opview.name.value == "main"
    )
    block = main.regions[0].blocks[0]
    with module.context, main.location:
        kept = dict(zip(exported.module_kept_var_idx, block.arguments))
        for number, (aval, element) in enumerate(zip(exported.in_avals, spellings)):
            shape = [
                size if isinstance(size, int) else ir.ShapedType.get_dynamic_size() for size in aval.shape
            ]
            argument = block.add_argument(
                ir.RankedTensorType.get(shape, ir.Type.parse(element)), main.location
            )
            if number in kept:
                kept[number].replace_all_uses_with(argument)
        for _ in kept:
            block.erase_argument(0)
        signature = ir.FunctionType.get([each.type for each in block.arguments], main.opview.type.results)
        main.attributes["function_type"] = ir.TypeAttr.get(signature)
        main.attributes["arg_attrs"] = ir.ArrayAttr.get([ir.DictAttr.get({})] * len(block.arguments))
