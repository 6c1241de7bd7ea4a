"""Random programs, and random schedules for them."""

import itertools

import tt_transforms as tt
from tests.scheduling.payloads import COUNTER, MAX, MIN, MULTIPLY_ADD, SUM, Payload

SIZES = (1, 2, 3, 4, 5, 7, 8, 16)


def random_program(rng):
    """A payload and its results. Every op has the tag `op`, and matrices flow from one to the next."""
    p = Payload()
    dynamic = [d for d in (0, 1) if rng.random() < 0.15]
    values = [p.argument(rng.randint(9, 21), rng.choice([rng.randint(9, 21), 37, 64]), dynamic=dynamic)]
    tags = (f"op = {n}" for n in itertools.count())
    for _ in range(rng.randint(1, 3)):
        layer = rng.choice(
            [stencil, stencil, contraction, contraction, row_statistic, diamond, pointwise, view]
        )
        values.append(layer(rng, p, values[-1], tags))
    if rng.random() < 0.2:
        values.append(p.reduce(next(tags), values[-1], rng.choice([SUM, MAX]), axis=rng.randint(0, 1)))
    also = [rng.choice(values[1:-1])] if len(values) > 2 and rng.random() < 0.3 else []
    return p, [values[-1], *also]


def pointwise(rng, p, x, tags):
    form = rng.choice(["unary", "unary", "transpose", "counter"])
    if form == "transpose":
        return p.generic(next(tags), "j, i -> i, j", [x], p.empty(x.sizes[::-1]), "%r = arith.negf %a : f32")
    if form == "counter":
        body = COUNTER + "%r = arith.addf %a, %b : f32"
        return p.generic(next(tags), "i, j -> i, j", [x], p.empty(x.sizes), body)
    return p.elementwise(next(tags), rng.choice(["math.absf", "arith.negf"]), x)


def stencil(rng, p, x, tags):
    axis, taps = rng.randint(0, 1), rng.choice([2, 3, 3, 5])
    if rng.random() < 0.4 or x.shape[axis] <= taps:
        amounts = [(taps // 2 + rng.choice([0, 0, 3])) * (d == axis) for d in (0, 1)]
        x = p.pad(x, amounts, amounts, rng.choice(["0.0", "1.5"]))
    if rng.random() < 0.2 and min(x.shape) > 3 and not any(size.name for size in x.sizes):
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
    columns, form = rng.randint(5, 19), rng.choice(["plain", "plain", "transposed", "bias", "accumulate"])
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
    return p.generic(
        next(tags), "i, j; i -> i, j", [x, row], p.empty(x.sizes), "%r = arith.subf %a, %b : f32"
    )


def diamond(rng, p, x, tags):
    top, axis = pointwise(rng, p, x, tags), rng.randint(0, 1)
    amounts = [int(d == axis) for d in (0, 1)]
    side = (
        p.stencil(next(tags), p.pad(top, amounts, amounts), 3, axis)
        if rng.random() < 0.6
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


class RandomSchedule:
    """A refused step is noted and skipped, so the steps around it are still put to the test."""

    rewriting = 0.2

    def __init__(self, rng):
        self.rng, self.refusals, self.inlined, self.reshaped = rng, [], [], []

    def __call__(self, s):
        self.last = None
        ops = list(s.match(attr="op"))
        for op in ops:
            if self.chance(self.rewriting):
                self.rewrite(op)
        groups = []
        for op in reversed([op for op in ops if op not in self.inlined]):
            self.attempt(self.place, op, groups)

    def chance(self, probability):
        return self.rng.random() < probability

    def attempt(self, step, *arguments, **options):
        try:
            return step(*arguments, **options)
        except tt.ScheduleError as refusal:
            self.refusals.append(refusal.reason)

    def sizes(self, axes, most=3):
        chosen = self.rng.sample(axes, self.rng.randint(1, min(most, len(axes))))
        return {axis: self.rng.choice(SIZES[1:] if self.chance(0.8) else SIZES) for axis in chosen}

    def rewrite(self, op):
        axes = self.attempt(op.axes)
        if not axes:
            return
        steps = [lambda: op.pad(self.sizes(axes))]
        if op.kind in ("convolution", "pooling"):
            steps += [lambda: self.reshaped.append(op) or op.im2col(flatten=self.chance(0.5))] * (
                op.kind == "convolution"
            )
        else:
            steps.append(lambda: self.reshaped.append(op) or op.pack(self.sizes(axes)))
        if op.kind == "elementwise" and all(user.structured for user in op.fact.consumers):
            steps.append(lambda: op.inline() or self.inlined.append(op))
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
        if groups and self.chance(0.1 if is_apart else 0.8):
            outermost, loops = groups[-1]
            loop = outermost if self.chance(0.7) else rng.choice(loops)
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

    def rewrite(self, op):
        axes = list(self.attempt(op.axes) or ())
        parallel = [axis for axis in axes if not axis.startswith("k")]
        steps = [
            lambda: super(RandomKernelSchedule, self).rewrite(op),
            lambda: op.subdivide(self.sizes(axes, 2), tail=self.rng.choice(["shift", "mask"])),
            lambda: op.merge(self.shuffled(parallel)),
            lambda: op.store_as(parallel[::-1]),
            lambda: op.reorder(self.shuffled(axes)),
            lambda: op.inline() or self.inlined.append(op),
            lambda: op.name_axes("y x"),
            op.unroll,
            op.divide_late,
            lambda: op.copy_to_local(self.rng.randint(0, 1)),
        ]
        if axes:
            self.attempt(self.rng.choice(steps))

    def shuffled(self, axes):
        return self.rng.sample(list(axes), len(axes))

    def fuse(self, op, loop, loops):
        if self.chance(0.4) and loop is not loops[0]:
            op.compute_at(loop, store_at=loops[0])
        else:
            op.compute_at(loop, result=self.chance(0.1))
        if self.chance(0.2):
            self.attempt(op.prefetch, loop)

    def finish(self, op, loops):
        rng, axes = self.rng, list(op.axes())
        if self.chance(0.3):
            layout = rng.choice([None, "m k", "k m", "k n", "n k"])
            copy = self.attempt(op.copy_to_local, rng.randint(0, 1), at=rng.choice(loops), layout=layout)
            if copy and self.chance(0.5):
                self.attempt(copy.hoist)
        if self.chance(0.15):
            self.attempt(op.reorder, self.shuffled(axes))
        if self.chance(0.6):
            sizes = self.sizes(axes)
            along, carry = (rng.choice(list(sizes)) if self.chance(0.3) else None for _ in range(2))
            steps = op.vectorize(sizes, along=along, carry=carry)
            if len(steps) and self.chance(0.2):
                steps[-1].unroll(2)


def forward_schedule(rng):
    """Tile the first op, and pull each later one into its loop up to three deep."""

    def schedule(s):
        first, *later = s.match(attr="op")
        axes = [axis for axis in first.axes() if not axis.startswith("k")]
        loop = first.tile(
            {axis: rng.choice(SIZES) for axis in axes[: rng.randint(1, 2)]}, parallel=rng.random() < 0.7
        )
        for op in later[: rng.randint(1, 3)]:
            op.fuse_into(loop)

    return schedule
