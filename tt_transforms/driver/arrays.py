"""Arrays in .npy files. That format has no bf16, which is stored as f32."""

import io
import os
from collections.abc import Sequence
from typing import Any

import ml_dtypes
import numpy as np

from ..errors import Error
from ..program import Type
from ..toolchain import read_file, write_atomically


def load_array(path: str | os.PathLike[str], type_: Type | None) -> np.ndarray:
    """The array in a file, for a parameter of that type."""
    try:
        array = np.lib.format.read_array(io.BytesIO(read_file(path)), allow_pickle=False)
    except (ValueError, EOFError, MemoryError) as problem:
        raise Error(f"{path} is not an array saved by numpy.save: {problem}") from None
    if type_ is not None and type_.element == "bf16":
        if array.dtype == np.dtype("V2"):  # what numpy.save makes of a bf16 array
            return array.view(type_.dtype)
        if array.dtype == np.float32:
            return array.astype(type_.dtype)
    return array


def examples_of(inputs: Sequence[Any]) -> list[Any]:
    """Arrays, and the arrays in files, to fix a payload's open sizes with."""
    return [load_array(each, None) if isinstance(each, str | os.PathLike) else each for each in inputs]


def save_array(path: str | os.PathLike[str], array: Any) -> None:
    content = io.BytesIO()
    np.save(content, array.astype(np.float32) if array.dtype == ml_dtypes.bfloat16 else array)
    write_atomically(path, content.getvalue())
