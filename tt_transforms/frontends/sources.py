"""Bytes on their way between the tools: in memory if few, and in files if they hold a model's weights."""

import io
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from iree.compiler import ir

from ..errors import PayloadError
from ..program.contexts import new_context
from ..program.names import FUNCTIONS
from ..toolchain import naming_full_disk
from .walking import every_op

MOST_BYTES_IN_MEMORY = 16 * 2**20


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="tt-import-") as folder:
        yield Path(folder)


def read_module(source: bytes | Path) -> ir.Module:
    """Read bytecode that one of our children wrote. Weights in resource blobs are mapped, not copied."""
    context = new_context()
    context.allow_unregistered_dialects = True
    try:
        if isinstance(source, bytes):
            return ir.Module.parse(source, context)
        return ir.Module.parseFile(str(source), context)
    except ir.MLIRError as problem:
        raise PayloadError(
            f"MLIR cannot read the program back: {problem.error_diagnostics[0].message}"
        ) from None


def function_in(module: ir.Module, name: str) -> ir.Operation:
    functions = (op for op in every_op(module.operation) if op.name in FUNCTIONS)
    return next(op for op in functions if op.attributes["sym_name"].value == name)


def write_module(module: ir.Module | ir.Operation, file: Path) -> Path:
    with naming_full_disk(), file.open("wb") as out:
        module.operation.write_bytecode(out)
    return file


def keep_for(owner: object, file: Path) -> bytes | Path:
    """The contents of a scratch file, in a form that lasts as long as `owner`."""
    if file.stat().st_size <= MOST_BYTES_IN_MEMORY:
        return file.read_bytes()
    folder = tempfile.TemporaryDirectory(prefix="tt-program-")
    weakref.finalize(owner, folder.cleanup)
    return file.rename(Path(folder.name, file.name))


def bytecode(module: ir.Module) -> bytes:
    buffer = io.BytesIO()
    module.operation.write_bytecode(buffer)
    return buffer.getvalue()
