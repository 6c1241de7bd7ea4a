"""The values that a function should give, and the verdict on those that it gave."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from ..errors import CheckError, Error, PayloadError
from ..program import Op
from ..program.original import Original
from ..targets.signature import Signature
from ..toolchain import stage
from .comparison import TOLERANCES, Difference, compare, epsilon, worst
from .evaluation import NotEvaluableError, evaluate_function
from .inputs import Sign, seeded_inputs, trial_sizes, uses_any

_JUMPS = (
    "arith.cmpf",
    "arith.fptosi",
    "arith.fptoui",
    "math.floor",
    "math.ceil",
    "math.round",
    "math.roundeven",
)
_NOISE_MARGIN = 4

Draw = tuple[int, Sign, tuple[int, ...]]
"""The seed, sign and sizes of random inputs."""


@dataclass(frozen=True)
class Case:
    """Arguments for a function, and the results that they should give."""

    function: Op = field(repr=False)
    label: str
    inputs: Sequence[np.ndarray] = field(repr=False)
    expected: Sequence[np.ndarray] = field(repr=False)
    reference: str = "NumPy"
    draw: Draw | None = None
    is_original: bool = False
    """Whether the results are those of what the user wrote, as opposed to those of its import."""

    @cached_property
    def finite_share(self) -> float:
        """NaN matches NaN, so results that are mostly NaN check little."""
        return min((np.isfinite(each).mean() for each in self.expected if each.size), default=1.0)

    def judge(self, observed: Sequence[np.ndarray], tolerance: float | None = None) -> Difference:
        """The worst of the results. `tolerance` replaces that of the program's least exact element type."""
        inputs = self.inputs if tolerance is None else ()
        tolerance = max(tolerance or 0, self.tolerance)
        verdict = worst(compare(observed, self.expected, tolerance, inputs=inputs))
        if verdict.matches or self.reference != "NumPy" or verdict.relative > self._rounding_bound:
            return verdict
        # The reference sums exactly, but the program asks only for a running sum in its own type.
        literal = evaluate_function(self.function, *self.inputs, literal=True)
        noise = [
            _NOISE_MARGIN * each.error if each.error < np.inf else 0
            for each in compare(literal, self.expected, 0)
        ]
        return worst(compare(observed, self.expected, tolerance, inputs=inputs, noise=noise))

    @cached_property
    def tolerance(self) -> float:
        """A result is no more exact than the least exact tensor that was computed on the way."""
        results = [value for op in self.function.program.ops if op.structured for value in op.results]
        elements = {value.type.element for value in (*results, *self.function.children[-1].operands)}
        return max(TOLERANCES.get(element, 0) for element in {"f64", *elements})

    @cached_property
    def _rounding_bound(self) -> float:
        """The most that the rounding of the program's sums can amount to, over the largest value."""
        longest = max((size for each in self.inputs for size in each.shape), default=1)
        return sum(
            epsilon(op.results[0].type.dtype)
            * float(np.prod([op.structured.extents[loop] or longest for loop in op.structured.reductions]))
            for op in self.function.program.ops
            if op.structured and op.structured.reductions and op.results[0].type.element in TOLERANCES
        )


class Reference:
    """Makes cases for a function: by running what it was imported from, or else by evaluating it in NumPy.

    `fallback(inputs)` serves a program that NumPy cannot evaluate.
    """

    def __init__(
        self, function: Op, fallback: Callable[[list[np.ndarray]], list[np.ndarray]] | None = None
    ) -> None:
        self.function = function
        self._fallback = fallback
        program = function.program
        # Running the user's own model would change its state.
        is_plain = function is program.entry and not Signature.of(function).has_state
        self._original = program.original if is_plain else None
        self.why_not_original: str | None = None
        """Why the original was at hand, and yet was not the latest reference."""

    def given(self, inputs: Sequence[Any]) -> Case:
        return self._case("the given inputs", Signature.of(self.function).accept(inputs))

    def typical(self, seed: int = 0) -> Case:
        """Mixed inputs, unless those leave the program's domain, as the root of a negative variance does."""
        cases = []
        for case in self._cases(seed, thorough=False):
            cases.append(case)
            if case.finite_share == 1 or len(cases) == len(Sign):
                break
        return max(cases, key=lambda case: case.finite_share)

    def thorough(self, seed: int = 0) -> Iterator[Case]:
        """Mixed, all-positive and all-negative inputs, at several sizes if any is dynamic."""
        return self._cases(seed, thorough=True)

    def as_imported(self, case: Case) -> Case:
        """The same inputs, with the results of the imported program."""
        return self._evaluated(case.label, case.inputs, case.draw)

    def is_repeatable(self, case: Case) -> bool:
        """Whether the original gives the same again. It does not if it draws random numbers."""
        again = self._case(case.label, list(case.inputs))
        return again.is_original and case.judge(again.expected).matches

    def second_opinion(self, case: Case) -> Case | None:
        """Like inputs, if the program jumps: there one rounding beside a threshold can change much."""
        if case.draw is None or not uses_any(self.function, _JUMPS):
            return None
        seed, sign, sizes = case.draw
        return self._drawn(seed + 1, sign, sizes)

    def _cases(self, seed: int, *, thorough: bool) -> Iterator[Case]:
        refusals: list[Error] = []
        served = False
        for sizes, sign in product(trial_sizes(self.function, thorough=thorough), Sign):
            try:
                yield self._drawn(seed, sign, sizes)
                served = True
            except NotEvaluableError:
                raise
            # A window larger than the image, a reshape that does not divide, or a sequence that is too long.
            except (PayloadError, CheckError) as refusal:
                refusals.append(refusal)
        if not served:
            signature = Signature.of(self.function)
            advice = ". Give inputs of your own" if signature.ties or signature.checks else ""
            raise PayloadError(f"on random inputs, {refusals[0].reason}{advice}", at=refusals[0].at)

    def _drawn(self, seed: int, sign: Sign, sizes: tuple[int, ...]) -> Case:
        inputs = seeded_inputs(self.function, seed, sign, sizes)
        shapes = f" of shapes {', '.join(str(each.shape) for each in inputs)}" if sizes else ""
        return self._case(f"{sign} inputs{shapes}", inputs, (seed, sign, sizes))

    def _case(self, label: str, inputs: list[np.ndarray], draw: Draw | None = None) -> Case:
        if self._original is not None:
            with stage(f"computing the reference with {self._original.runner}"):
                try:
                    expected, self.why_not_original = self._run(self._original, inputs), None
                    return Case(self.function, label, inputs, expected, self._original.runner, draw, True)
                except Exception as failure:  # of the user's code, or their framework's
                    first_line = "".join(str(failure).strip().splitlines()[:1]) or type(failure).__name__
                    self.why_not_original = f"{self._original.runner} gave no reference: {first_line[:200]}"
        return self._evaluated(label, inputs, draw)

    def _run(self, original: Original, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        signature, copies = Signature.of(self.function), [each.copy() for each in inputs]
        results = list(original.call(copies))
        for result, argument in signature.updates:
            results.insert(result, copies[argument])
        if len(results) != len(signature.outputs):
            raise ValueError(f"it has {len(results)} results")
        arrays = [(np.asarray(each), type_) for each, type_ in zip(results, signature.outputs)]
        # NumPy makes f64 of many a Python number.
        return [
            each.astype(t.dtype) if each.dtype == float and t.element in TOLERANCES else each
            for each, t in arrays
        ]

    def _evaluated(self, label: str, inputs: Sequence[np.ndarray], draw: Draw | None) -> Case:
        with stage("computing the reference"):
            try:
                return Case(
                    self.function, label, inputs, evaluate_function(self.function, *inputs), draw=draw
                )
            except NotEvaluableError:
                if self._fallback is None:
                    raise
                return Case(self.function, label, inputs, self._fallback(list(inputs)), "stock IREE", draw)
