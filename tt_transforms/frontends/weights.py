"""Weights that stay outside the IR, in a safetensors file. The IR has them as IREE's named parameters."""

import os
from pathlib import Path

from ..errors import PayloadError
from ..program.interface import declare_weights
from ..program.names import FUNCTIONS
from ..program.parameters import check_file, parameters
from .sources import read_module, write_module
from .walking import every_op


def weights_file(path: str | os.PathLike[str]) -> Path:
    file = Path(path).absolute()
    if file.suffix != ".safetensors":
        raise PayloadError(f"{path} is not a .safetensors file")
    return file


def link(linalg: Path, file: Path) -> Path:
    """The program, with a note in each function of where a call finds its parameters."""
    module = read_module(linalg)
    if not (needed := parameters(module.operation)):
        raise PayloadError(f"the program names no weights, so it takes none from {file.name}")
    check_file(file, needed)
    for function in (op for op in every_op(module.operation) if op.name in FUNCTIONS):
        declare_weights(function, str(file))
    return write_module(module, linalg.with_name("linked.mlirbc"))
