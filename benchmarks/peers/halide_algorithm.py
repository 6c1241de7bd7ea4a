"""A JAX stencil pipeline as a Halide algorithm, written as an expert would write it.

Interleaved channels are one long row, so that vectors are full. Taps are constants: zeros are
dropped, and equal ones share a multiply.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import halide as hl
import jax
import numpy as np
from jax.extend.core import Literal

X, Y, PLANE = hl.Var("x"), hl.Var("y"), hl.Var("plane")

_POINTWISE: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "max": hl.max,
    "min": hl.min,
    "sqrt": hl.sqrt,
    "integer_pow": lambda base, y: reduce(operator.mul, [base] * y),
    "convert_element_type": lambda value, **_: value,
}


@dataclass
class Algorithm:
    source: hl.ImageParam
    input_extents: tuple[int, int, int]
    output_extents: tuple[int, int, int]
    output: hl.Func = field(default_factory=lambda: hl.Func("output"))
    inner_windows: list[hl.Func] = field(default_factory=list)
    """The stages that sum a window and that a later window depends on."""
    operands: list[hl.Func] = field(default_factory=list)
    """What each window reads, with its border of zeros. The first is the input."""


class _Translator:
    def __init__(self, function: Callable[..., Any], image: np.ndarray) -> None:
        self.traced = jax.make_jaxpr(function)(image)
        window = next(eqn for eqn in self.traced.eqns if eqn.primitive.name == "conv_general_dilated")
        self.is_planar = window.params["dimension_numbers"].lhs_spec[1] == 1
        self.step = 1 if self.is_planar else image.shape[3]
        self.algorithm = Algorithm(
            hl.ImageParam(hl.Float(32), 3, "source"),
            self._extents(image.shape),
            self._extents(self.traced.out_avals[0].shape),
        )
        self.operands: dict[Any, hl.Func] = {}
        self.windows: dict[str, hl.Func] = {}
        self.upstream: defaultdict[Any, set[str]] = defaultdict(set)
        """For each JAX variable, the names of the windows that it depends on."""

    def translate(self) -> Algorithm:
        # A window that slides several rows a step starts above the image, on rows that it then discards.
        row = hl.clamp(Y, 0, self.algorithm.input_extents[1] - 1)
        [result] = self._call(self.traced, [self.algorithm.source[X, row, PLANE]])
        self.algorithm.output[X, Y, PLANE] = result
        self.algorithm.operands = list(self.operands.values())
        inner = set().union(*(self.upstream[variable] for variable, _ in self.operands))
        self.algorithm.inner_windows = [stage for name, stage in self.windows.items() if name in inner]
        return self.algorithm

    def _extents(self, shape: Sequence[int]) -> tuple[int, int, int]:
        if self.is_planar:
            return shape[3], shape[2], shape[0] * shape[1]
        return math.prod(shape[2:]), shape[1], shape[0]

    def _call(self, closed: Any, arguments: Sequence[Any]) -> list[Any]:
        """A value is a Halide expression of X, Y and PLANE, or an array of taps."""
        values = dict(zip([*closed.jaxpr.constvars, *closed.jaxpr.invars], [*closed.consts, *arguments]))
        for eqn in closed.eqns:
            operands = [hl.f32(float(v.val)) if isinstance(v, Literal) else values[v] for v in eqn.invars]
            for result in eqn.outvars:
                self.upstream[result].update(
                    *(self.upstream[v] for v in eqn.invars if not isinstance(v, Literal))
                )
            if eqn.primitive.name == "jit":
                results = self._call(eqn.params["jaxpr"], operands)
            elif eqn.primitive.name == "conv_general_dilated":
                results = [self._window(eqn, *operands)]
            else:
                parameters = {name: value for name, value in eqn.params.items() if value is not None}
                results = [_POINTWISE[eqn.primitive.name](*operands, **parameters)]
            values.update(zip(eqn.outvars, results))
        return [values[v] for v in closed.jaxpr.outvars]

    def _window(self, eqn: Any, image: hl.Expr, weights: Any) -> hl.Expr:
        taps = np.asarray(weights).transpose(eqn.params["dimension_numbers"].rhs_spec)[0, 0]
        (top, _), (left, _) = eqn.params["padding"]
        operand = self._operand(eqn, image)
        reads = defaultdict(list)
        for (dy, dx), tap in np.ndenumerate(taps):
            if tap:
                reads[float(tap)].append(operand[X + (dx - left) * self.step, Y + (dy - top), PLANE])
        stage = hl.Func(f"window{len(self.windows)}")
        terms = (reduce(operator.add, pixels) * hl.f32(tap) for tap, pixels in reads.items())
        stage[X, Y, PLANE] = reduce(operator.add, terms)
        self.windows[stage.name()] = stage
        self.upstream[eqn.outvars[0]].add(stage.name())
        return stage[X, Y, PLANE]

    def _operand(self, eqn: Any, image: hl.Expr) -> hl.Func:
        variable, padding = eqn.invars[0], eqn.params["padding"]
        if (variable, padding) not in self.operands:
            inside = hl.Func(f"operand{len(self.operands)}")
            inside[X, Y, PLANE] = image
            extents = zip(self._extents(variable.aval.shape), reversed(padding))
            bounds = [(0, extent) if any(pad) else (hl.Expr(), hl.Expr()) for extent, pad in extents]
            padded = (
                hl.BoundaryConditions.constant_exterior(inside, 0.0, bounds) if np.any(padding) else inside
            )
            self.operands[variable, padding] = padded
        return self.operands[variable, padding]


def translate(function: Callable[..., Any], image: np.ndarray) -> Algorithm:
    """Handles pointwise arithmetic and stencils that give every channel the same constant taps."""
    return _Translator(function, image).translate()
