"""A Halide pipeline as a shared library: unlike its JIT code, that can be kept between runs."""

import ctypes
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import halide as hl
import numpy as np

TARGET = hl.get_host_target().with_feature(hl.TargetFeature.NoBoundsQuery)
_FLOAT_CODE = 2
# Halide's own handler aborts. With this one a refused call writes nothing, and fails the check of results.
_IGNORE_ERROR = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p)(lambda context, message: None)


class _Buffer(ctypes.Structure):
    """halide_buffer_t, from HalideRuntime.h."""

    _fields_ = (
        ("device", ctypes.c_uint64),
        ("device_interface", ctypes.c_void_p),
        ("host", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("dimensions", ctypes.c_int32),
        ("dim", ctypes.c_void_p),
        ("padding", ctypes.c_void_p),
    )

    def __init__(self, array: np.ndarray) -> None:
        axes = [
            (0, extent, stride // array.itemsize, 0) for extent, stride in zip(array.shape, array.strides)
        ]
        self.array, self.axes = array, np.array(axes[::-1], np.int32)
        super().__init__(
            host=array.ctypes.data,
            code=_FLOAT_CODE,
            bits=32,
            lanes=1,
            dimensions=array.ndim,
            dim=self.axes.ctypes.data,
        )


def fix_layout(buffer: hl.OutputImageParam, extents: Sequence[int]) -> None:
    """Tell the compiler a dense buffer's sizes, which the other contenders also know."""
    stride = 1
    for axis, extent in enumerate(extents):
        buffer.dim(axis).set_bounds(0, extent).set_stride(stride)
        stride *= extent
    buffer.set_host_alignment(64)


def build(output: hl.Func, source: hl.ImageParam) -> bytes:
    with TemporaryDirectory() as folder:
        code, library = Path(folder, "pipeline.o"), Path(folder, "pipeline.so")
        output.compile_to_object(str(code), [source], "pipeline", TARGET)
        # Symbolic binding keeps the library on its own copy of Halide's runtime.
        subprocess.run(["cc", "-shared", "-Wl,-Bsymbolic", code, "-o", library], check=True)
        return library.read_bytes()


def bind(path: Path, arrays: Sequence[np.ndarray], threads: int) -> Callable[[], object]:
    """A call of the library's pipeline on these float32 arrays."""
    library = ctypes.CDLL(str(path))
    library.halide_set_error_handler(_IGNORE_ERROR)
    library.halide_set_num_threads(threads)
    pipeline, buffers = library.pipeline, [ctypes.byref(_Buffer(array)) for array in arrays]
    return lambda: pipeline(*buffers)
