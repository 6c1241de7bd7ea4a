"""A device that is Tenstorrent's functional simulator, in this process.

The simulator runs the kernels. It lacks ttnn's layout ops, for which NumPy stands in.
"""

import builtins
import contextlib
import copy
import io
import tempfile
import threading
import warnings
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from ....errors import ToolError, require_extra
from ..devices import TILE, TILE_BYTES
from ..placement.commands import Launch, Rearrange, Tensor
from ..placement.views import View

_LOCK = threading.Lock()  # the simulator's state is global


class Simulator:
    """It has the methods of `Card`, and counts the bytes that move to and from DRAM."""

    def __init__(self) -> None:
        self.dram_bytes: Counter[str] = Counter()
        """By kernel, from the simulator's trace; and under "layout", every tile that a layout op touches."""
        self._arrays: dict[str, Any] = {}
        self._operations: dict[str, Any] = {}
        self._folder = tempfile.TemporaryDirectory()

    def allocate(self, tensor: Tensor) -> None:
        torch = require_extra("torch", "tensix")
        dtype = torch.float32 if tensor.data_format == "f32" else torch.bfloat16
        self._arrays[tensor.name] = torch.zeros(tensor.shape, dtype=dtype)

    def write(self, tensor: Tensor, array: np.ndarray) -> None:
        array = _as_bfp8(array) if tensor.data_format == "bfp8_b" else array
        self._arrays[tensor.name].copy_(require_extra("torch", "tensix").tensor(np.ascontiguousarray(array)))

    def read(self, tensor: Tensor) -> np.ndarray:
        return self._arrays[tensor.name].float().numpy().copy()

    def rearrange(self, tensor: Tensor, view: View) -> None:
        def on_device(each: View) -> View | None:
            return each.inputs[0].pad(each.shape) if each.op == "extend" else None

        self.write(tensor, view.rebuilt(on_device).evaluate(self.read))
        self.dram_bytes["layout"] += sum(Rearrange(tensor, view).passes)

    def clone(self, tensor: Tensor, original: Tensor) -> None:
        self._arrays[tensor.name] = self._arrays[original.name].clone()
        self.dram_bytes["layout"] += 2 * tensor.bytes

    def free(self, tensor: Tensor) -> None:
        del self._arrays[tensor.name]

    def is_finite(self, tensor: Tensor) -> bool:
        self.dram_bytes["layout"] += tensor.bytes
        return bool(self._arrays[tensor.name].isfinite().all())

    def launch(self, launch: Launch, source: str) -> None:
        given = [*launch.inputs, *launch.outputs]
        with _LOCK:
            arguments = [_simulator().ttnn.Tensor(self._arrays[tensor.name]) for tensor in given]
            if source not in self._operations:
                path = Path(self._folder.name, f"{launch.kernel}_{len(self._operations)}.py")
                self._operations[source] = _load(launch.kernel, source, path)
            events = _trace(launch.kernel, self._operations[source], arguments)
            tensors = {
                getattr(each, "_name", None): tensor for each, tensor in zip(arguments, given)
            }  # it names them
            for event in events:
                if event.event == "copy_end" and "tensor" in event.data:
                    tensor = tensors[event.data["tensor"]]
                    moved = event.data["tiles"] * TILE_BYTES[tensor.data_format]
                    self.dram_bytes[launch.kernel] += moved if tensor.memory == "DRAM" else 0


def _trace(name: str, operation: Any, arguments: Sequence[Any]) -> list[Any]:
    """Run an operation, and return its copies."""
    sim = _simulator()
    sim.context.reset_context()
    sim.trace.set_tracing(frozenset(["copy"]))
    try:
        # Budgets were checked against the device; the simulator's own limits are one architecture's.
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            operation(*arguments)
        return sim.context.get_context().trace_events
    except Exception as problem:
        # The simulator fails while it formats an error, so the cause is the earlier exception.
        cause = problem.__context__ if isinstance(problem, FileNotFoundError) else problem
        raise ToolError(
            f"{name} failed on the simulator: {cause or 'a deadlock, or a refused pattern'}"
        ) from problem
    finally:
        sim.trace.set_tracing(frozenset())
        sim.context.reset_context()


def _as_bfp8(array: np.ndarray) -> np.ndarray:
    """Each 16 elements of a row share the largest exponent among them, and keep a sign and 7 bits."""
    groups = np.asarray(array, np.float64).reshape(-1, 16)
    with np.errstate(invalid="ignore"):
        step = np.ldexp(1.0, np.frexp(np.abs(groups).max(axis=1, keepdims=True))[1] - 7)
        rounded = np.where(np.isfinite(groups), np.clip(np.round(groups / step), -127, 127) * step, groups)
    return rounded.astype(np.float32).reshape(array.shape)


@cache
def _simulator() -> Any:
    """Importing it sets an environment variable and rebinds torch's 16-bit types; neither may last."""
    require_extra("torch", "tensix")
    with mock.patch.dict("os.environ"):
        sim = require_extra("ttl.sim", "tensix")
    sim.ttnn.set_disable_float32_promotion(True)
    return sim


def _load(kernel: str, source: str, path: Path) -> Any:
    """The operation, with `import ttl` bound to the simulator. It reads the source, which must be a file."""
    path.write_text(source, encoding="utf-8")

    def import_(name: str, *arguments: Any) -> Any:
        if name == "ttnn":  # which a kernel needs only to set its fidelity, and the simulator has none
            return mock.Mock()
        return _compiler_spelling() if name == "ttl" else builtins.__import__(name, *arguments)

    module = {"__name__": kernel, "__builtins__": vars(builtins) | {"__import__": import_}}
    exec(compile(source, path, "exec"), module)
    return module[kernel]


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

    def typecast(block: Any, dtype: Any) -> Any:
        return block._unary_op(lambda tiles: sim.ttnn.Tensor(tiles.to_torch().to(dtype)))

    def buffer_like(tensor: Any, shape: Sequence[int], block_count: int) -> Any:
        """The compiler takes only the data format from `tensor`, which may be smaller than a block."""
        model = torch.empty(1, dtype=tensor.dtype).expand([size * TILE for size in shape])
        return sim.ttl.make_dataflow_buffer_like(sim.ttnn.Tensor(model), shape, block_count)

    ttl.math.reduce_sum, ttl.math.reduce_max = (
        with_shape(ttl.math.reduce_sum),
        with_shape(ttl.math.reduce_max),
    )
    ttl.block.fill, ttl.make_dataflow_buffer_like = fill, buffer_like
    ttl.math.transpose, ttl.math.typecast = ttl.block.transpose, typecast
    sim.dfb.Block.__rmul__ = scale
    ttl.operation = lambda options, **arguments: sim.ttl.operation(**arguments)
    return ttl
