"""Index expressions keep their values through simplification, and stay within their bounds."""

import itertools
import operator

from hypothesis import given, settings
from hypothesis import strategies as st

from tt_transforms.formula.indices import Var, affine, flatten, maximum, minimum, unflatten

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
