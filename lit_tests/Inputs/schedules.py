import tt_transforms as tt
from tt_transforms.recipes.tensix import fused_kernel


@tt.schedule
def dense(s, block=(8, 16), depth=4):
    for matmul in s.match(tt.contraction):
        m, n, k = matmul.axes("m n k")
        matmul.tile({m: block[0], n: block[1]}, parallel=True)
        matmul.tile({k: depth})


@tt.schedule
def parallel_sum(s):
    for matmul in s.match(tt.contraction):
        matmul.tile({"k": 4}, parallel=True)


@tt.schedule
def blocked(s, block=(64, 32), depth=64):
    for matmul in s.match(tt.contraction):
        fused_kernel(s, [matmul.position], block, depth)
