"""Harris corners: the grey image and its two gradients slide down each strip, a few new rows at a time."""

import tt_transforms as tt


@tt.schedule
def harris(s, strip=128, rows=8):
    gray, dx, dy, *_, response = s.match(tt.elementwise)
    strips = response.tile({"y": strip}, parallel=True)
    steps = response.split("y", rows)
    response.vectorize({"y": 4, "x": 16})
    for stage in (dy, dx, gray):
        stage.compute_at(steps, store_at=strips).vectorize({"x": 48})
