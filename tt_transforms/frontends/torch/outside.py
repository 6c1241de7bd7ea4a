"""Finding a module's weights in a safetensors file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from ...errors import PayloadError
from ...program.parameters import open_file
from .graphs import Graph, Input


def with_weights_from(file: Path, graph: Graph) -> Graph:
    """A weight is found by its values, since a wrapper or a loader may have renamed it.

    One on the meta device has none, and is found by the end of its name.
    """
    archive = open_file(file, "pt")
    stored = {key: archive.get_tensor(key) for key in archive.keys()}  # noqa: SIM118

    def key_of(weight: Input) -> str | None:
        alike = [
            key for key, x in stored.items() if (x.shape, x.dtype) == (weight.value.shape, weight.value.dtype)
        ]
        named = [
            key for key in alike if f".{weight.name}".endswith(f".{key}") or key.endswith(f".{weight.name}")
        ]
        if weight.value.is_meta:
            return max(named, key=len, default=None)
        if named and not any(_is_equal(stored[key], weight.value) for key in named):
            raise PayloadError(f"{weight.name} has other values than {named[0]} in {file}")
        return next((key for key in named or alike if _is_equal(stored[key], weight.value)), None)

    inputs = [each if each.value is None else replace(each, key=key_of(each)) for each in graph.inputs]
    if not any(each.key for each in inputs):
        raise PayloadError(
            f"{file} has none of the model's weights: their shapes, types and values must agree"
        )
    return replace(graph, inputs=inputs)


def _is_equal(a: Any, b: Any) -> bool:
    return torch.equal(*(x.detach().cpu().reshape(-1).view(torch.uint8) for x in (a, b)))
