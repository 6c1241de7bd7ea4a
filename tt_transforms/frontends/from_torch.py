"""PyTorch modules, exported programs and .pt2 files, to linalg. PyTorch is imported only if it is needed."""

import inspect
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from iree.compiler import ir

from ..errors import require_extra
from .files import File

_ZIP_MAGIC = b"PK\x03\x04"


def is_from_torch(source: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(source, torch.nn.Module | torch.export.ExportedProgram)


def is_archive(file: File) -> bool:
    return file.head.startswith(_ZIP_MAGIC)


def with_defaults(source: Any, examples: Sequence[Any], keywords: Mapping[str, Any]) -> Mapping[str, Any]:
    """Unless told not to, a model of `transformers` also returns a cache object, which cannot be exported."""
    if not getattr(getattr(source, "config", None), "use_cache", False):
        return keywords
    left_open = list(inspect.signature(source.forward).parameters)[len(examples) :]
    return (
        {**keywords, "use_cache": keywords.get("use_cache", False)} if "use_cache" in left_open else keywords
    )


def to_linalg(
    source: Any, examples: Sequence[Any], keywords: Mapping[str, Any], name: str, weights: Path | None
) -> ir.Module:
    """From a module and its examples, from what `torch.export.export` gave, or from a file of that."""
    torch = require_extra("torch", "torch")
    from .torch import exporting, graphs, outside

    if isinstance(source, File):
        source = exporting.read(source)
    elif isinstance(source, torch.nn.Module):
        source = exporting.export(source, examples, keywords, name)
    graph = exporting.graph_of(source)
    return graphs.to_module(outside.with_weights_from(weights, graph) if weights else graph)
