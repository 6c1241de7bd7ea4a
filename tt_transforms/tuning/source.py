"""Writing a user's schedule out again with other values for its knobs."""

import os
from collections.abc import Mapping
from importlib.util import decode_source
from typing import Any

from ..errors import UsageError
from ..scheduling import Schedule
from ..toolchain import read_file


class Source:
    """Python that makes a schedule available under a name: its whole file, an import, or nothing."""

    def __init__(self, base: Schedule, spec: Any) -> None:
        named = os.fspath(spec) if isinstance(spec, str | os.PathLike) else ""
        file, _, function = (named, "", "") if named.lower().endswith(".py") else named.rpartition(":")
        origin: Any = base.function
        self.name, self.result, self.text = function or base.name, "tuned", ""
        if not self.name.isidentifier():
            if file:
                raise UsageError(f"name the schedule to tune, as in {file}:NAME")
            self.name = "schedule"
        elif file:
            # Binding the same name again leaves the file with the schedules that it had.
            self.result, self.text = self.name, decode_source(read_file(file)).rstrip() + "\n\n\n"
        elif origin.__module__ != "__main__" and getattr(origin, "__qualname__", None) == self.name:
            self.text = f"from {origin.__module__} import {self.name}\n\n"
        self.callee = self.name
        if getattr(origin, "__globals__", {}).get(self.name) is origin:  # it has no @tt.schedule above it
            self.text += "import tt_transforms as tt\n\n"
            self.callee = f"tt.schedule({self.name})"

    def binding(self, knobs: Mapping[str, Any]) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in knobs.items())
        return f"{self.text}{self.result} = {self.callee}({arguments})\n"
