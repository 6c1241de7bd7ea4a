"""A softmax as one kernel: a row at a time, so that it is still in cache for each next pass over it."""

import tt_transforms as tt


@tt.schedule
def softmax(s, task_rows=128):
    *stages, last = s.match(tt.elementwise | tt.reduction)
    last.tile({"y": task_rows}, parallel=True)
    rows = last.split("y", 1)
    for stage in reversed(stages):
        stage.compute_at(rows)
    stages[1].prefetch(rows)  # the exponentials hide the wait for the next row
