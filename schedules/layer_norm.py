"""A layer norm as one kernel: the two sums of a few rows, then those rows, with nothing else stored."""

import tt_transforms as tt


@tt.schedule
def layer_norm(s, task_rows=256, rows=8):
    total, squares = s.match(tt.reduction)
    *_, last = s.match(tt.elementwise)
    last.tile({"y": task_rows}, parallel=True)
    steps = last.split("y", rows)
    for sums in (squares, total):
        finish = sums.consumer()  # the mean, or the reciprocal of the deviation
        s.inline([sums], into=finish)
        finish.compute_at(steps)
