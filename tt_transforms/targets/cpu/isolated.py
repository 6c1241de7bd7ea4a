"""Calling a module in a child process, for code that may write out of bounds or overflow a stack."""

import math
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...program import Type
from ...toolchain import Limits, run_child, tool_path
from ..signature import Signature

Shape = tuple[int, ...]


def call_isolated(
    module: Path,
    signature: Signature,
    arguments: Sequence[np.ndarray],
    shapes: Sequence[Shape],
    limits: Limits,
) -> list[np.ndarray]:
    """The results, from stock iree-run-module on its threads. Each has its shape in `shapes` if that fits."""
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, f"output_{number}.bin") for number in range(len(signature.outputs))]
        command = [str(tool_path("iree-run-module")), "--device=local-task", f"--module={module}"]
        command.append(f"--function={signature.name}")
        for number, (array, type_) in enumerate(zip(arguments, signature.inputs)):
            command.append(f"--input={_spelled(array, type_, Path(folder, f'input_{number}.bin'))}")
        run_child([*command, *(f"--output=@{file}" for file in outputs)], what="the module", limits=limits)
        return [_read(*each) for each in zip(outputs, signature.outputs, shapes)]


def _spelled(array: np.ndarray, type_: Type, file: Path) -> str:
    if not type_.is_tensor:
        return repr(int(array) if type_.dtype.kind in "biu" else float(array))
    file.write_bytes(array.tobytes())
    element = "i64" if type_.element == "index" else type_.element
    return f"{Type(array.shape, element)}=@{file}"


def _read(file: Path, type_: Type, shape: Shape) -> np.ndarray:
    content = file.read_bytes()
    if not type_.is_tensor:  # the VM's registers hold 32 or 64 bits, whatever the type
        kind = "i" if type_.dtype.kind in "biu" else "f"
        return np.frombuffer(content, f"{kind}{len(content)}").astype(type_.dtype).reshape(())
    values = np.frombuffer(content, type_.dtype)
    return values.reshape(shape) if values.size == math.prod(shape) else values
