"""Every matmul on contiguous 32x32 tiles, as Tensix stores them. It needs no payload."""

import tt_transforms as tt


@tt.schedule
def packed_matmul(s, block=(2, 2)):
    for mm in s.match(tt.contraction, axes="m n k"):
        m, n, k = mm.axes("m n k")
        mm.pack({m: 32, n: 32, k: 32})  # from here on, these axes count tiles
        mm.tile(dict(zip((m, n), block)), parallel=True)
