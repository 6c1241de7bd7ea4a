"""Reading ONNX files."""

from collections.abc import Sequence
from pathlib import Path

from iree.compiler import ir

from ..errors import PayloadError, require_extra
from ..program.contexts import new_context
from .blame import blaming
from .files import File
from .lowering import Staged, set_aside


def is_onnx(file: File) -> bool:
    """A model starts with its IR version, which is protobuf's field 1 and is never 0."""
    return file.name.lower().endswith(".onnx") or (file.head[:1] == b"\x08" and file.head[1:2] != b"\0")


def stage_model(file: File, shapes: Sequence[tuple[int, ...]], scratch: Path) -> Staged:
    """Write the model as linalg, for inputs of `shapes` if there are any.

    Meant for a child process: ONNX's native code can crash on a bad model, and gives no memory back.
    """
    onnx, name = require_extra("onnx", "onnx"), file.name
    from .onnx.models import to_linalg

    with blaming(f"cannot read {name} as an ONNX model"), new_context(), ir.Location.unknown():
        model = onnx.load_model_from_string(file.read())
        if not model.graph.output:
            raise PayloadError(f"{name} is not an ONNX model with outputs")
        return set_aside(to_linalg(model, shapes, str(file.folder)).operation, scratch, name)
