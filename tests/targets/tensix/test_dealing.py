import math

import pytest

from tt_transforms.targets.tensix.coordinates import Loop
from tt_transforms.targets.tensix.dealing import dealings


@pytest.mark.parametrize("most", [(8, 8), (8, 7), (11, 10), (1, 1)])
@pytest.mark.parametrize("trips", [(), (5,), (65,), (17, 3), (2, 64), (3, 5, 7)])
def test_every_block_gets_a_core_within_the_grid(trips, most):
    for dealing in dealings([Loop("i", size) for size in trips], most):
        assert dealing.grid[0] <= most[0]
        assert dealing.grid[1] <= most[1]
        assert math.prod(deal.blocks for deal in dealing.deals) == math.prod(trips)
        assert math.prod(deal.cores for deal in dealing.deals) == dealing.cores


def test_a_block_is_shared_along_the_axes_that_do_not_change_it():
    rows, columns = Loop("i", 16), Loop("j", 4)
    crossed = dealings([rows, columns], (8, 8))[0]
    assert (crossed.grid, crossed.rounds) == ((4, 8), 2)
    assert [crossed.shared_along(loops) for loops in ([rows], [columns], [], [rows, columns])] == [
        "x",
        "y",
        "xy",
        "",
    ]
