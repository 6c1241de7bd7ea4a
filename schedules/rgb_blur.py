"""A padded blur of an interleaved RGB image, written as shifted slices, in one pass with no buffer."""

import tt_transforms as tt


@tt.schedule
def rgb_blur(s, task_rows=136, rows=8):
    *stages, last = s.match()
    s.inline(stages, into=last)  # the padding becomes clamped indices
    last.name_axes("y x c")
    values = last.merge("x c")  # three channels would not fill a vector
    last.tile({"y": task_rows}, parallel=True)
    last.vectorize({"y": rows, values: 16}, carry="y")  # a row's horizontal pass serves the next rows too
    last.prefetch()
