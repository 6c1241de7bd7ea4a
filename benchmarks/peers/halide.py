"""Halide: sliding-window schedules and its autoschedulers, compiled ahead of time for fixed sizes."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import halide as hl
import numpy as np

from benchmarks.cache import cached
from benchmarks.peers import halide_library
from benchmarks.peers.halide_algorithm import PLANE, Algorithm, X, Y, translate
from benchmarks.peers.peer import Runner, output_for
from benchmarks.suite import Case, Family


def _slide(algorithm: Algorithm, stored: Callable[[Algorithm], list[hl.Func]], rows: int) -> None:
    """Parallel strips. In each, `rows` output rows a step, and rolling buffers for the stored stages."""
    strip, step, row = hl.Var("strip"), hl.Var("step"), hl.Var("row")
    height, strips = algorithm.output_extents[1], os.cpu_count() or 1
    lanes = halide_library.TARGET.natural_vector_size(hl.Float(32))
    output = algorithm.output
    output.split(Y, strip, step, -(-height // (strips * rows)) * rows).split(step, step, row, rows)
    output.reorder(row, X, step, strip, PLANE).unroll(row).vectorize(X, lanes * (4 if rows == 1 else 2))
    output.fuse(strip, PLANE, strip).parallel(strip)
    for stage in stored(algorithm):
        stage.store_at(output, strip).compute_at(output, step).align_storage(X, lanes).vectorize(X, 2 * lanes)


def _autoschedule(algorithm: Algorithm, name: str) -> None:
    hl.load_plugin(str(next(Path(hl.install_dir()).glob(f"lib*/libautoschedule_{name.lower()}.so"))))
    algorithm.source.set_estimates([(0, extent) for extent in algorithm.input_extents])
    algorithm.output.set_estimates([(0, extent) for extent in algorithm.output_extents])
    parameters = hl.AutoschedulerParams(name, {"parallelism": str(os.cpu_count())})
    hl.Pipeline(algorithm.output).apply_autoscheduler(halide_library.TARGET, parameters)


_STORED: dict[str, Callable[[Algorithm], list[hl.Func]]] = {
    "windows": lambda algorithm: algorithm.inner_windows,
    "operands": lambda algorithm: algorithm.operands[1:],
    "all": lambda algorithm: algorithm.operands,
}
_SCHEDULES: dict[str, Callable[[Algorithm], None]] = {
    **{
        f"sliding-{name}-{rows}": partial(_slide, stored=stored, rows=rows)
        for name, stored in _STORED.items()
        for rows in (1, 4)
    },
    **{name: partial(_autoschedule, name=name) for name in ("Mullapudi2016", "Li2018", "Adams2019")},
}


def _compile(algorithm: Algorithm, setting: str) -> bytes:
    halide_library.fix_layout(algorithm.source, algorithm.input_extents)
    halide_library.fix_layout(algorithm.output.output_buffer(), algorithm.output_extents)
    _SCHEDULES[setting](algorithm)
    return halide_library.build(algorithm.output, algorithm.source)


def settings(case: Case, quick: bool = False) -> list[str]:
    names = [name for name in _SCHEDULES if name.startswith("sliding") or not quick]
    return names if case.family in (Family.STENCILS, Family.TAGGED_BLUR) else []


def load(case: Case, setting: str, inputs: Sequence[np.ndarray], threads: int) -> Runner:
    [image] = inputs
    algorithm = translate(case.program.fn, image)
    library = cached(case, f"halide-{setting}.so", partial(_compile, algorithm, setting))
    output = output_for(case, inputs)
    buffers = image.reshape(algorithm.input_extents[::-1]), output.reshape(algorithm.output_extents[::-1])
    return Runner.filling(halide_library.bind(library, buffers, threads), output)
