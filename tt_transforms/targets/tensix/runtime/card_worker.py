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

DTYPES = {"f32": "float32", "bf16": "bfloat16", "bfp8_b": "bfloat8_b"}
"""ttnn's name for each data format."""


class Worker:
    """One method for each request."""

    def __init__(self) -> None:
        self.device: Any = None
        self.tensors: dict[str, Any] = {}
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

    def allocate(
        self, name: str, shape: tuple[int, int], data_format: str, memory: str, is_tiled: bool
    ) -> None:
        import torch
        import ttnn

        place = getattr(ttnn, f"{memory}_MEMORY_CONFIG")
        layout = ttnn.TILE_LAYOUT if is_tiled else ttnn.ROW_MAJOR_LAYOUT
        self.tensors[name] = ttnn.from_torch(
            torch.zeros(shape), _dtype(data_format), layout=layout, device=self.device, memory_config=place
        )

    def write(self, name: str, data: bytearray) -> None:
        import torch
        import ttnn

        tensor = self.tensors[name]
        array = torch.frombuffer(data, dtype=torch.float32).view(tuple(tensor.shape))
        ttnn.copy_host_to_device_tensor(ttnn.from_torch(array, tensor.dtype, layout=tensor.layout), tensor)

    def read(self, name: str) -> bytes:
        import ttnn

        return ttnn.to_torch(self.tensors[name]).float().numpy().tobytes()

    def rearrange(self, name: str, view: Any) -> None:
        import ttnn

        ttnn.copy(self._evaluate(view, {}), self.tensors[name])

    def clone(self, name: str, original: str) -> None:
        import ttnn

        self.tensors[name] = ttnn.clone(self.tensors[original])
        ttnn.synchronize_device(self.device)  # a call ends with this or with a download, and may be timed

    def free(self, name: str) -> None:
        del self.tensors[name]

    def total(self, name: str) -> float:
        import ttnn

        return float(ttnn.to_torch(ttnn.sum(self.tensors[name])).float().sum())

    def run(self, file: str, name: str, tensors: list[str]) -> None:
        self._kernel(file, name)(*(self.tensors[each] for each in tensors))

    def compile(self, file: str, name: str, types: list[tuple[tuple[int, int], str]]) -> None:
        """With no device, the compiler stops at C++. With one, the binaries are built, loaded and run."""
        import torch
        import ttnn

        self._kernel(file, name)(
            *(
                ttnn.from_torch(torch.zeros(shape), _dtype(data_format), layout=ttnn.TILE_LAYOUT)
                if self.device is None
                else ttnn.empty(shape, _dtype(data_format), ttnn.TILE_LAYOUT, self.device)
                for shape, data_format in types
            )
        )

    def _evaluate(self, view: Any, known: dict[Any, Any]) -> Any:
        if isinstance(view, str):
            return self.tensors[view]
        if view not in known:
            op, inputs, arguments = view
            known[view] = self._apply(op, [self._evaluate(each, known) for each in inputs], arguments)
        return known[view]

    def _apply(self, op: str, tensors: list[Any], arguments: tuple[Any, ...]) -> Any:
        import torch
        import ttnn

        if op == "embedding":
            ids = ttnn.from_torch(torch.tensor(*arguments), ttnn.uint32, device=self.device)
            return ttnn.embedding(ids, *tensors, layout=ttnn.TILE_LAYOUT)
        if op in ("pad", "extend"):
            op, arguments = "pad", (list(arguments[0]), 0.0)
        elif op == "typecast":
            arguments = (_dtype(*arguments),)
        first = tensors if op == "concat" else tensors[0]
        return getattr(ttnn, op)(first, *arguments, memory_config=ttnn.DRAM_MEMORY_CONFIG)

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


def _dtype(data_format: str) -> Any:
    import ttnn

    return getattr(ttnn, DTYPES[data_format])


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
