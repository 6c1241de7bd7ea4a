"""The facts about a CPU that sizes in schedules come from."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from iree.compiler import ir

from ... import toolchain
from ...program.contexts import new_context
from ...program.types import DTYPES
from .flags import flag_value, with_defaults

_CACHES = Path("/sys/devices/system/cpu/cpu0/cache")


@dataclass(frozen=True)
class Machine:
    """The defaults are small enough for any current CPU; they stand where the real sizes are unknown."""

    vector_bytes: int = 16
    registers: int = 16
    l1: int = 32 << 10
    l2: int = 256 << 10
    cores: int = 8
    features: tuple[str, ...] = ()
    """The instruction sets that its code may use, such as "avx2"."""

    @classmethod
    def from_flags(cls, flags: Sequence[str] = ()) -> "Machine":
        """The CPU that iree-compile builds for with these flags."""
        return _machine(tuple(with_defaults(flags)))

    def lanes(self, element: str = "f32") -> int:
        """How many elements a vector holds. Half-width floats are computed in f32."""
        return self.vector_bytes // (4 if element in ("f16", "bf16") else DTYPES[element].itemsize)


@cache
def _machine(flags: tuple[str, ...]) -> Machine:
    cpu = flag_value(flags, "--iree-llvmcpu-target-cpu")
    names = ("cpu", "cpu-features", "triple", "vector-width-in-bytes")
    given = {name: flag_value(flags, f"--iree-llvmcpu-target-{name}") for name in names}
    vector_bytes, triple, features = _ask_compiler(
        [f"--iree-llvmcpu-target-{k}={v}" for k, v in given.items() if v]
    )
    sizes = {"cores": os.cpu_count() or 1, **_host_caches()} if cpu == "host" else {}
    return Machine(
        vector_bytes, 16 if triple.startswith("x86") and vector_bytes < 64 else 32, features=features, **sizes
    )


def _ask_compiler(flags: Sequence[str]) -> tuple[int, str, tuple[str, ...]]:
    """The vector width, triple and features, from the device that IREE declares in an empty module."""
    text = toolchain.iree_compile(b"module {}", [*with_defaults(flags), "--compile-to=preprocessing"])
    with new_context():
        module = ir.Module.parse(text)
        # The bindings have no accessors for a device, whose only dictionary is its target's.
        device = str(module.body.operations[0].attributes["initial_value"])
        target = ir.Attribute.parse(device[device.index("{") : device.rindex("}") + 1])
        features = tuple(each[1:] for each in target["cpu_features"].value.split(",") if each[:1] == "+")
        return target["native_vector_size"].value, target["target_triple"].value, features


def _host_caches() -> dict[str, int]:
    return {
        f"l{level}": int((cache / "size").read_text().strip().removesuffix("K")) << 10
        for cache in _CACHES.glob("index*")
        if (cache / "size").exists() and (cache / "type").read_text().strip() != "Instruction"
        if (level := (cache / "level").read_text().strip()) in ("1", "2")
    }
