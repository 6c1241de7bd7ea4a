"""MLIR text or bytecode to a module. A child process parses first, since bad input can crash the parser."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from iree.compiler import ir

from ..errors import PayloadError
from ..toolchain import ChildError, Outcome, iree_opt
from .locations import rename_file
from .sources import read_module, scratch_folder

BYTECODE_MAGIC = b"ML\xefR"
_WHY_PARSERS_CRASH = "; the file is damaged, or nested too deeply"


def parse(content: bytes | Path, name: str) -> ir.Module:
    """The verified module, in which the file is called `name`. Ops of unknown dialects are let through."""
    with scratch_folder() as folder, refusing("cannot read", name, _WHY_PARSERS_CRASH):
        parsed = folder / "parsed.mlirbc"
        iree_opt(content, ["--allow-unregistered-dialect", "--emit-bytecode", "-o", str(parsed)], name=name)
        module = read_module(parsed)
    rename_file(module, str(content.absolute()) if isinstance(content, Path) else "/dev/stdin", name)
    return module


@contextmanager
def refusing(verb: str, name: str, if_crashed: str = "") -> Iterator[None]:
    """A tool that fails on a payload has found fault with the payload."""
    try:
        yield
    except ChildError as failure:
        errors = [entry for entry in failure.diagnostics if entry.severity == "error"]
        if failure.outcome is Outcome.REFUSED and errors:
            message = errors[0].message.replace("failed to legalize operation", "IREE has no lowering for")
            message = message.replace(" that was explicitly marked illegal", "")
            is_located = errors[0].at is not None and errors[0].at.file == name
            raise PayloadError(
                message if is_located else f"{verb} {name}: {message}", at=errors[0].at
            ) from None
        hint = if_crashed if failure.outcome is Outcome.CRASHED else ""
        raise PayloadError(f"{verb} {name}: {failure.reason}{hint}", at=failure.at) from None
