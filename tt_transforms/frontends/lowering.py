"""A module in any dialect that IREE takes, to linalg and then to a normalised `Program`."""

from collections.abc import Sequence
from pathlib import Path

from iree.compiler import ir

from ..errors import PayloadError
from ..program import Program
from ..toolchain import iree_compile, iree_opt
from .locations import has_tags
from .normalisation import prologue_script, tags_of
from .parsing import refusing
from .screening import check_ops_are_lowered
from .sources import keep_for, read_module, scratch_folder, write_module
from .walking import children, dialect, every_op

_IMPORT_FLAGS = (
    "--compile-to=input",
    "--emit-mlir-bytecode",
    # Both keep the signature as the user wrote it.
    "--iree-input-demote-f64-to-f32=false",
    "--iree-torch-emit-async-entry-points=false",
)


def to_program(payload: ir.Operation, name: str, attached: str | None = None) -> Program:
    # Left to detect a portable artifact, IREE does not load the dialects that it turns into.
    flags = ["--iree-input-type=stablehlo"] * any(dialect(op) == "vhlo" for op in children(payload))
    with scratch_folder() as folder:
        return lower_file(write_module(payload, folder / "payload.mlirbc"), name, attached, flags)


def lower_file(payload: Path, name: str, attached: str | None = None, flags: Sequence[str] = ()) -> Program:
    """Lower bytecode in a scratch folder, which also takes the files on the way."""
    linalg = payload.with_name("linalg.mlirbc")
    with refusing(f"cannot import {name}"):
        iree_compile(payload, [*_IMPORT_FLAGS, *flags, "-o", str(linalg)], name=name)
        program = Program(normalised(linalg, name), name=name, attached=attached)
    check_ops_are_lowered(program.module.operation)
    if not program.public_functions:
        raise PayloadError(f"{name} has no public function")
    program.source = keep_for(program, linalg)
    return program


def normalised(linalg: Path, name: str) -> ir.Module:
    script, result = linalg.with_name("prologue.mlir"), linalg.with_name("normalised.mlirbc")
    script.write_text(prologue_script(_attribute_tags(linalg)), encoding="utf-8")
    interpret = f"--iree-preprocessing-transform-interpreter=transform-spec-path={{{script}}}"
    iree_opt(linalg, [interpret, "--emit-bytecode", "-o", str(result)], name=name)
    return read_module(result)


def _attribute_tags(linalg: Path) -> set[tuple[str, str]]:
    module = read_module(linalg)  # named, since its ops do not keep it alive
    return {tag for op in every_op(module.operation) for tag in tags_of(op)}


def linalg_text(program: Program) -> str:
    """The program as imported and before normalisation, with locations where they carry tags."""
    source = program.source
    module = read_module(source) if isinstance(source, Path) else ir.Module.parse(source, ir.Context())
    return module.operation.get_asm(enable_debug_info=has_tags(module))
