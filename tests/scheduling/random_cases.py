"""Random programs, and random schedules for them, as a Hypothesis strategy that shrinks."""

import contextlib
import itertools
from dataclasses import dataclass

from hypothesis import strategies as st

import tt_transforms as tt
from tests.scheduling.payloads import COUNTER, MAX, MIN, MULTIPLY_ADD, SUM, Payload

SIZES = (1, 2, 3, 4, 5, 7, 8, 16)
_CHOICES = 256
_CAUSAL = """%i = linalg.index 0 : index
%j = linalg.index 1 : index
%seen = arith.cmpi sge, %i, %j : index
%hidden = arith.constant 0xFF800000 : f32
%r = arith.select %seen, %a, %hidden : f32"""

# A row's sum or a counter would take values into the hundreds, whose rounding a later softmax magnifies.
_ADD_A_FRACTION = """%fraction = arith.constant 0.015625 : f32
%part = arith.mulf %b, %fraction : f32
%r = arith.addf %a, %part : f32"""


class Tape:
    """Choices read from a list of numbers. A 0 is always the simplest choice, so lists shrink to plain cases.

    A schedule may run several times, and what it can choose from depends on the steps before, so it cannot
    draw from Hypothesis as it goes.
    """

    def __init__(self, numbers):
        self._numbers = itertools.cycle(numbers)

    def choice(self, options):
        return options[next(self._numbers) * len(options) // _CHOICES]

    def randint(self, low, high):
        return self.choice(range(low, high + 1))

    def chance(self, probability):
        return next(self._numbers) >= (1 - probability) * _CHOICES

    def sample(self, options, count):
        left = list(options)
        return [left.pop(self.randint(0, len(left) - 1)) for _ in range(count)]


def tapes(length):
    return st.binary(min_size=length, max_size=length)


@dataclass(frozen=True)
class Case:
    """Each layer has one tape for its ops and one for the steps on them, so Hypothesis can drop it whole."""

    frame: bytes
    layers: tuple[tuple[bytes, bytes], ...]

    def payload(self):
        """The text and the inputs. Matrices flow from layer to layer, and each op's tag `op` is its layer."""
        p, rng = Payload(), Tape(self.frame)
        dynamic = [d for d in (0, 1) if rng.chance(0.2)]
        values = [p.argument(rng.randint(9, 21), rng.choice([rng.randint(9, 21), 37, 64]), dynamic=dynamic)]
        for number, (numbers, _) in enumerate(self.layers):
            own, tags = Tape(numbers), (f"op = {number}, part = {n}" for n in itertools.count())
            values.append(own.choice(LAYERS)(own, p, values[-1], tags))
        if rng.chance(0.2):
            values.append(p.reduce(next(tags), values[-1], rng.choice([SUM, MAX]), axis=rng.randint(0, 1)))
        also = [rng.choice(values[1:-1])] if len(values) > 2 and rng.chance(0.3) else []
        return p.text(values[-1], *also), p.inputs()

    def schedule(self, s, function):
        """Take its steps on one function of a module. Returns the reasons for the steps that were refused."""
        ops, rng = list(s.match(attr="op", function=function)), Tape(self.frame[::-1])
        if rng.chance(0.12):
            forward(rng, ops)
            return []
        has_kernel_steps = not s.lowering.portable and rng.chance(0.8)
        steps = (RandomKernelSchedule if has_kernel_steps else RandomSchedule)(
            [Tape(numbers) for _, numbers in self.layers]
        )
        steps(ops)
        return steps.refusals


_LAYER = st.tuples(tapes(11), tapes(47))
CASES = st.builds(Case, tapes(13), st.lists(_LAYER, min_size=1, max_size=3).map(tuple))


def pointwise(rng, p, x, tags):
    form = rng.choice(["unary", "unary", "transpose", "counter"])
    if form == "transpose":
        return p.generic(next(tags), "j, i -> i, j", [x], p.empty(x.sizes[::-1]), "%r = arith.negf %a : f32")
    if form == "counter":
        body = COUNTER + _ADD_A_FRACTION
        return p.generic(next(tags), "i, j -> i, j", [x], p.empty(x.sizes), body)
    return p.elementwise(next(tags), rng.choice(["math.absf", "arith.negf"]), x)


def stencil(rng, p, x, tags):
    axis, taps = rng.randint(0, 1), rng.choice([2, 3, 3, 5])
    if rng.chance(0.4) or x.shape[axis] <= taps:
        amounts = [(taps // 2 + rng.choice([0, 0, 3])) * (d == axis) for d in (0, 1)]
        x = p.pad(x, amounts, amounts, rng.choice(["0.0", "1.5"]))
    if rng.chance(0.2) and min(x.shape) > 3 and not any(size.name for size in x.sizes):
        init = p.fill([(size - 3) // 2 + 1 for size in x.shape], MAX[0])
        return p.generic(
            next(tags),
            "2 * i + k, 2 * j + l; k, l -> i, j",
            [x, p.empty((3, 3))],
            init,
            "%r = arith.maximumf %out, %a : f32",
        )
    return p.stencil(next(tags), x, taps, axis)


def contraction(rng, p, x, tags):
    columns, form = rng.randint(5, 19), rng.choice(["plain", "frozen", "transposed", "bias", "accumulate"])
    if form == "frozen" and not x.sizes[1].name:
        return p.matmul(next(tags), x, p.constant(x.shape[1], columns))
    if form == "transposed":
        weights, init = p.argument(columns, x.sizes[1]), p.fill((x.sizes[0], columns))
        return p.generic(next(tags), "i, k; j, k -> i, j", [x, weights], init, MULTIPLY_ADD)
    init = p.argument(x.sizes[0], columns) if form == "accumulate" else None
    if form == "bias":
        init = p.generic(
            next(tags),
            "j -> i, j",
            [p.argument(columns)],
            p.empty((x.sizes[0], columns)),
            "%r = arith.negf %a : f32",
        )
    return p.matmul(next(tags), x, p.argument(x.sizes[1], columns), init)


def row_statistic(rng, p, x, tags):
    form = rng.choice(["plain", "plain", "cosines", "decay"])
    if form == "decay":
        body = "%h = arith.constant 0.5 : f32\n%m = arith.mulf %out, %h : f32\n%r = arith.addf %m, %a : f32"
        row = p.generic(next(tags), "i, k -> i", [x], p.fill(x.sizes[:1]), body)
    else:
        row = p.reduce(
            next(tags), x, *((SUM, "math.cos") if form == "cosines" else (rng.choice([SUM, MAX, MIN]),))
        )
    return p.generic(next(tags), "i, j; i -> i, j", [x, row], p.empty(x.sizes), _ADD_A_FRACTION)


def diamond(rng, p, x, tags):
    top, axis = pointwise(rng, p, x, tags), rng.randint(0, 1)
    amounts = [int(d == axis) for d in (0, 1)]
    side = (
        p.stencil(next(tags), p.pad(top, amounts, amounts), 3, axis)
        if rng.chance(0.6)
        else p.elementwise(next(tags), "math.absf", top)
    )
    return p.elementwise(next(tags), "arith.addf", top, side)


def view(rng, p, x, tags):
    if not any(size.name for size in x.sizes) and min(x.shape) > 3:
        offsets, stride = [rng.randint(0, 2), rng.randint(0, 1)], rng.choice([1, 1, 2])
        x = p.slice(
            x, offsets, [(x.shape[0] - 2) // stride, x.shape[1] - rng.randint(offsets[1], 2)], [stride, 1]
        )
    return p.elementwise(next(tags), "arith.negf", x)


def shifted(rng, p, x, tags):
    """A stencil as NumPy users write it: one value, read through two slices."""
    top = pointwise(rng, p, x, tags)
    if any(size.name for size in top.sizes) or min(top.shape) < 4:
        return top
    offsets = [rng.randint(1, 2), rng.randint(0, 2)]
    shape = [size - offset for size, offset in zip(top.shape, offsets)]
    return p.elementwise(next(tags), "arith.addf", p.slice(top, [0, 0], shape), p.slice(top, offsets, shape))


def attention(rng, p, x, tags):
    """The rows' softmax, times a matrix."""

    def by_row(body, matrix, row):
        return p.generic(next(tags), "i, j; i -> i, j", [matrix, row], p.empty(x.sizes), body)

    if rng.chance(0.5):
        x = p.generic(next(tags), "i, j -> i, j", [x], p.empty(x.sizes), _CAUSAL)
    else:
        x = pointwise(rng, p, x, tags)
    largest = p.reduce(next(tags), x, MAX)
    powers = by_row("%d = arith.subf %a, %b : f32\n%r = math.exp %d : f32", x, largest)
    weights = by_row("%r = arith.divf %a, %b : f32", powers, p.reduce(next(tags), powers))
    return p.matmul(next(tags), weights, p.argument(x.sizes[1], rng.randint(5, 19)))


def convolution(rng, p, x, tags):
    """The matrix is given channels, goes through a 3x3 convolution, and loses them again."""
    channels, filters = rng.randint(2, 5), rng.choice([2, 4, 9, 16])
    if rng.chance(0.5) or min(x.shape) < 4:
        x = p.pad(x, [1, 1], [1, 1])
    scales, spread = p.argument(channels), p.empty([*x.sizes, channels])
    image = p.generic(next(tags), "i, j; c -> i, j, c", [x, scales], spread, "%r = arith.mulf %a, %b : f32")
    sizes, weights = [p.grown(size, -2) for size in x.sizes], p.argument(3, 3, channels, filters)
    indexing = "i + k, j + l, m; k, l, m, f -> i, j, f"
    features = p.generic(next(tags), indexing, [image, weights], p.fill([*sizes, filters]), MULTIPLY_ADD)
    body = "%r = arith.maximumf %out, %a : f32"
    return p.generic(next(tags), "i, j, k -> i, j", [features], p.fill(sizes, MAX[0]), body)


LAYERS = (
    *(pointwise, view, shifted, stencil, stencil, contraction, contraction),
    *(row_statistic, diamond, attention, convolution),
)


class RandomSchedule:
    """A refused step is noted and skipped, so the steps around it are still put to the test."""

    rewriting = 0.2

    def __init__(self, tapes):
        self.tapes, self.refusals, self.reshaped, self.last = tapes, [], [], None

    def __call__(self, ops):
        tapes = {op: self.tapes[op.fact.tags["op"]] for op in ops}
        for op, self.rng in tapes.items():
            if self.chance(self.rewriting):
                self.attempt(self.rewrite, op)
        groups = []
        for op, self.rng in reversed(tapes.items()):
            if op.is_free:
                self.attempt(self.place, op, groups)

    def chance(self, probability):
        return self.rng.chance(probability)

    def attempt(self, step, *arguments, **options):
        try:
            return step(*arguments, **options)
        except tt.ScheduleError as refusal:
            self.refusals.append(refusal.reason)

    def sizes(self, axes, most=3):
        chosen = self.rng.sample(axes, self.rng.randint(1, min(most, len(axes))))
        return {axis: self.rng.choice(SIZES[1:] if self.chance(0.8) else SIZES) for axis in chosen}

    def rewrite(self, op):
        axes = op.axes()
        steps = [lambda: op.pad(self.sizes(axes))]
        if op.kind in ("convolution", "pooling"):
            steps += [lambda: self.reshaped.append(op) or op.im2col(flatten=self.chance(0.5))] * (
                op.kind == "convolution"
            )
        else:
            steps.append(lambda: self.reshaped.append(op) or op.pack(self.sizes(axes)))
        if op.kind == "elementwise" and all(user.structured for user in op.fact.consumers):
            steps.append(op.inline)
        if op.kind in ("contraction", "reduction"):
            steps.append(
                lambda: op.split_reduction("k", self.rng.randint(2, 4), interleaved=self.chance(0.5))
            )
        self.attempt(self.rng.choice(steps))

    def place(self, op, groups):
        """Fuse the op into the latest group, or begin a group with it; then give it loops of its own."""
        rng, axes = self.rng, op.axes()
        parallel = [axis for axis in axes if not axis.startswith("k") and axis != "part"]
        # Little can be fused across a pack or a flattening.
        is_apart = op in self.reshaped or self.last in self.reshaped
        self.last = op
        if groups and not self.chance(0.9 if is_apart else 0.2):
            outermost, loops = groups[-1]
            loop = rng.choice(loops) if self.chance(0.3) else outermost
            self.fuse(op, loop, loops)
        elif self.chance(0.1):
            return
        else:
            threads = bool(parallel) and self.chance(0.7)
            sizes = self.sizes(parallel if threads else axes)
            sizes |= {
                axis: rng.choice(SIZES)
                for axis, extent in op.extents.items()
                if extent is None and axis in parallel
            }
            outermost = op.tile(
                sizes, parallel=threads, tail="mask" if threads else rng.choice(["mask", "peel"])
            )
            groups.append((outermost, list(outermost)))
            if not threads:
                self.attempt(self.reshape, outermost)
        if self.chance(0.4):
            inner = op.tile(
                {axis: min(size, 3) for axis, size in self.sizes(axes, 2).items()},
                tail=rng.choice(["mask", "peel"]),
            )
            groups[-1][1].extend(inner)
            self.attempt(self.reshape, inner)
        self.finish(op, groups[-1][1])

    def fuse(self, op, loop, loops):
        op.compute_at(loop)

    def finish(self, op, loops):
        parallel = [axis for axis in op.axes() if not axis.startswith("k") and axis != "part"]
        if self.chance(0.1):
            self.attempt(op.copy_to_local, 0, at=loops[0])
        if self.chance(0.2) and parallel:
            op.vectorize({parallel[-1]: self.rng.choice([2, 4, 8])})

    def reshape(self, loops):
        steps = [lambda: loops.unroll(2)]
        if len(loops) > 1:
            steps += [loops.coalesce, lambda: loops[0].unroll_and_jam(2)]
        if self.chance(0.3):
            self.rng.choice(steps)()


class RandomKernelSchedule(RandomSchedule):
    """With the steps that only generated kernels have, too."""

    rewriting = 0.4

    def __call__(self, ops):
        self.sums, self.keys = {}, None
        for op in ops:
            if op.kind == "contraction":
                way = self.tapes[op.fact.tags["op"]].choice(["as written", "late", *["online"] * 3])
                if way == "online":
                    self.sums[op] = self.attempt(op.online_softmax)
                elif way == "late":
                    self.attempt(op.divide_late)
        super().__call__([op for op in ops if op.is_free])

    def rewrite(self, op):
        axes = list(op.axes())
        parallel = [axis for axis in axes if not axis.startswith("k")]
        steps = [
            lambda: super(RandomKernelSchedule, self).rewrite(op),
            lambda: op.subdivide(self.sizes(axes, 2), tail=self.rng.choice(["shift", "mask"])),
            lambda: op.merge(self.shuffled(parallel)),
            lambda: op.store_as(parallel[::-1]),
            lambda: op.reorder(self.shuffled(axes)),
            op.inline,
            lambda: op.name_axes(" ".join("yxc"[: len(op.fact.results[0].type.shape)])),
            op.unroll,
            lambda: op.copy_to_local(self.rng.randint(0, 1)),
        ]
        if "f" in axes:
            steps += [lambda: self.reshaped.append(op) or op.winograd(self.rng.choice([2, 4]))] * len(steps)
        if op.kind == "contraction":
            steps += [op.divide_late] * 3
        self.attempt(self.rng.choice(steps))

    def shuffled(self, axes):
        return self.rng.sample(list(axes), len(axes))

    def fuse(self, op, loop, loops):
        keys, self.keys = self.keys, None
        if keys:
            op.compute_at(keys)
        elif self.chance(0.4) and loop is not loops[0]:
            op.compute_at(loop, store_at=loops[0])
        else:
            op.compute_at(loop, result=self.chance(0.3) and len(op.fact.consumers) > 1)
        if self.chance(0.2):
            self.attempt(op.prefetch, loop)

    def finish(self, op, loops):
        if sums := self.sums.get(op):
            op = sums.compute_at(self.rng.choice(loops))
            self.keys = op.split("k", self.rng.choice(SIZES))
        rng, axes = self.rng, list(op.axes())
        if self.chance(0.6 if op.kind == "contraction" else 0.3):
            layout = rng.choice([None, "m k", "k m", "k n", "n k"])
            copy = self.attempt(op.copy_to_local, rng.randint(0, 1), at=rng.choice(loops), layout=layout)
            if copy and self.chance(0.5):
                self.attempt(copy.hoist)
        if self.chance(0.15):
            self.attempt(op.reorder, self.shuffled(axes))
        if self.chance(0.6):
            sizes = self.sizes(axes)
            along, carry = (rng.choice(list(sizes)) if self.chance(0.3) else None for _ in range(2))
            carry = None if op.formula.reductions else carry
            steps = op.vectorize(sizes, along=along, carry=carry)
            if len(steps) and self.chance(0.2):
                steps[-1].unroll(2)


def forward(rng, ops):
    """Tile the first op, and pull each later one into its loop up to three deep."""
    first, *later = ops
    axes = [axis for axis in first.axes() if not axis.startswith("k")]
    sizes = {axis: rng.choice(SIZES) for axis in axes[: rng.randint(1, 2)]}
    loop = first.tile(sizes, parallel=rng.chance(0.7))
    with contextlib.suppress(tt.ScheduleError):
        for op in later[: rng.randint(1, 3)]:
            op.fuse_into(loop)
