"""Fits the polynomials and works out the constants in `tables.json`. Run this module to write it again."""

import json
from collections.abc import Callable
from typing import Any

import mpmath as mp
import numpy as np

from .tables import ERF_END, ERFC_CENTRE, FILE, WIDE_DIGITS

_Function = Callable[[Any], Any]


def _fit(function: _Function, interval: list[Any], error: float) -> list[float]:
    """The Chebyshev interpolant of least degree within that error."""
    for terms in range(2, 40):
        coefficients, found = mp.chebyfit(function, interval, terms, error=True)
        if found < error:
            return [float(each) for each in reversed(coefficients)]
    raise ArithmeticError(f"no polynomial fits within {error}")


def _erfc_exponent(terms: int) -> list[float]:
    """log2(erfc(x)) / x, with the least error in erf. Lawson's method weights the worst points more."""
    x = np.linspace(ERF_END / 1000, ERF_END, 1000)
    tail = np.array([float(mp.erfc(each)) for each in x])
    wanted, effect, weights = np.log2(tail) / x, np.maximum(tail, 1e-6) * x / (1 - tail), np.ones_like(x)
    for _ in range(100):
        fit = np.polynomial.Polynomial.fit(x, wanted, terms - 1, w=effect * np.sqrt(weights))
        weights *= np.abs(fit(x) - wanted) * effect
        weights /= weights.max()
    return [float(np.float32(each)) for each in fit.convert().coef]


def _of_square(function: _Function) -> _Function:
    return lambda square: function(mp.sqrt(max(square, mp.mpf(10) ** -30)))


def _exp_tail(r: Any) -> Any:
    return mp.hyp1f1(1, 3, r) / 2


def _scaled_erfc(t: Any) -> Any:
    x = ERFC_CENTRE * (1 + t) / (1 - t)
    return (1 + 2 * x) * mp.erfc(x) * mp.exp(x * x)


def _polynomials(digits: int) -> dict[str, list[float]]:
    """Each error is what leaves the whole function within a fraction of its last digit."""
    unit, half_ln2, eighth_turn = 2.0**-digits, mp.log(2) / 2 * 1.001, [0, (mp.pi / 4 * 1.001) ** 2]
    log_range = [0, (3 - 2 * mp.sqrt(2)) ** 2 * 1.001]
    last_erfc = 10.1 if digits == 24 else 27.3
    erfc_range = [-1, (last_erfc - ERFC_CENTRE) / (last_erfc + ERFC_CENTRE)]
    return {
        "exp": _fit(_exp_tail, [-half_ln2, half_ln2], 2 * unit),
        "log": _fit(_of_square(lambda s: 2 * (mp.atanh(s) - s) / s**3), log_range, 16 * unit),
        "log_tail": _fit(_of_square(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3) / s**5), log_range, unit),
        "sin": _fit(_of_square(lambda r: (mp.sin(r) - r) / r**3), eighth_turn, unit / 2),
        "cos": _fit(_of_square(lambda r: (mp.cos(r) - 1 + r * r / 2) / r**4), eighth_turn, unit / 2),
        "atan": _fit(_of_square(lambda t: (mp.atan(t) - t) / t**3), [0, 1], unit / 2),
        "erf": _fit(_of_square(lambda x: mp.erf(x) / x - 1), [0, 1], unit / 2),
        "erfc": _fit(_scaled_erfc, erfc_range, unit / 2),
    }


def _parts(number: Any, *digits: int) -> list[float]:
    """Numbers with that many digits, whose sum is the number."""
    parts = []
    for count in digits:
        with mp.workprec(count):
            part = +number
        parts.append(float(part))
        number -= part
    return parts


def tables() -> dict[str, Any]:
    with mp.workprec(1400):
        constants = {
            "ln2_32": _parts(mp.log(2), 15, 24),
            "ln2_64": _parts(mp.log(2), 41, 53),
            "log10_e": _parts(1 / mp.log(10), 26, 53),
            "half_pi": _parts(mp.pi / 2, 33, 33, 33, 53),
            "two_over_pi": f"{int(mp.ldexp(2 / mp.pi, 1280)):x}",
        }
    with mp.workdps(120):
        fits = {str(digits): _polynomials(digits) for digits in (24, WIDE_DIGITS, 53)}
    fits[str(WIDE_DIGITS)] = {name: fits[str(WIDE_DIGITS)][name] for name in ("exp", "log")}
    del fits["24"]["log_tail"], fits["24"]["erf"]
    fits["24"]["erfc_exponent"] = _erfc_exponent(8)
    return {"constants": constants, "polynomials": fits}


if __name__ == "__main__":
    FILE.write_text(json.dumps(tables(), indent=1) + "\n", encoding="utf-8")
