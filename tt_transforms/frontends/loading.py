"""Whatever the user holds, to a `Program`."""

import os
import sys
from pathlib import Path
from typing import Any

from ..errors import PayloadError, UsageError
from ..program import Program
from ..toolchain import stage
from .attached import detach
from .locations import carry_jax_tags
from .lowering import to_program
from .parsing import parse, without_byte_order_mark
from .screening import UnsupportedOp, check_ops_are_known, check_size, first_mention


def load(source: Any, *examples: Any) -> Program:
    """Import a program as normalised linalg."""
    if isinstance(source, Program):
        return source
    with stage("importing"):
        if isinstance(source, bytes | bytearray | memoryview):
            return _from_bytes(bytes(source), "<bytes>")
        if isinstance(source, str) and source == "-":
            return _from_bytes(sys.stdin.buffer.read(), "<stdin>")
        if isinstance(source, str) and _is_text(source):
            return _from_bytes(source.encode(), "<text>")
        if isinstance(source, str | os.PathLike):
            try:
                return _from_bytes(Path(source).read_bytes(), os.fspath(source))
            except OSError as problem:
                raise PayloadError(f"cannot read {source}: {problem.strerror}") from None
    raise UsageError(f"cannot load a {type(source).__name__}")


def _is_text(source: str) -> bool:
    return ("{" in source or "\n" in source) and not os.path.exists(source)


def _from_bytes(content: bytes, name: str) -> Program:
    content = without_byte_order_mark(content, name)
    module = parse(content, name)
    check_size(module.operation, name)
    carry_jax_tags(module)
    payload, script = detach(module)
    try:
        check_ops_are_known(payload)
    except UnsupportedOp as refusal:
        refusal.at = refusal.at or first_mention(refusal.op_name, content, name)
        raise
    return to_program(payload, name, script)
