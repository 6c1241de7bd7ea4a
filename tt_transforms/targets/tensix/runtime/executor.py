"""The `tensix` runtime module: IREE calls it for each kernel, and it runs that on the simulator or a card."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import iree.runtime as rt
import numpy as np

from ....program import Value
from ...cpu.runtime import to_device, to_host
from ..devices import TILE, TILE_BYTES
from ..generation import MODULE, Generated, Generation
from .card import Card
from .simulator import simulate


@dataclass
class Tally:
    """What one call of the program did."""

    launches: Counter[str] = field(default_factory=Counter)
    dram_bytes: Counter[str] = field(default_factory=Counter)
    """By kernel, from the simulator's trace."""
    rearranged_bytes: int = 0
    nan_source: str | None = None
    """The kernel that met a NaN or an infinity which it could not keep in its place."""
    failure: BaseException | None = None


class Runtime:
    def __init__(self, generation: Generation, card: Card | None) -> None:
        self.generation, self.card = generation, card
        self.tally = Tally()
        # The simulated chip lacks the multicast increment with which a pipe signals its receivers.
        self._launches = {
            each.name: each.launch(multicast=not (card and card.simulated)) for each in generation.kernels
        }

    def module(self, device: rt.HalDevice) -> rt.VmModule:
        interface = rt.PyModuleInterface(MODULE, lambda _: None)
        for each in self.generation.kernels:
            arguments, results = "r" * len(each.kernel.operands) or "v", "r" * len(each.loop.results)
            interface.export(each.name, f"0{arguments}_{results}", partial(self._serve, each, device))
        return interface.create()

    def _serve(self, generated: Generated, device: rt.HalDevice, _state: None, *references: Any) -> Any:
        try:
            arrays = [to_host(reference.deref(rt.HalBufferView)) for reference in references]
            results = self.run(generated, arrays)
        except BaseException as failure:
            self.tally.failure = failure  # the VM would keep only its text
            raise
        views = [to_device(device, result).ref for result in results]
        return views[0] if len(views) == 1 else tuple(views)

    def run(self, generated: Generated, arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Lay the operands out in tiles, run the kernel, and put its results back in order."""
        kernel, tally, launch = generated.kernel, self.tally, self._launches[generated.name]
        # A card's matrix unit need not pass a NaN on, so a stencil's operands are looked at as well.
        if any(layout.role == "band" for layout in kernel.inputs) and not all(map(_is_finite, arrays)):
            tally.nan_source = tally.nan_source or generated.name
        if tally.nan_source:
            return [
                np.zeros([n or 0 for n in each.type.shape], each.type.dtype)
                for each in generated.loop.results
            ]

        given = dict(zip(kernel.operands, arrays))
        inputs = [
            layout.gather(given[layout.source] if isinstance(layout.source, Value) else layout.source.array)
            for layout in kernel.inputs
        ]
        if self.card:
            outputs = self.card.run(launch, inputs)
        else:
            outputs, moved = simulate(launch, inputs)
            tally.dram_bytes[generated.name] += moved
        results = {layout.source: layout.scatter(output) for layout, output in zip(kernel.results, outputs)}

        tally.launches[generated.name] += 1
        rearranged = [layout for layout in (*kernel.inputs, *kernel.results) if not layout.is_plain]
        elements = sum(rows * columns for rows, columns in (layout.shape for layout in rearranged))
        tally.rearranged_bytes += elements * TILE_BYTES[kernel.data_format] // TILE**2
        if kernel.leaks_nan and any(np.isnan(result).any() for result in results.values()):
            tally.nan_source = generated.name
        with np.errstate(all="ignore"):
            return [results[value].astype(value.type.dtype) for value in generated.loop.results]


def _is_finite(array: np.ndarray) -> bool:
    return bool(np.isfinite(array).all())
