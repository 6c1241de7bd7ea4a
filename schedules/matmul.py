"""Every matmul by panels of columns, each packed once and kept in cache. It needs no payload."""

import tt_transforms as tt


@tt.schedule
def matmul(s, columns=128, panel=64):
    for mm in s.match(tt.contraction, axes="m n k"):
        mm.tile({"n": columns}, parallel=True)
        mm.copy_to_local(1, at=mm.split("n", panel))
