import tt_transforms as tt
from tt_transforms.recipes.tensix.kernels import fused_kernel


@tt.schedule
def tuned(s):
    # contraction on 2x2 cores
    fused_kernel(s, [1], block=(32, 32), depth=32)
