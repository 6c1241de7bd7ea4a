"""Serving a module the weights that it has left in a safetensors file."""

from pathlib import Path

import iree.runtime as rt

from ...errors import UsageError
from ...program.parameters import check_file
from ..signature import Signature
from .context import Modules


def with_weights(signature: Signature, others: Modules | None) -> Modules | None:
    """What the module imports: IREE's server of parameters if it needs that, and any `others`."""
    if not signature.parameters:
        return others
    if signature.weights is None:
        raise UsageError(
            f"@{signature.name} keeps weights such as {signature.parameters[0].key} outside the IR: "
            "name their file with tt.load(..., weights=FILE) or tt-schedule import --weights FILE"
        )
    check_file(Path(signature.weights), signature.parameters)
    index = rt.ParameterIndex()
    index.load(signature.weights)
    providers = [index.create_provider(scope) for scope in {each.scope for each in signature.parameters}]
    return lambda instance, device: [
        rt.create_io_parameters_module(instance, *providers),
        *(others(instance, device) if others else ()),
    ]
