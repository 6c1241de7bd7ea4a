import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tt_transforms.formula.indices import affine
from tt_transforms.targets.tensix.placement.storage import Digit, Storage
from tt_transforms.targets.tensix.placement.views import fill, leaf

SEEDED = settings(max_examples=100, derandomize=True, deadline=None, database=None)


@st.composite
def storages(draw):
    shape = tuple(draw(st.lists(st.sampled_from([1, 2, 5, 33]), max_size=3)))
    digits = []
    for d, size in enumerate(shape):
        stride = draw(st.sampled_from([0, 2, 4]))
        if size > 1:
            digits += (
                [Digit(d, stride, -(-size // stride)), Digit(d, 1, stride)] if stride else [Digit(d, 1, size)]
            )
    digits = tuple(draw(st.permutations(digits)))
    first, second = sorted(draw(st.integers(0, len(digits))) for _ in range(2))
    return Storage(shape, digits[:first], digits[first:second], digits[second:])


@SEEDED
@given(storages(), st.data())
def test_each_element_is_where_kernels_look_for_it_and_comes_back(storage, data):
    array = np.arange(np.prod(storage.shape), dtype=np.float32).reshape(storage.shape)
    matrix = storage.pack(leaf(None, array.shape)).evaluate(lambda _: array)
    index = tuple(data.draw(st.integers(0, size - 1)) for size in array.shape)
    plane, row, column = (each.const for each in storage.locate(list(map(affine, index)), array.shape))
    assert matrix[plane * storage.pitch(0) * 32 + row, column] == array[index]
    back = storage.unpack(leaf(None, storage.matrix), array.shape).evaluate(lambda _: matrix)
    np.testing.assert_array_equal(back, array)


@SEEDED
@given(st.data())
def test_inserts_become_slices_and_concatenations(data):
    view, expected = fill(-1, (4, 5)), np.full((4, 5), -1.0)
    for number in range(3):
        sizes = [data.draw(st.integers(1, size)) for size in expected.shape]
        starts = [data.draw(st.integers(0, most - size)) for most, size in zip(expected.shape, sizes)]
        part = np.arange(np.prod(sizes)).reshape(sizes) + 100 * number
        view = view.insert(leaf(part.tobytes(), sizes), starts)
        expected[tuple(slice(start, start + size) for start, size in zip(starts, sizes))] = part
    arrays = {each.arguments[0]: each.shape for each in view.walk() if each.op == "leaf"}
    np.testing.assert_array_equal(
        view.evaluate(lambda key: np.frombuffer(key, int).reshape(arrays[key])), expected
    )
