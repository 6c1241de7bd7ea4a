"""The configuration of a lit suite."""

import os
import shlex
import shutil
import sysconfig
from typing import Any

from ..errors import require_extra


def configure(config: Any, filecheck: str | os.PathLike[str] | None = None) -> None:
    """Make `config` run every .mlir file outside `Inputs` folders, with this Python's tools on the path.

    `FileCheck` in a RUN line is the `filecheck` given, or else LLVM's if it is on the path, or else PyPI's.
    """
    formats = require_extra("lit.formats", "lit")
    if config.name == "<unnamed>":
        config.name = "schedules"
    config.test_format = formats.ShTest()
    config.suffixes = {*config.suffixes, ".mlir"}
    config.excludes = {*config.excludes, "Inputs"}
    path = os.pathsep.join([sysconfig.get_path("scripts"), config.environment.get("PATH", os.defpath)])
    config.environment["PATH"] = path
    if filecheck is None and shutil.which("FileCheck", path=path) is None:
        require_extra("filecheck", "lit")
        filecheck = "filecheck"
    if filecheck is not None:
        command = shlex.quote(os.fspath(filecheck)).replace("\\", "\\\\")
        config.substitutions.append((r"(?<![\w/.-])FileCheck(?=\s)", command))
