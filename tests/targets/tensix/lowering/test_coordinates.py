import numpy as np

from tt_transforms.formula.indices import maximum
from tt_transforms.targets.tensix.lowering.coordinates import COLUMNS, ROWS, Frame, Loop, evaluate, sides_of


def test_positions_are_evaluated_on_whole_arrays():
    i, j = Loop("i", 7), Loop("j", 5)
    down, across = np.indices((7, 5))
    position = maximum((3 * i.index - j.index) // 4, 1) + j.index % 3
    expected = np.maximum((3 * down - across) // 4, 1) + across % 3
    np.testing.assert_array_equal(evaluate(position, {i: down, j: across}), expected)


def test_a_frame_has_a_lane_for_each_dimension_above_one():
    frame, (single, outer, inner) = Frame().lay(COLUMNS, [1, 5, 7])
    assert (single, frame.extent, sides_of([outer + inner])) == (0, (0, 2), {COLUMNS})
    assert frame.lay(ROWS, [40])[0].only([COLUMNS]) == Frame().lay(COLUMNS, [5, 7])[0]
