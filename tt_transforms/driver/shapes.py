"""Fixing the sizes that a payload leaves open."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from .. import frontends
from ..errors import UsageError
from ..frontends.files import as_file
from ..frontends.from_onnx import is_onnx
from ..frontends.specialisation import specialise
from ..program import Program
from ..targets.signature import Signature

Shapes = Sequence[Sequence[int]]


class _Described(NamedTuple):
    shape: tuple[int, ...]
    dtype: Any = None


def load_payload(
    payload: Any, examples: Sequence[Any] = (), shapes: Shapes | None = None, weights: Any = None
) -> Program:
    """`frontends.load`, for arguments of these shapes if there are any."""
    if not shapes:
        return frontends.load(payload, *examples, weights=weights)
    if not all(isinstance(shape, Sequence) and all(map(_is_size, shape)) for shape in shapes):
        raise UsageError(f"shapes must be a list of tuples of sizes, one for each argument, not {shapes!r}")
    wanted = [tuple(map(int, shape)) for shape in shapes]
    file = None if payload == "-" else as_file(payload)
    if type(payload).__name__ == "ModelProto" or (file and is_onnx(file)):
        return frontends.load(payload, *map(_Described, wanted))  # which also works out what depends on them
    return _with_shapes(frontends.load(payload, *examples, weights=weights), wanted)


def _is_size(size: Any) -> bool:
    return isinstance(size, Integral) and 0 <= int(size) <= np.iinfo(np.int32).max


def _with_shapes(program: Program, shapes: Sequence[tuple[int, ...]]) -> Program:
    signature = Signature.of(program)
    if len(shapes) != len(signature.inputs):
        raise UsageError(f"{signature} needs a shape for each argument, but got {len(shapes)}")
    signature.check([_Described(shape, type_.dtype) for shape, type_ in zip(shapes, signature.inputs)])
    return specialise(program, [_Described(shape) for shape in shapes])
