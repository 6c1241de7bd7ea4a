import tt_transforms as tt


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
