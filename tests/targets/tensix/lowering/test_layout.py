import numpy as np

from tt_transforms.formula.indices import affine
from tt_transforms.targets.tensix.lowering.coordinates import COLUMNS, ROWS, Frame, Guard, Loop
from tt_transforms.targets.tensix.lowering.layout import Layout, Table


def blocked(array, rows, columns, **more):
    frame, (row,) = Frame().lay(ROWS, [rows])
    frame, (column,) = frame.lay(COLUMNS, [columns])
    down, across = (Loop("i", -(-n // size)).index for n, size in zip(array.shape, (rows, columns)))
    indices = down * rows + row, across * columns + column
    guards = tuple(Guard(index, affine(n)) for index, n in zip(indices, array.shape))
    return Layout(Table.of(array), indices, frame, guards, **more)


def test_whole_tiles_need_no_rearranging():
    array = np.arange(64 * 96.0).reshape(64, 96)
    assert blocked(array, 32, 96).is_plain
    assert not blocked(array, 16, 96).is_plain
    np.testing.assert_array_equal(blocked(array, 32, 32).gather(array), array)


def test_ragged_blocks_are_filled():
    array = np.arange(50 * 70.0).reshape(50, 70)
    layout = blocked(array, 20, 32, fill=-1.0, closed=frozenset([ROWS]))
    matrix = layout.gather(array)
    assert matrix.shape == (96, 96)
    np.testing.assert_array_equal(matrix[32:52, :70], array[20:40])
    assert (matrix == -1).sum() == matrix.size - array.size


def test_a_tall_matrix_of_many_blocks():
    array = np.arange(3 * 192.0).reshape(3, 192)
    indices = tuple(Loop("i", size).index for size in array.shape)
    np.testing.assert_array_equal(
        Layout(Table.of(array), indices, Frame()).gather(array)[::32, 0], array.flat
    )
