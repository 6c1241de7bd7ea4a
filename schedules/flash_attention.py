"""Flash attention: a block of queries meets a block of keys at a time, and no row of scores is stored."""

import tt_transforms as tt


@tt.schedule
def flash_attention(s, task_rows=528, rows=6, keys=512):
    product, out = s.match(tt.contraction)
    scores = product.consumer().name_axes("b m n")  # the product, scaled
    s.inline([product], into=scores)
    sums = out.online_softmax()
    tasks = out.tile({"b": 1, "m": task_rows}, parallel=True)
    sums.compute_at(out.split("m", rows))
    scores.compute_at(sums.split("k", keys))
    scores.copy_to_local(1, at=tasks, layout="b k n")
