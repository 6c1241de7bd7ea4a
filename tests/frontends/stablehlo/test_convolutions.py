"""Random forms of `lax.conv_general_dilated`, against JAX."""

import random

import jax
import numpy as np
import pytest
from jax import lax

import tt_transforms as tt
from tests.frontends.stablehlo.sweeping import difference, kind

TYPES = [
    *[("float32", "float32")] * 3,
    *(("bfloat16", "float32"), ("float16", "float32"), ("bfloat16", "bfloat16")),
    *(("int8", "int32"), ("int16", "int32"), ("int8", "int8"), ("int32", "int32")),
    *(("uint8", "int32"), ("uint8", "uint8"), ("uint8", "uint32"), ("uint16", "uint16")),
]


def convolution(rng):
    """A function of no arguments that makes its own, and what it was drawn from."""
    narrow, wide = rng.choice(TYPES)
    rank, groups, depth, each = rng.randint(1, 3), rng.choice([1, 3, 3, 3]), *rng.choices([1, 1, 2], k=2)
    space, batches = "DHW"[-rank:], rng.random() < 0.2
    layout = rng.choice([(f"N{space}C", f"{space}IO"), (f"NC{space}", f"OI{space}")])
    image = {"N": 2 * (groups if batches else 1), "C": depth * (1 if batches else groups)}
    sizes = dict(zip(space, rng.choices([5, 6, 7], k=rank))) | image
    taps = dict(zip(space, rng.choices([1, 2, 3], k=rank))) | {"I": depth, "O": groups * each}
    values = np.random.default_rng(rng.randrange(1000))
    x, weights = (
        values.integers(1, 200 if kind(narrow) != "f" else 4, [given[axis] for axis in axes]).astype(narrow)
        for given, axes in zip((sizes, taps), layout)
    )
    if kind(narrow) == "f":
        x.flat[rng.randrange(x.size)] = np.inf  # it must stay inside its window
    settings = {
        "window_strides": rng.choices([1, 1, 2], k=rank),
        "padding": [rng.choices([0, 1, 2], k=2) for _ in space],
        "lhs_dilation": rng.choices([1, 1, 1, 2], k=rank),
        "rhs_dilation": rng.choices([1, 2], k=rank),
        "dimension_numbers": (*layout, layout[0]),
        "batch_group_count" if batches else "feature_group_count": groups,
        "preferred_element_type": wide,
    }
    read_as = rng.choice([narrow, narrow, wide])

    def function(x, weights=weights):
        return lax.conv_general_dilated(x.astype(read_as), weights.astype(read_as), **settings)

    return function, rng.choice([[x], [x, weights]]), (narrow, read_as, weights.shape, settings)


def test_a_sample_in_one_module():
    assert not faults([convolution(random.Random(seed)) for seed in range(12)])


@pytest.mark.slow
@pytest.mark.parametrize("start", range(12, 252, 12))
def test_many(start):
    assert not faults([convolution(random.Random(seed)) for seed in range(start, start + 12)])


def test_a_reversed_window():
    def function(x, weights):
        return lax.conv_general_dilated(x, weights, (1, 1), "VALID", None, (2, 2), feature_group_count=2)

    x, weights = np.random.default_rng(0).random((2, 4, 4, 7, 7), np.float32)
    x[0, 0, 3, 3], weights = np.inf, weights[:, :2, :2, :3]
    text = jax.jit(function).lower(x, weights).as_text().replace("[false, false]", "[false, true]")
    got = tt.compile(tt.load(text))(x, weights)
    np.testing.assert_allclose(got, function(x, weights[..., ::-1]), rtol=1e-5)


def faults(cases):
    def together(*flat):
        left = iter(flat)
        return [function(*(next(left) for _ in arguments)) for function, arguments, _ in cases]

    arrays = [x for _, arguments, _ in cases for x in arguments]
    results = zip(cases, tt.compile(tt.load(together, *arrays))(*arrays), jax.jit(together)(*arrays))
    found = [
        (drawn, difference(got, np.asarray(want), drawn[0], False)) for (*_, drawn), got, want in results
    ]
    return [each for each in found if each[1]]
