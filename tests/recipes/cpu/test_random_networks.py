"""`auto` against JAX on random networks, at many values of their dynamic sizes."""

import platform

import jax
import numpy as np
import pytest

import tt_transforms as tt
from tests.recipes.cpu.random_networks import FAMILIES, sample, split

AVX2 = ["--iree-llvmcpu-target-cpu=x86-64-v3"] * (platform.machine() == "x86_64")
pytestmark = pytest.mark.filterwarnings("error:.*is left to IREE")
SIZES = 1, 2, 15, 17, 70


def exported(function, shapes):
    symbols = dict(zip("abc", jax.export.symbolic_shape("a, b, c")))
    arguments = [
        jax.ShapeDtypeStruct([symbols.get(size, size) for size in sizes], type_)
        for sizes, type_ in map(split, shapes)
    ]
    return jax.export.export(jax.jit(function, keep_unused=True))(*arguments).mlir_module()


def check(family, seed):
    rng = np.random.default_rng(seed)
    function, shapes = FAMILIES[family](rng)
    kernel = tt.compile(exported(function, shapes), flags=AVX2 if seed % 2 else [], threads=1 + seed % 3 // 2)
    letters = sorted({size for shape in shapes for size in shape if isinstance(size, str)})
    for trial in range(3 if letters else 1):
        sizes = {letter: int(rng.choice(SIZES)) for letter in letters}
        if trial == 2:
            sizes[rng.choice(letters)] = 0
        arguments = [sample(rng, shape, sizes) for shape in shapes]
        reference = jax.jit(function).lower(*arguments).compile({"xla_backend_optimization_level": 0})
        try:
            results = jax.tree.leaves(kernel(*arguments))
        except tt.Error as error:
            if trial == 2 and "Expected value >= 1" in str(error):  # JAX's own assertion, where it is kept
                return
            raise
        for got, want in zip(results, map(np.asarray, jax.tree.leaves(reference(*arguments))), strict=True):
            scale = 0 if want.dtype == np.int32 else np.abs(want[np.isfinite(want)]).max(initial=0.01)
            np.testing.assert_allclose(got, want, rtol=0, atol=1e-4 * scale, err_msg=str(sizes), strict=True)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 100))])
def test_matches_jax(family, seed):
    check(family, seed)
