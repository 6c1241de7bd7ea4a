"""One benchmarked program, in each form that a contender needs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

from workloads.programs import Program


class Family(StrEnum):
    TAGGED_BLUR = "tagged-blur"
    STENCILS = "stencils"
    MATMULS = "matmuls"
    ROWS = "rows"
    NETWORKS = "networks"


@dataclass(frozen=True)
class Case:
    name: str
    family: Family
    program: Program
    """The JAX function and its inputs: the reference, and what XLA and Halide are given."""
    source: Callable[[], str] | None = None
    """The MLIR that IREE and tt_transforms are given, where it is not the function's StableHLO."""
    blas: Callable[..., object] | None = None
    """The program as `blas(*inputs, out=result)`, in NumPy."""
    onnx: Callable[..., str] | None = None
    """The program as `onnx(graph, *inputs)`, in the operators that ONNX Runtime does best."""
    constants: Callable[[], Sequence[Any]] = tuple
    """The weights that the function closes over."""
    schedule: str = "auto"
    knobs: Mapping[str, Any] = field(default_factory=dict)
    kept_aside: bool = False

    @cached_property
    def payload(self) -> str:
        return (self.source or self.program.stablehlo)()
