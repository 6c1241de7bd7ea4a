"""Any schedule is either refused or right."""

import random
from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, given, note, seed, settings
from hypothesis import strategies as st

import tt_transforms as tt
from tests.scheduling.random_cases import RandomSchedule, forward_schedule, random_program
from tests.scheduling.running import CPU, assert_close
from tt_transforms.targets.cpu.portable import memory
from tt_transforms.targets.job import Job


def try_one(rng, compiled):
    """Returns whether the schedule was accepted whole, in part, or not at all."""
    payload, results = random_program(rng)
    program, inputs = tt.load(payload.text(*results)), payload.inputs()
    steps = RandomSchedule(rng)
    function = forward_schedule(rng) if rng.random() < 0.15 else steps
    schedule = tt.schedule(lambda s: function(s))
    try:
        trace = schedule.trace(program, CPU)
    except tt.ScheduleError as refusal:
        assert refusal.__cause__ is None, "a fault in the builder is not a refusal"
        return "refused"
    note("\n".join([str(program), *map(str, trace.steps)]))
    expected = tt.evaluate(program, *inputs)
    if compiled:
        assert_close(tt.compile(program, trace.script(), verify=False)(*inputs), expected)
    else:
        assert_close(tt.evaluate(Job(program, trace.script(finish=False)).scheduled(), *inputs), expected)
    return "accepted but for some steps" if steps.refusals else "accepted"


@pytest.mark.parametrize(
    ("examples", "compile_every"), [(60, 3), pytest.param(2000, 10, marks=pytest.mark.slow)]
)
def test_a_random_schedule_is_refused_or_matches_numpy(examples, compile_every, monkeypatch):
    """The loops of most examples are run by the NumPy evaluator, and those of every few are compiled."""
    outcomes, stack = Counter(), memory.STACK_BYTES

    @seed(0)
    @settings(
        max_examples=examples,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    # Hypothesis seasons its integers with constants from whatever modules are loaded, but not its samples.
    @given(st.sampled_from(range(1 << 20)).map(random.Random))
    def explore(rng):
        # Small programs would otherwise never leave the stack.
        monkeypatch.setattr(memory, "STACK_BYTES", rng.choice([0, stack, stack]))
        outcomes[try_one(rng, compiled=outcomes.total() % compile_every == 0)] += 1

    explore()
    print(dict(outcomes))
    assert outcomes["accepted"] >= outcomes.total() / 2, outcomes
