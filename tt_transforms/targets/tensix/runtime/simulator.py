"""Running a kernel's source on Tenstorrent's functional simulator, in this process."""

import builtins
import contextlib
import copy
import io
import tempfile
import threading
import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from ....errors import ToolError, require_extra
from ..devices import TILE, TILE_BYTES
from .card import Launch

_LOCK = threading.Lock()  # the simulator's state is global


def simulate(launch: Launch, inputs: Sequence[np.ndarray]) -> tuple[list[np.ndarray], int]:
    """The outputs, and the bytes that the simulator's trace saw move to and from DRAM."""
    with _LOCK, tempfile.TemporaryDirectory() as folder:
        sim, torch = _simulator(), require_extra("torch", "tensix")
        dtype = torch.float32 if launch.data_format == "f32" else torch.bfloat16
        # A block that the kernel failed to write would show as NaN.
        arrays = [*inputs, *(np.full(shape, np.nan, np.float32) for shape in launch.outputs)]
        tensors = [sim.ttnn.from_torch(torch.tensor(array), dtype=dtype) for array in arrays]
        operation = _load(launch, Path(folder))
        sim.context.reset_context()
        sim.trace.set_tracing(frozenset(["copy"]))
        try:
            # Budgets were checked against the device; the simulator's own limits are one architecture's.
            with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
                operation(*tensors)
        except Exception as problem:
            # The simulator fails while it formats an error, so the cause is the earlier exception.
            cause = problem.__context__ if isinstance(problem, FileNotFoundError) else problem
            raise ToolError(
                f"{launch.name} failed on the simulator: {cause or 'a deadlock, or a refused pattern'}"
            ) from problem
        finally:
            sim.trace.set_tracing(frozenset())
        events = sim.context.get_context().trace_events
        moved = sum(event.data.get("tiles", 0) for event in events if event.event == "copy_end")
        sim.context.reset_context()
        outputs = [sim.ttnn.to_torch(tensor).float().numpy() for tensor in tensors[len(inputs) :]]
        return outputs, moved * TILE_BYTES[launch.data_format]


@cache
def _simulator() -> Any:
    """Importing it sets an environment variable and rebinds torch's 16-bit types; neither may last."""
    require_extra("torch", "tensix")
    with mock.patch.dict("os.environ"):
        sim = require_extra("ttl.sim", "tensix")
    sim.ttnn.set_disable_float32_promotion(True)
    return sim


def _load(launch: Launch, folder: Path) -> Any:
    """The operation, with `import ttl` bound to the simulator. It reads the source, which must be a file."""
    path = folder / f"{launch.name}.py"
    path.write_text(launch.source, encoding="utf-8")

    def import_(name: str, *arguments: Any) -> Any:
        return _compiler_spelling() if name == "ttl" else builtins.__import__(name, *arguments)

    module = {"__name__": launch.name, "__builtins__": vars(builtins) | {"__import__": import_}}
    exec(compile(launch.source, path, "exec"), module)
    return module[launch.name]


@cache
def _compiler_spelling() -> Any:
    """The simulator's `ttl`, taking the arguments that the compiler's does where the two differ."""
    sim, torch = _simulator(), require_extra("torch", "tensix")
    ttl = copy.copy(sim.ttl)
    ttl.math, ttl.block = copy.copy(ttl.math), copy.copy(ttl.block)

    def with_shape(reduce: Any) -> Any:
        return lambda block, dims: reduce(
            block, dims, [1 if d in dims else n for d, n in enumerate(block.shape)]
        )

    def fill(value: float, shape: Sequence[int], dtype: Any) -> Any:
        numbers = torch.full([size * TILE for size in shape], value, dtype=torch.float64).to(dtype)
        return sim.dfb.Block.from_tensor(sim.ttnn.Tensor(numbers))

    def scale(block: Any, factor: float) -> Any:
        return block * fill(factor, block.shape, block.to_tensor().to_torch().dtype)

    def buffer_like(tensor: Any, shape: Sequence[int], block_count: int) -> Any:
        """The compiler takes only the data format from `tensor`, which may be smaller than a block."""
        model = torch.empty(1, dtype=tensor.dtype).expand([size * TILE for size in shape])
        return sim.ttl.make_dataflow_buffer_like(sim.ttnn.Tensor(model), shape, block_count)

    ttl.math.reduce_sum, ttl.math.reduce_max = (
        with_shape(ttl.math.reduce_sum),
        with_shape(ttl.math.reduce_max),
    )
    ttl.block.fill, ttl.make_dataflow_buffer_like = fill, buffer_like
    sim.dfb.Block.__rmul__ = scale
    ttl.operation = lambda options, **arguments: sim.ttl.operation(**arguments)
    return ttl
