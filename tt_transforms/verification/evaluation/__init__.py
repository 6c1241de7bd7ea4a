"""What a program computes, worked out in NumPy with no help from IREE's compiler."""

from typing import Any

import numpy as np

from ... import frontends
from ...program import Op, Program
from ...targets.signature import Signature
from . import control, linalg_ext, scalars, structured, tensors
from .machine import Machine, NotEvaluableError

__all__ = ["NotEvaluableError", "evaluate", "evaluate_function"]

_RULES = control.RULES | linalg_ext.RULES | scalars.RULES | structured.RULES | tensors.RULES


def evaluate(program: Any, *arrays: Any) -> list[np.ndarray]:
    """The results of a program (or of anything that `load` takes) for these arguments.

    Each op is evaluated as written, in its own element type. Sums are at least as exact as the program
    asks for, and a reduction whose result depends on its order runs in that order. A value that the program
    leaves undefined comes out as NaN, or as 0 in an integer tensor.
    """
    if not isinstance(program, Program):
        program = frontends.load(program, *(arrays if callable(program) else ()))
    return evaluate_function(program.entry, *arrays)


def evaluate_function(function: Op, *arrays: Any, literal: bool = False) -> list[np.ndarray]:
    """The same, for any one function of a program. `literal` rounds a sum after each term, in order."""
    signature = Signature.of(function)
    is_wrapped = any(type_.element == "!hal.buffer_view" for type_ in (*signature.inputs, *signature.outputs))
    if is_wrapped:  # scheduled IR, whose signature says nothing about tensors
        arguments = [np.asarray(array) for array in arrays]
    else:
        arguments = [
            a.view(value.type.dtype) for a, value in zip(signature.accept(arrays), function.arguments)
        ]
    with np.errstate(all="ignore"):
        results = Machine(function.program, _RULES, literal).call(function.symbol, arguments)
    results = [np.array(result, order="C") for result in signature.passed(results)]
    return results if is_wrapped else [a.view(type_.dtype) for a, type_ in zip(results, signature.outputs)]
