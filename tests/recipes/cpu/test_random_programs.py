"""`auto` against JAX on random programs, planned for several machines and with random knobs."""

import dataclasses

import jax
import numpy as np
import pytest

import tt_transforms as tt
from tests.recipes.cpu.random_programs import draw
from tt_transforms.recipes.auto import plan
from tt_transforms.recipes.plan import Plan
from tt_transforms.targets.cpu.machine import Machine

# Kernels that are planned for another machine still run on this one.
MACHINES = [
    Machine(32, 16, l2=256 << 10, cores=2),
    Machine(16, 32),
    Machine(64, 32),
    Machine(32, 16, l1=4 << 10, l2=32 << 10, cores=4),
]


pytestmark = pytest.mark.filterwarnings("ignore:.*does nothing", "error:.*is left to IREE")


def check(seed):
    rng = np.random.default_rng(seed)

    @tt.schedule
    def varied(s):
        s.target.machine = MACHINES[seed % len(MACHINES)]
        choices = []
        for choice in plan(s.program, s.target).choices:
            knobs = {knob: values[rng.integers(len(values))] for knob, values in choice.options.items()}
            choices.append(dataclasses.replace(choice, knobs=knobs if seed % 3 == 0 else {}))
        Plan(tuple(choices)).apply(s)

    function, arguments = draw(seed)
    lowered = jax.jit(function, keep_unused=True).lower(*arguments)
    kernel = tt.compile(lowered.as_text(), varied, threads=1 + seed % 2)
    for got, want in zip(jax.tree.leaves(kernel(*arguments)), lowered.compile()(*arguments), strict=True):
        np.testing.assert_allclose(got, want, rtol=0, atol=1e-4 * np.abs(want).max() + 1e-7)


@pytest.mark.parametrize("seed", [*range(24), 219])
def test_matches_jax(seed):
    check(seed)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24, 500))
def test_matches_jax_at_length(seed):
    check(seed)
