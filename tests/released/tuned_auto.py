import tt_transforms as tt
from tt_transforms.recipes.cpu.recipe import generate


@tt.schedule
def tuned(s):
    # contraction -> 64x64xf32
    generate(s, [0, 1])
