import math

import pytest

from tt_transforms.targets.tensix.lowering.coordinates import Loop
from tt_transforms.targets.tensix.placement.distribution import distributions


@pytest.mark.parametrize("most", [(8, 8), (8, 7), (11, 10), (1, 1)])
@pytest.mark.parametrize("trips", [(), (5,), (65,), (17, 3), (2, 64), (3, 5, 7)])
def test_every_block_gets_a_core_within_the_grid(trips, most):
    for distribution in distributions([Loop("i", size) for size in trips], most):
        assert distribution.grid[0] <= most[0]
        assert distribution.grid[1] <= most[1]
        assert math.prod(cycle.blocks for cycle in distribution.cycles) == math.prod(trips)
        assert math.prod(cycle.cores for cycle in distribution.cycles) == distribution.cores


def test_a_block_is_shared_along_the_axes_that_do_not_change_it():
    rows, columns = Loop("i", 16), Loop("j", 4)
    crossed = distributions([rows, columns], (8, 8))[0]
    assert (crossed.grid, crossed.rounds) == ((4, 8), 2)
    assert [crossed.shared_along(loops) for loops in ([rows], [columns], [], [rows, columns])] == [
        "x",
        "y",
        "xy",
        "",
    ]
