"""A module in any dialect that IREE takes, to linalg and then to a normalised `Program`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from iree.compiler import ir

from ..errors import PayloadError
from ..program import Program
from ..program.contexts import new_context
from ..program.original import Original
from ..toolchain import ChildError, interpret, iree_compile
from .control_flow import add_barriers, needs_barriers
from .locations import has_tags
from .normalisation import Tag, prologue_script, tags_of
from .parsing import refusing
from .screening import check_ops_are_lowered
from .signs import note_signs
from .sources import keep_for, read_module, write_module
from .walking import dialect, every_op
from .weights import link

# With no asynchronous entry point, the function of a Torch program takes and returns plain tensors.
_IMPORT_FLAGS = ("--compile-to=input", "--emit-mlir-bytecode", "--iree-torch-emit-async-entry-points=false")


@dataclass(frozen=True)
class Staged:
    """A payload as bytecode in a scratch folder, which also takes the files on its way to linalg."""

    folder: Path
    name: str
    attached: str | None
    flags: tuple[str, ...]
    original: Original | None = None

    def made_from(self, original: Original) -> "Staged":
        return replace(self, original=original)

    @property
    def file(self) -> Path:
        return self.folder / "payload.mlirbc"


def set_aside(payload: ir.Operation, folder: Path, name: str, attached: str | None = None) -> Staged:
    note_signs(payload)
    staged = Staged(folder, name, attached, tuple(_flags_for(payload)))
    write_module(payload, staged.file)
    return staged


def _flags_for(payload: ir.Operation) -> Iterator[str]:
    ops = every_op(payload)
    dialects = set(map(dialect, ops))
    # Torch's scalars are all f64. Stock IREE narrows them, and a script must fit what that leaves.
    types = {value.type for op in ops for value in (*op.operands, *op.results)} if "torch" in dialects else ()
    if not types or any("f64" in str(type_) for type_ in types):
        yield "--iree-input-demote-f64-to-f32=false"


def _to_linalg(staged: Staged) -> Path:
    linalg = staged.folder / "linalg.mlirbc"
    iree_compile(staged.file, [*_IMPORT_FLAGS, *staged.flags, "-o", str(linalg)], name=staged.name)
    return linalg


def stock_iree_imports(staged: Staged) -> bool:
    try:
        _to_linalg(staged)
    except ChildError:
        return False
    return True


def lower(staged: Staged, weights: Path | None = None) -> Program:
    name = staged.name
    with refusing("cannot import", name):
        linalg = link(_to_linalg(staged), weights) if weights else _to_linalg(staged)
        program = Program(normalised(linalg, name), name=name, attached=staged.attached)
        if needs_barriers(op.ir for op in program.root.walk()):
            linalg = add_barriers(linalg)
            program = Program(normalised(linalg, name), name=name, attached=staged.attached)
    check_ops_are_lowered(program.module.operation)
    if not program.public_functions:
        raise PayloadError(f"{name} has no public function")
    program.original = staged.original
    program.source = keep_for(program, linalg)
    return program


def normalised(linalg: Path, name: str) -> ir.Module:
    script, result = prologue_script(_attribute_tags(linalg)), linalg.with_name("normalised.mlirbc")
    interpret(linalg, script, ["--emit-bytecode", "-o", str(result)], name=f"the prologue for {name}")
    return read_module(result)


def _attribute_tags(linalg: Path) -> set[Tag]:
    module = read_module(linalg)  # named, since its ops do not keep it alive
    return {tag for op in every_op(module.operation) for tag in tags_of(op)}


def linalg_text(program: Program) -> str:
    """The program as imported and before normalisation, with locations where they carry tags."""
    source = program.source
    module = read_module(source) if isinstance(source, Path) else ir.Module.parse(source, new_context())
    return module.operation.get_asm(enable_debug_info=has_tags(module))
