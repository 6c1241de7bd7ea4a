"""A softmax as one kernel: a few rows at a time, so that each is still in cache for the next pass over it."""

import tt_transforms as tt


@tt.schedule
def softmax(s, rows=4):
    *stages, last = s.match(tt.elementwise | tt.reduction)
    strips = last.tile({"y": rows}, parallel=True)
    for stage in reversed(stages):
        stage.compute_at(strips)
