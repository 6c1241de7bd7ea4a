"""The iree-compile flags that build for a CPU: this one, unless the user's flags name another."""

import platform
from collections.abc import Sequence

from ..job import KEEP_SIGNATURES

_DEVICE = ("--iree-hal-target-device", "--iree-hal-target-backends")
_BACKEND = "--iree-hal-local-target-device-backends"
_TRIPLE = "--iree-llvmcpu-target-triple"
_CPU = ("--iree-llvmcpu-target-cpu", "--iree-llvmcpu-target-cpu-features")
# IREE's multi-use fusion computes only the part of a producer that one consumer reads through `i + 1`.
MULTI_USE_FUSION = "--iree-dispatch-creation-fuse-multi-use"
_ELSEWHERE = (
    *(
        "iree-hal-target-",
        "iree-hal-local-",
        "iree-llvmcpu-target-",
        "iree-llvmcpu-link-",
        "iree-llvmcpu-static-",
    ),
    *("iree-input-demote-", "iree-input-promote-", "iree-execution-model", "iree-parameter-", "iree-vm-c-"),
    *("iree-tenstorrent-", "iree-opt-export-parameter", "compile-to", "output-format", "emit-mlir-bytecode"),
)
_SELF_CONTAINED = (
    *("iree-llvmcpu-target-", "iree-hal-target-", "iree-hal-local-", "iree-input-", "compile-from"),
    *(
        "iree-opt-level",
        "iree-opt-data-tiling",
        "iree-opt-const-",
        "iree-dispatch-creation-",
        "iree-global-opt-",
    ),
)
_ARCHITECTURES = {"arm64": "aarch64", "amd64": "x86_64"}


def flag_value(flags: Sequence[str], *names: str) -> str | None:
    """The last value given to any of the named flags, as `--name=value` or `--name value`."""
    value = None
    for flag, following in zip(flags, [*flags[1:], ""]):
        name, equals, rest = flag.partition("=")
        if name in names or f"-{name}" in names:
            value = rest if equals else following
    return value


def with_defaults(flags: Sequence[str]) -> list[str]:
    """The user's flags, after ours for whatever they leave open."""
    defaults = [*KEEP_SIGNATURES, f"{MULTI_USE_FUSION}=false"]
    if flag_value(flags, *_DEVICE) is None:
        defaults.append(f"{_DEVICE[0]}=local")
    if flag_value(flags, _DEVICE[0]) in (None, "local") and flag_value(flags, _BACKEND, _DEVICE[1]) is None:
        defaults.append(f"{_BACKEND}=llvm-cpu")
    if flag_value(flags, *_CPU) is None:
        defaults.append(f"{_CPU[0]}={'host' if flag_value(flags, _TRIPLE) is None else 'generic'}")
    return [*defaults, *flags]


def for_this_machine(flags: Sequence[str]) -> tuple[str, ...]:
    """The flags without those that choose another machine, another signature or another kind of output."""
    kept, keeping = [], True
    for flag in flags:
        if flag.startswith("-"):  # anything else is the value of the flag before it
            keeping = not flag.lstrip("-").startswith(_ELSEWHERE)
        if keeping:
            kept.append(flag)
    return tuple(kept)


def only_shape_code(flags: Sequence[str]) -> bool:
    """Whether none of the flags can read a file or write one, so that their text says all that they do."""
    return all(flag.lstrip("-").startswith(_SELF_CONTAINED) for flag in flags)


def why_unrunnable(flags: Sequence[str], compiled_on: str = platform.machine()) -> str | None:
    """Why what these flags build cannot be called here, as far as the flags alone show."""
    triple = flag_value(flags, _TRIPLE) or compiled_on
    if _architecture(triple.partition("-")[0]) != _architecture(platform.machine()):
        return f"it was compiled for {triple}"
    device = flag_value(flags, *_DEVICE)
    if device not in (None, "local", "llvm-cpu", "vmvx"):
        return f"it was compiled for {device}"
    if phase := stops_early(flags):
        return f"{phase} does not give a module"
    return None


def stops_early(flags: Sequence[str]) -> str | None:
    """The flag, if any, that makes iree-compile write something other than a .vmfb."""
    for name, usual in [("--compile-to", "end"), ("--output-format", "vm-bytecode")]:
        if (value := flag_value(flags, name)) not in (None, usual):
            return f"{name}={value}"
    return None


def _architecture(name: str) -> str:
    return _ARCHITECTURES.get(name.lower(), name.lower())
