"""The child's half of `Card`: compiles kernel files with the real TT-Lang and runs them through ttnn.

It runs in another Python, which has neither this package nor our NumPy, so it imports nothing of ours and
messages hold only built-in types.
"""

import contextlib
import importlib.util
import os
import sys
from multiprocessing.connection import Connection
from typing import Any


class Worker:
    """One method for each request."""

    def __init__(self) -> None:
        self.device: Any = None
        self.kernels: dict[str, Any] = {}

    def open(self, device: int | None) -> dict[str, Any]:
        """Open the card, or with None get ready to compile only."""
        import ttl
        import ttnn

        if not hasattr(ttl, "ttl_api"):
            raise ImportError("its ttl is the functional simulator, not the TT-Lang compiler")
        if device is None:
            return {}
        self.device = ttnn.open_device(device_id=device)
        grid = self.device.compute_with_storage_grid_size()
        return {
            "architecture": self.device.arch().name.lower().partition("_")[0],
            "grid": (grid.x, grid.y),
            "simulated": "TT_METAL_SIMULATOR" in os.environ,
        }

    def call(
        self,
        file: str,
        name: str,
        shapes: list[tuple[int, int]],
        data_format: str,
        inputs: list[bytearray],
        results: int,
    ) -> list[bytes]:
        """Call a kernel on f32 `inputs`, then zeros; return its last `results` arguments as f32."""
        import torch
        import ttnn

        given = [torch.frombuffer(data, dtype=torch.float32).view(s) for data, s in zip(inputs, shapes)]
        dtype = {"f32": ttnn.float32, "bf16": ttnn.bfloat16}[data_format]
        tensors = [
            ttnn.from_torch(array, dtype=dtype, layout=ttnn.TILE_LAYOUT, device=self.device)
            for array in [*given, *map(torch.zeros, shapes[len(given) :])]
        ]
        self._kernel(file, name)(*tensors)
        return [ttnn.to_torch(each).float().numpy().tobytes() for each in tensors[len(tensors) - results :]]

    def close(self) -> None:
        if self.device is not None:
            import ttnn

            ttnn.close_device(self.device)

    def _kernel(self, file: str, name: str) -> Any:
        # TT-Lang keeps what it compiled in the function object, so a second call costs no compile.
        if file not in self.kernels:
            spec = importlib.util.spec_from_file_location(f"kernel{len(self.kernels)}", file)
            assert spec and spec.loader
            module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            self.kernels[file] = getattr(module, name)
        return self.kernels[file]


def serve(descriptor: int) -> None:
    # Otherwise a process that ttnn starts would hold the socket open and hide our crash from the parent.
    os.set_inheritable(descriptor, False)
    connection = Connection(descriptor)
    with contextlib.closing(Worker()) as worker, contextlib.suppress(EOFError):
        while True:
            method, arguments = connection.recv()
            answer: tuple[str | None, Any]
            try:
                answer = None, getattr(worker, method)(*arguments)
            except Exception as problem:
                answer = f"{type(problem).__name__}: {problem}", None
            connection.send(answer)


if __name__ == "__main__":
    serve(int(sys.argv.pop()))  # TT-Lang reads its own options from what is left
