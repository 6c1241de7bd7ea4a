"""RNN, GRU and LSTM, as one product for all the inputs and then a loop over the steps."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ....errors import PayloadError
from .. import layout as layouts
from .. import regions, sizes
from ..arrays import Array, elementwise, full, lift
from ..elements import INT64, Element, ufuncs, where
from ..elements import clip as clamp
from ..nodes import lowers, option
from ..reducing import contract
from .arithmetic import ACTIVATIONS
from .gathering import checked_lengths

Activation = Callable[[Element], Element]
_ACTIVATIONS: dict[str, Any] = {
    **{name.lower(): body for name, body in ACTIVATIONS.items()},
    "tanh": lambda x: ufuncs.tanh(x),
    "affine": lambda x, alpha=1.0, beta=0.0: x * alpha + beta,
    "scaledtanh": lambda x, alpha=1.0, beta=1.0: alpha * ufuncs.tanh(x * beta),
}


@dataclass(frozen=True)
class _Direction:
    """What the cell of one direction needs."""

    number: int
    recurrence: Array
    """Of shape (gates * hidden, hidden)."""
    bias: Array
    activations: Sequence[Activation]
    clipped: Activation

    def recur(self, h: Array, rows: tuple[int, int] | None = None) -> Array:
        """The recurrent term of all the gates, or of a run of them."""
        hidden, weights, bias = h.shape[1], self.recurrence, self.bias
        if rows:
            weights, bias = (layouts.part(x, 0, rows[0] * hidden, rows[1] * hidden) for x in (weights, bias))
        return _dense(h, weights) + bias


Cell = Callable[..., list[Array]]
"""From a direction, a step's input term and the state, to the next state. The output comes first in it."""


def _dense(x: Array, weights: Array) -> Array:
    sizes.unify(x.shape[-1], weights.shape[1])
    rows = list(range(x.rank - 1))
    return contract([(x, [*rows, "k"]), (layouts.transpose(weights, [1, 0]), ["k", "n"])], [*rows, "n"])


def _gates(x: Array, count: int) -> list[Array]:
    return layouts.split(x, x.rank - 1, [sizes.floor_divide(x.shape[-1], count)] * count)


def _activations(names: Sequence[str], alphas: Sequence[float], betas: Sequence[float]) -> list[Activation]:
    """Each activation that has an alpha or a beta takes the next one."""
    left, found = {"alpha": list(alphas), "beta": list(betas)}, []
    for name in names:
        body = option("an activation", name.lower(), _ACTIVATIONS)
        taken = {key: left[key].pop(0) for key in inspect.signature(body).parameters if left.get(key)}
        found.append(functools.partial(body, **taken))
    return [*found]


def _run(
    cell: Cell,
    defaults: Sequence[str],
    inputs: tuple[Array, Array, Array, Array | None, Array | None],
    initial: Sequence[Array | None],
    *,
    activations: Sequence[str] = (),
    activation_alpha: Sequence[float] = (),
    activation_beta: Sequence[float] = (),
    clip: float | None = None,
    direction: str = "forward",
    hidden_size: int | None = None,
    layout: int = 0,
    output_sequence: int = 1,
) -> list[Array]:
    x, weights, recurrence, bias, lengths = inputs
    ways = option(
        "direction", direction, {"forward": [False], "reverse": [True], "bidirectional": [False, True]}
    )
    functions = _activations(activations or [*defaults] * len(ways), activation_alpha, activation_beta)
    if len(functions) < len(defaults) * len(ways):
        raise PayloadError(f"it takes {len(defaults) * len(ways)} activations")
    dtype, hidden = x.dtype, sizes.unify(hidden_size or recurrence.shape[2], recurrence.shape[2])
    x = (layouts.transpose(x, [1, 0, 2]) if layout else x).widened()
    steps, batch, _ = x.shape
    if lengths is not None:
        sizes.unify_shapes(lengths.shape, [batch])
        lengths = layouts.unsqueeze(checked_lengths(lengths, steps), 1)
    results = []
    for number, is_reversed in enumerate(ways):
        w, r = (layouts.pick(each, 0, number).widened() for each in (weights, recurrence))
        b = full([2 * r.shape[0]], 0, x.dtype) if bias is None else layouts.pick(bias, 0, number).widened()
        (input_bias, own_bias), own = _gates(b, 2), functions[number * len(defaults) :][: len(defaults)]
        way = _Direction(number, r, own_bias, own, lambda v: v if clip is None else clamp(v, -clip, clip))
        state = [
            full([batch, hidden], 0, x.dtype)
            if each is None
            else layouts.pick(each, layout, number).widened()
            for each in initial
        ]
        results.append(
            _sweep(functools.partial(cell, way), _dense(x, w) + input_bias, state, lengths, is_reversed)
        )
    outputs, *last = zip(*results)
    y = layouts.stack(outputs, 1)
    y = layouts.transpose(y, [2, 0, 1, 3]) if layout else y
    return [each.astype(dtype) for each in (y, *(layouts.stack(each, layout) for each in last))]


def _sweep(
    cell: Cell, terms: Array, state: list[Array], lengths: Array | None, is_reversed: bool
) -> list[Array]:
    """The outputs, and then the last state. Past its length, a sequence keeps its state and gives zeros."""
    steps = terms.shape[0]

    def step(number: sizes.Size, before: list[Array]) -> tuple[list[Array], list[Array]]:
        time = steps - 1 - number if is_reversed else number
        after = cell(layouts.pick(terms, 0, time), *before)
        if lengths is None:
            return after, after[:1]
        is_live = lift(time, INT64) < lengths
        output = elementwise(lambda new, live: where(live, new, 0), after[0], is_live)
        return [elementwise(where, is_live, new, old, dtype=new.dtype) for new, old in zip(after, before)], [
            output
        ]

    *last, outputs = regions.repeat(steps, state, step)
    if lengths is not None:
        last = [elementwise(lambda value, n: where(n == 0, 0, value), each, lengths) for each in last]
    return [layouts.flip(outputs, 0) if is_reversed else outputs, *last]


@lowers("RNN")
def rnn(
    x: Array,
    w: Array,
    r: Array,
    bias: Array | None = None,
    lengths: Array | None = None,
    h: Array | None = None,
    **attributes: Any,
) -> list[Array]:
    def cell(way: _Direction, term: Array, h: Array) -> list[Array]:
        return [elementwise(lambda v: way.activations[0](way.clipped(v)), term + way.recur(h))]

    return _run(cell, ["Tanh"], (x, w, r, bias, lengths), [h], **attributes)


@lowers("GRU")
def gru(
    x: Array,
    w: Array,
    r: Array,
    bias: Array | None = None,
    lengths: Array | None = None,
    h: Array | None = None,
    *,
    linear_before_reset: int = 0,
    **attributes: Any,
) -> list[Array]:
    def cell(way: _Direction, term: Array, h: Array) -> list[Array]:
        (f, g), (*given, new) = way.activations, _gates(term, 3)
        own = _gates(way.recur(h), 3) if linear_before_reset else _gates(way.recur(h, (0, 2)), 2)
        update, reset = (elementwise(lambda a, b: f(way.clipped(a + b)), *pair) for pair in zip(given, own))
        new = new + (reset * own[2] if linear_before_reset else way.recur(reset * h, (2, 1)))
        return [elementwise(lambda z, v, old: (1 - z) * g(way.clipped(v)) + z * old, update, new, h)]

    return _run(cell, ["Sigmoid", "Tanh"], (x, w, r, bias, lengths), [h], **attributes)


@lowers("LSTM")
def lstm(
    x: Array,
    w: Array,
    r: Array,
    bias: Array | None = None,
    lengths: Array | None = None,
    h: Array | None = None,
    c: Array | None = None,
    peepholes: Array | None = None,
    *,
    input_forget: int = 0,
    **attributes: Any,
) -> list[Array]:
    def cell(way: _Direction, term: Array, h: Array, c: Array) -> list[Array]:
        (f, g, last), gates = way.activations, _gates(term + way.recur(h), 4)

        def gate(number: int, memory: Array) -> Array:
            value = gates[number]
            if peepholes is not None:
                value = value + memory * _gates(layouts.pick(peepholes, 0, way.number).widened(), 3)[number]
            return elementwise(lambda v: f(way.clipped(v)), value)

        admit = gate(0, c)
        keep = 1 - admit if input_forget else gate(2, c)
        c = elementwise(lambda k, old, i, v: k * old + i * g(way.clipped(v)), keep, c, admit, gates[3])
        return [elementwise(lambda o, memory: o * last(memory), gate(1, c), c), c]

    return _run(cell, ["Sigmoid", "Tanh", "Tanh"], (x, w, r, bias, lengths), [h, c], **attributes)
