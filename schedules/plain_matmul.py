"""Every matmul in blocks on threads, summed in registers over slabs of k. It needs no payload."""

import tt_transforms as tt


@tt.schedule
def plain_matmul(s, block=(48, 64), depth=256, registers=(6, 16)):
    for mm in s.match(tt.contraction, axes="m n k"):
        mm.tile(block, parallel=True)
        mm.split("k", depth)
        mm.vectorize(registers)
