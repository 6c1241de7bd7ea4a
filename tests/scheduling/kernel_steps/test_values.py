"""Schedules as people write them, against NumPy and JAX."""

import jax
import numpy as np
import pytest

import tt_transforms as tt
from tests.scheduling.payloads import Payload
from tests.scheduling.running import CPU, assert_close, check
from tt_transforms.scheduling import Lowering
from workloads.programs import conv


def uniform(*shape):
    return np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)


def checked(function, steps, *arguments):
    """The generated groups, once their values have matched the function's."""
    program, schedule = tt.trace(function, *arguments), tt.schedule(steps)
    assert_close(tt.compile(program, schedule)(*arguments), function(*arguments))
    return schedule.trace(program, CPU, Lowering(kernels=True)).generated


def test_inline_through_slices():
    def function(x):
        squares = x * x
        return squares[:-1] + squares[1:]

    (group,) = checked(function, lambda s: s.match(tt.elementwise, nth=0).one().inline(), uniform(65, 64))
    assert group.scratch_bytes == 0


def test_shifted_slices_share_one_bounding_tile():
    def blur(x):
        across = x[:, :-2] + x[:, 1:-1] + x[:, 2:]
        return across[:-2] + across[1:-1] + across[2:]

    def steps(s):
        across, down = s.match(tt.elementwise)
        across.compute_at(down.tile((32, 32), parallel=True))

    (group,) = checked(blur, steps, uniform(130, 130))
    assert group.scratch_bytes == 34 * 32 * 4


def test_compute_at_through_a_flip():
    def mirrored(image):
        flipped = tt.tag(np.tanh(image), "producer")[::-1, ::-1]
        return tt.tag(flipped[1:, 1:] + flipped[:-1, :-1], "consumer")

    def steps(s):
        s.match(attr="producer").one().compute_at(s.match(attr="consumer").one().tile((8, 16), parallel=True))

    (group,) = checked(mirrored, steps, uniform(37, 45))
    assert max(group.work.values()) < 2


def test_a_producer_also_serves_a_split_reduction():
    def function(x):
        powers = np.exp(x)
        return powers / powers.sum(1, keepdims=True)

    def steps(s):
        powers, *_, last = s.match(tt.elementwise)
        parts = s.match(tt.reduction).one().split_reduction("k", 8, interleaved=True)
        rows = last.tile({"y": 4}, parallel=True)
        parts.compute_at(rows)
        powers.compute_at(rows)

    (group,) = checked(function, steps, uniform(64, 256))
    assert len(group.dispatches) == 1 and set(group.work.values()) == {1}


def test_panels_as_deep_as_the_cache():
    def steps(s):
        product = s.match(tt.contraction).one().pack({"m": 6, "n": 16, "k": 256})
        product.tile({"m": 16, "n": 2}, parallel=True)
        product.vectorize({"mi": 6, "ni": 16})

    assert checked(np.matmul, steps, uniform(100, 600), uniform(600, 70))


def test_blocks_of_a_reduction_with_vectors_down_the_columns():
    def steps(s):
        product = s.match(tt.contraction).one()
        product.tile({"k": 16})
        product.vectorize({"m": 8, "n": 4}, along="m")

    assert checked(np.matmul, steps, uniform(27, 40), uniform(40, 21))


def test_a_ragged_split_reduction_with_a_dynamic_batch():
    weights = uniform(256, 20)

    @tt.schedule
    def split(s):
        product, powers = s.match(tt.contraction).one(), s.match(tt.elementwise, nth=0).one()
        powers.compute_at(product.split_reduction("k", 7).tile({"m": 4, "part": 1}, parallel=True))

    example = jax.ShapeDtypeStruct(jax.export.symbolic_shape("b, 256"), np.float32)
    kernel = tt.compile(tt.load(jax.jit(lambda x: jax.numpy.exp(x) @ weights), example), split)
    for batch in (1, 4, 10):
        assert_close(kernel(uniform(batch, 256)), np.exp(uniform(batch, 256)) @ weights)


def test_a_neighbour_is_picked_by_nth():
    program = tt.trace(lambda a, b: (a + 1) @ (b * 2), uniform(16, 16), uniform(16, 16))

    @tt.schedule
    def picks(s):
        product = s.match(tt.contraction).one()
        picked = [product.producer(nth=n).position for n in (0, 1, -1)]
        assert picked == [s.match(tt.elementwise, nth=n).one().position for n in (0, 1, 1)]
        product.producer(nth=2)

    with pytest.raises(tt.ScheduleError, match="nth=2, but only 2 producers match"):
        picks.trace(program, CPU)


def test_no_vector_lies_across_the_outputs_of_winograds_transform():
    image, weights = uniform(1, 9, 10, 5), uniform(3, 3, 5, 2)
    program = tt.load(jax.jit(conv).lower(image, weights).as_text())

    @tt.schedule
    def transformed(s, side=4, along=None):
        convolution = s.match(tt.convolution).one()
        convolution.winograd(4)
        convolution.vectorize({"i": side}, along=along)

    assert_close(tt.compile(program, transformed)(image, weights), np.asarray(conv(image, weights)))
    for mistake in (transformed(side=2), transformed(along="i")):
        with pytest.raises(tt.ScheduleError, match="numbers the outputs of a transform"):
            mistake.trace(program, CPU, Lowering(kernels=True))


def test_a_reduction_is_in_blocks_beside_a_subdivided_axis_of_dynamic_size():
    p = Payload()
    text = p.text(p.matmul("mm", p.argument(9, 20), p.argument(20, 21, dynamic=(1,))))

    def blocks(s):
        mm = s.match(attr="mm").one()
        mm.subdivide({"n": 4}, tail="shift")
        mm.tile({"m": 2, "n": 2})
        mm.tile({"k": 8, "ni": 2})

    check(text, blocks, p.inputs())
