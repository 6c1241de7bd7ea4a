"""`kernels`: from a payload and a schedule to TT-Lang source."""

from dataclasses import replace
from typing import Any, Unpack

from ..errors import UsageError
from ..targets.signature import Signature
from ..targets.tensix.devices import DEVICES
from ..targets.tensix.generation import Generation
from .applying import scheduled_program
from .preparing import Options, prepare


def kernels(payload: Any, schedule: Any = None, **options: Unpack[Options]) -> Generation:
    """The Tensix kernels of a scheduled program, by default for n150. Nothing runs.

    Each of `.kernels` has a `.name` and a `.source`; `.files()` adds the host module, and model.py.
    """
    target = options.setdefault("target", "n150")
    if target not in DEVICES:
        raise UsageError(f"kernels are made for a Tensix target, not for {target!r}", choices=DEVICES)
    prepared = prepare(payload, schedule, **options)
    generation: Generation = prepared.job.target.generate(scheduled_program(prepared))
    generation.require_kernels()
    return replace(generation, signature=Signature.of(prepared.job.program))
