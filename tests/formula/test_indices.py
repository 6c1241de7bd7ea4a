"""Index expressions keep their values through simplification, and stay within their bounds."""

import itertools
import operator

from hypothesis import given, settings
from hypothesis import strategies as st

from tt_transforms.formula.indices import Size, Var, affine, flatten, maximum, minimum, unflatten

COUNTERS = Var("i", 5), Var("j", 8), Var("k", 3)
BY_NUMBER = {"*": operator.mul, "//": operator.floordiv, "%": operator.mod}
TREES = st.recursive(
    st.sampled_from("ijk") | st.integers(-9, 9),
    lambda inner: (
        st.tuples(st.sampled_from(["+", "-", "min", "max"]), inner, inner)
        | st.tuples(st.sampled_from(list(BY_NUMBER)), inner, st.sampled_from([1, 2, 3, 4, 6, 8, 24]))
    ),
    max_leaves=8,
)


def value(tree, leaves, number, least, most):
    if not isinstance(tree, tuple):
        return leaves[tree] if isinstance(tree, str) else number(tree)
    name, left, right = tree[0], *(value(each, leaves, number, least, most) for each in tree[1:])
    if name in BY_NUMBER:
        return BY_NUMBER[name](left, tree[2])
    return {"+": operator.add, "-": operator.sub, "min": least, "max": most}[name](left, right)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TREES)
def test_simplifying_keeps_every_value(tree):
    symbolic = value(tree, {var.name: var.index for var in COUNTERS}, affine, minimum, maximum)
    for point in itertools.product(*(range(var.size) for var in COUNTERS)):
        expected = value(tree, dict(zip("ijk", point)), int, min, max)
        assert symbolic.substitute(dict(zip(COUNTERS, map(affine, point)))) == expected
        assert symbolic.low <= expected <= symbolic.high


def test_a_reshape_cancels_in_a_flat_address():
    flat = Var("flat", 120).index
    assert flatten(unflatten(flat, (4, 1, 5, 6)), (4, 1, 5, 6)) == flat


ROWS, COLUMNS = Size(), Size()
DYNAMIC = {
    "m": ROWS,
    "n": COLUMNS,
    "i": Var("i", ROWS.index),
    "j": Var("j", COLUMNS.index),
    "t": Var("t", 2 * ROWS.index * COLUMNS.index),
    "k": Var("k", 3),
}
DIVISORS = st.sampled_from(["m", "n", 2, 3, ("x", "m", "n"), ("x", 2, "n"), ("+", "n", 2), ("+", "m", "n")])
DYNAMIC_TREES = st.recursive(
    st.sampled_from(list(DYNAMIC)) | st.integers(-4, 4),
    lambda inner: (
        st.tuples(st.sampled_from(["+", "+", "-", "x", "min", "max"]), inner, inner)
        | st.tuples(st.sampled_from(["x", "//", "%"]), inner, DIVISORS)
    ),
    max_leaves=6,
)
BINARY = {"+": operator.add, "-": operator.sub, "x": operator.mul, "//": operator.floordiv, "%": operator.mod}


def dynamic_value(tree, leaves, number, extremes):
    if not isinstance(tree, tuple):
        return leaves[tree] if isinstance(tree, str) else number(tree)
    return (BINARY | extremes)[tree[0]](*(dynamic_value(each, leaves, number, extremes) for each in tree[1:]))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(DYNAMIC_TREES)
def test_products_and_quotients_of_dynamic_sizes_keep_every_value(tree):
    leaves = {name: var.index for name, var in DYNAMIC.items()}
    symbolic = dynamic_value(tree, leaves, affine, {"min": minimum, "max": maximum})
    for m, n in [(1, 1), (2, 3), (5, 2)]:
        for counters in itertools.product({0, m - 1}, {0, n - 1}, {0, n, 2 * m * n - 1}, (0, 2)):
            point = dict(zip(DYNAMIC, (m, n, *counters)))
            expected = dynamic_value(tree, point, int, {"min": min, "max": max})
            assert symbolic.substitute({DYNAMIC[name]: affine(n) for name, n in point.items()}) == expected
            assert symbolic.low <= expected <= symbolic.high
            assert expected >= 0 or not symbolic.is_nonnegative


def test_a_dynamic_reshape_cancels_both_ways():
    shape, index = (ROWS.index, COLUMNS.index, 3), [DYNAMIC[name].index for name in "ijk"]
    assert unflatten(flatten(index, shape), shape) == index
    flat = Var("flat", 3 * ROWS.index * COLUMNS.index).index
    assert flatten(unflatten(flat, shape), shape) == flat


def test_a_counter_is_known_to_stay_below_its_own_dynamic_extent_only():
    assert (ROWS.index - 1 - DYNAMIC["i"].index).is_nonnegative
    assert not (ROWS.index - 2 - DYNAMIC["i"].index).is_nonnegative
    assert not (ROWS.index - 1 - DYNAMIC["j"].index).is_nonnegative
