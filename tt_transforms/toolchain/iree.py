"""iree-compile and iree-opt."""

import importlib.util
import os
import platform
import shlex
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ..errors import ToolError
from .files import naming_full_disk
from .process import Limits, run_child

SCRIPT_FLAG = "--iree-preprocessing-transform-spec-filename"

# Unlike "-", this lets the tool map a large input instead of copying it.
_STDIN = "/dev/stdin"
_TERSE = ("--mlir-print-op-on-diagnostic=false", "--disable-symbolication")


@cache
def tool_path(tool: str) -> Path:
    """The installed binary itself. The launcher of that name on PATH starts a Python first."""
    package = importlib.util.find_spec("iree.compiler")
    if package is None or not package.submodule_search_locations:
        raise ToolError("iree-base-compiler is not installed: reinstall tt-transforms with its dependencies")
    return Path(package.submodule_search_locations[0], "_mlir_libs", tool)


def linker_flag() -> str:
    """IREE starts its linker through a shell and quotes nothing."""
    return f"--iree-llvmcpu-embedded-linker-path={shlex.quote(str(tool_path('iree-lld')))}"


def versions() -> dict[str, str]:
    """The installed versions of this library and of all that decides its results."""
    from importlib.metadata import version  # slow to import

    packages = ("tt-transforms", "iree-base-compiler", "iree-base-runtime", "numpy")
    return {**{name: version(name) for name in packages}, "python": platform.python_version()}


@naming_full_disk()
def iree_compile(
    source: bytes | Path,
    flags: Sequence[str] = (),
    *,
    script: str | None = None,
    name: str = "<payload>",
    script_name: str = "<script>",
    limits: Limits | None = None,
    executable: str | os.PathLike[str] | None = None,
) -> bytes:
    """Compile `source`, applying the transform `script` if given. Errors call the two by their names."""
    tool = executable or tool_path("iree-compile")
    if executable is None:
        flags = [linker_flag(), *flags]
    if script is None:
        return _run(tool, source, flags, {_STDIN: name}, limits)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".mlir") as file:
        file.write(script)
        file.flush()
        names = {_STDIN: name, file.name: script_name}
        return _run(tool, source, [*flags, f"{SCRIPT_FLAG}={file.name}"], names, limits)


def iree_opt(
    source: bytes | Path, flags: Sequence[str] = (), *, name: str = "<payload>", limits: Limits | None = None
) -> bytes:
    """Run passes on `source` and return the IR that results."""
    return _run(tool_path("iree-opt"), source, flags, {_STDIN: name}, limits)


def interpret(source: Path, script: str, flags: Sequence[str] = (), *, name: str = "<script>") -> bytes:
    """Apply a transform script with iree-opt. It is piped in: a pass's option cannot hold every path."""
    option = f"--iree-preprocessing-transform-interpreter=transform-spec-path={_STDIN}"
    command = [os.fspath(tool_path("iree-opt")), str(source.absolute()), *_TERSE, option, *flags]
    return run_child(command, script.encode(), what="iree-opt", names={_STDIN: name})


def plain_temporary_folder() -> str:
    """One whose name needs no quotes: IREE puts none around the files that it links, or a pass's options."""
    folder = tempfile.gettempdir()
    return folder if shlex.quote(folder) == folder and not set(folder) & set(",=") else "/tmp"


def _run(
    tool: str | os.PathLike[str],
    source: bytes | Path,
    flags: Sequence[str],
    names: dict[str, str],
    limits: Limits | None,
) -> bytes:
    file, content = (str(source.absolute()), b"") if isinstance(source, Path) else (_STDIN, source)
    command = [os.fspath(tool), file, *_TERSE, *flags]
    environment = {**os.environ, "TMPDIR": plain_temporary_folder()}
    return run_child(
        command, content, what=Path(tool).name, limits=limits, names=names, environment=environment
    )
