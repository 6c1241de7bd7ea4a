"""Any schedule is either refused or right, as generated kernels and as stock ops."""

import itertools
import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, note, seed, settings

import tt_transforms as tt
from tests.scheduling.random_cases import CASES, Case
from tests.scheduling.running import CPU, assert_close
from tt_transforms.scheduling import Lowering
from tt_transforms.targets.cpu import runtime
from tt_transforms.targets.cpu.build import build
from tt_transforms.targets.cpu.portable import memory
from tt_transforms.targets.job import Job
from tt_transforms.targets.signature import Signature
from tt_transforms.verification.evaluation import evaluate_function

LOWERINGS = {"kernels": Lowering(kernels=True), "portable": Lowering(portable=True)}
PER_MODULE = 10
MOST_SHRINKS = 60
"""Each attempt at a simpler case is a compile."""
FAULTS = json.loads(Path(__file__).with_name("random_faults.json").read_text())


def module_of(cases):
    texts = (case.payload()[0].replace("@main", f"@{name}") for name, case in cases.items())
    return tt.load("\n".join(texts))


def trace_of(cases, program, lowering):
    """None if a schedule is refused."""

    @tt.schedule
    def drawn(s):
        for name, case in cases.items():
            case.schedule(s, name)

    try:
        return drawn.trace(program, CPU, lowering)
    except tt.ScheduleError as refusal:
        if refusal.__cause__:  # a fault in the builder is not a refusal
            raise refusal.__cause__ from None
        return None


def run_together(cases, lowering, log=lambda text: None):
    """Compile the cases as the functions of one module, and run them. Counts what came of them."""
    named = {f"case{number}": case for number, case in enumerate(cases)}
    program = module_of(named)
    log(str(program))
    traces = {name: trace_of({name: case}, program, lowering) for name, case in named.items()}
    kept = {name: named[name] for name, trace in traces.items() if trace and trace.steps}
    outcomes = Counter(step for name in kept for step in {step.name for step in traces[name].steps})
    outcomes.update(drawn=len(cases), run=len(kept), generated=sum(bool(traces[n].generated) for n in kept))
    if kept:
        program = program if kept == named else module_of(kept)
        trace = trace_of(kept, program, lowering)
        log("\n".join([*map(str, trace.steps), *(line for each in trace.generated for line in each.outline)]))
        module = build(Job(program, trace.script(), cache=False))
        for function in program.public_functions:
            inputs = kept[function.symbol].payload()[1]
            results = runtime.load(module, Signature.of(function), threads=1, driver=None).call(inputs, None)
            assert_close(results, evaluate_function(function, *inputs))
    return outcomes


def for_each_case(check, number, count):
    options = settings(
        max_examples=5 * count,
        deadline=None,
        database=None,
        phases=[Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    seed(number)(options(given(CASES)(check)))()


def distinct_cases(number, count):
    """Hypothesis follows each fresh case with near copies of it, not worth a compile, and starts small."""
    found = {}

    def keep(case):
        found.setdefault(case.frame, case)

    for_each_case(keep, number, count)
    return list(found.values())[-count:]


def explore(number, count, lowering):
    """A module is far cheaper than its functions one by one. If one fails, Hypothesis shrinks the culprit."""
    cases, outcomes = distinct_cases(number, count), Counter()
    for start in range(0, count, PER_MODULE):
        try:
            outcomes += run_together(cases[start : start + PER_MODULE], lowering)
        except Exception:
            shrink(number, count, lowering, cases[start : start + PER_MODULE])
            raise
    return outcomes


def shrink(number, count, lowering, suspects):
    """Draw the same cases again. Once a suspect has failed on its own, a few simpler cases are run too."""
    failed, tries = set(), itertools.count()

    def alone(case):
        if case in failed or (next(tries) < MOST_SHRINKS if failed else case in suspects):
            layers = [[tape.hex() for tape in layer] for layer in case.layers]
            note(f"For random_faults.json: {json.dumps({'frame': case.frame.hex(), 'layers': layers})}")
            failed.add(case)
            run_together([case], lowering, note)
            failed.remove(case)

    for_each_case(alone, number, count)


@pytest.mark.parametrize("lowering", LOWERINGS)
@pytest.mark.parametrize(
    ("number", "count"), [(0, 20), *(pytest.param(n, 100, marks=pytest.mark.slow) for n in range(1, 51))]
)
def test_a_random_schedule_is_refused_or_matches_numpy(number, count, lowering, monkeypatch):
    if number % 3 == 2:  # small programs would otherwise never leave the stack
        monkeypatch.setattr(memory, "STACK_BYTES", 0)
    outcomes = explore(number, count, LOWERINGS[lowering])
    print(dict(outcomes))
    assert outcomes["run"] >= count / 2, outcomes
    assert outcomes["generated"] >= count / 3 or lowering == "portable", outcomes


@pytest.mark.parametrize("name", FAULTS)
def test_a_case_that_once_failed(name):
    found = FAULTS[name]
    layers = tuple(tuple(map(bytes.fromhex, layer)) for layer in found["layers"])
    case = Case(bytes.fromhex(found["frame"]), layers)
    assert run_together([case], LOWERINGS[found["lowering"]])["run"] == found["is_accepted"]
