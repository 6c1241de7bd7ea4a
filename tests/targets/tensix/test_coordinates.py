import itertools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tt_transforms.targets.tensix.coordinates import Coordinate, Lane, Loop, greatest, least

VARIABLES = (Loop("i", 3), Lane(0, 0, 4), Lane(1, 0, 5))
POINT = dict(zip(VARIABLES, np.array(list(itertools.product(*(range(v.size) for v in VARIABLES)))).T))


def grown(pairs):
    """Each pair is a coordinate and its values at every point, worked out by NumPy alone."""
    return st.one_of(
        st.builds(lambda a, b: (a[0] - b[0], a[1] - b[1]), pairs, pairs),
        st.builds(lambda a, n: (a[0] * n + 1, a[1] * n + 1), pairs, st.integers(-4, 4)),
        st.builds(lambda a, n: (a[0] // n, a[1] // n), pairs, st.integers(1, 4)),
        st.builds(lambda a, n: (a[0] % n, a[1] % n), pairs, st.integers(1, 4)),
        st.builds(lambda a, b: (least([a[0], b[0]]), np.minimum(a[1], b[1])), pairs, pairs),
        st.builds(lambda a, b: (greatest([a[0], b[0]]), np.maximum(a[1], b[1])), pairs, pairs),
    )


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.recursive(st.sampled_from([(Coordinate.of(v), POINT[v]) for v in VARIABLES]), grown, max_leaves=6))
def test_simplifying_keeps_values_and_bounds_hold(pair):
    coordinate, values = pair
    assert np.all(coordinate.at(POINT) == values)
    assert coordinate.bounds[0] <= values.min()
    assert values.max() <= coordinate.bounds[1]


def test_splitting_a_flattened_position_gives_its_parts_back():
    outer, inner = map(Coordinate.of, VARIABLES[1:])
    assert ((outer * 5 + inner) // 5, (outer * 5 + inner) % 5) == (outer, inner)
