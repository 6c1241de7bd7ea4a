"""What a worker process does: load the contenders for one program, check their results and race them."""

import json
import os
from collections.abc import Callable, Sequence
from functools import partial

import jax
import numpy as np

from benchmarks import cache
from benchmarks.compilation import Module
from benchmarks.peers import PEERS, iree
from benchmarks.peers.peer import Runner, aligned
from benchmarks.results import OURS, RESIDENT, STOCK_DEFAULT, Baseline, Entry, Race
from benchmarks.suite import CASES, TRIVIAL, Case
from tt_transforms import MismatchError
from tt_transforms.targets.cpu import limits
from tt_transforms.targets.cpu.runtime import Kernel
from tt_transforms.targets.cpu.timing import Timing, race
from tt_transforms.verification import TOLERANCES, compare, worst

_SHORTLIST_LENGTH = 3
_SHORTLIST_SLACK = 1.5
_NUMPYS_OFFSET = 16


def confine(threads: int) -> None:
    """Hold this process, and the threads and pools that it starts from now on, to that many cores."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-threads:])
    jax.config.update("jax_cpu_enable_async_dispatch", False)


def check(inputs: Sequence[np.ndarray], got: Sequence[np.ndarray], want: Sequence[np.ndarray]) -> None:
    tolerance = TOLERANCES["f32" if want[0].dtype == np.float32 else "bf16"]
    if not (difference := worst(compare(got, want, tolerance, inputs=inputs))).matches:
        raise MismatchError(str(difference))


def measure(
    name: str, ours: Module | None, peers: Sequence[str], threads: int, rounds: int, quick: bool = False
) -> Race:
    case = CASES[name]
    inputs = [aligned(array) for array in case.program.inputs()]
    reference = jax.jit(case.program.fn)
    want = [np.asarray(result) for result in jax.tree.leaves(reference(*inputs))]
    outcome = Race(entries={}, failures=[])

    loaders: dict[tuple[str, str], Callable[[], Runner]] = {
        (peer, setting): partial(PEERS[peer].load, case, setting, inputs, threads)
        for peer in peers
        for setting in _shortlist(case, peer, threads, quick)
    }
    if ours:
        loaders[OURS, case.schedule] = partial(_our_runner, ours, inputs)
        loaders[RESIDENT, case.schedule] = partial(_our_runner, ours, inputs, resident=True)
    calls = {}
    for contender, load in loaders.items():
        try:
            runner = load()
            check(inputs, runner.results(), want)
        except Exception as problem:  # each peer has exceptions of its own, and none may end the run
            outcome["failures"].append(
                f"{contender[0]} ({contender[1]}): {str(problem).strip().splitlines()[0]}"
            )
        else:
            calls[contender] = runner.call

    timings = race(calls, threads, rounds)
    for entrant in [OURS, RESIDENT, *peers]:
        if own := {setting: timing for (who, setting), timing in timings.items() if who == entrant}:
            outcome["entries"][entrant] = _best(own)
            if entrant in peers and not quick:
                _keep_shortlist(case, entrant, threads, own)
    if default := timings.get(("iree", iree.DEFAULT)):
        outcome["entries"][STOCK_DEFAULT] = _best({iree.DEFAULT: default})
    arithmetic = reference.lower(*inputs).cost_analysis()["flops"] / limits.peak_flops(threads)
    moved = sum(array.nbytes for array in [*inputs, *want])
    copying = moved / limits.copy_bandwidth(moved, threads)
    outcome["limit"], outcome["bound"] = max((arithmetic, "FMA"), (copying, "copy"))
    return outcome


def peak_bytes(name: str, module: Module) -> int:
    return iree.peak_bytes(module.binary, CASES[name].program.inputs())


def baseline(trivial: Module | None, threads: int) -> Baseline:
    """The FMA peak, and the time of a call that does next to nothing: through our Kernel, and bare."""
    facts = Baseline(peak_flops=limits.peak_flops(threads))
    if trivial:
        inputs = TRIVIAL.program.inputs()
        bare = iree.bare_runner(trivial.binary, inputs, iree.device(threads))
        timings = race({"bare": bare.call, OURS: _our_runner(trivial, inputs).call}, threads, rounds=10)
        facts["bare_call"], facts["our_call"] = timings["bare"].median, timings[OURS].median
    return facts


def _our_runner(ours: Module, inputs: Sequence[np.ndarray], *, resident: bool = False) -> Runner:
    """With default threads, on arrays that lie as NumPy's large ones do: 16 bytes past a cache line."""
    assert ours.signature
    kernel = Kernel(ours.binary, ours.signature)
    arrays = [kernel.to_device(each) if resident else aligned(each, _NUMPYS_OFFSET) for each in inputs]
    return Runner(partial(kernel, *arrays), lambda: list(map(np.asarray, kernel.results(*arrays))))


def _best(timings: dict[str, Timing]) -> Entry:
    setting = min(timings, key=lambda each: timings[each].median)
    return Entry(
        setting=setting, median=timings[setting].median, least=min(t.least for t in timings.values())
    )


def _shortlist(case: Case, peer: str, threads: int, quick: bool) -> Sequence[str]:
    """The first run tries all of a peer's settings. Later ones race those that came close on any threads."""
    folder = cache.folder(case)
    if not (folder / f"{peer}-{threads}.json").exists():
        return PEERS[peer].settings(case, quick)
    return sorted(
        {each for saved in folder.glob(f"{peer}-*.json") for each in json.loads(saved.read_bytes())}
    )


def _keep_shortlist(case: Case, peer: str, threads: int, timings: dict[str, Timing]) -> None:
    ranked = sorted(timings, key=lambda setting: timings[setting].least)
    close = [each for each in ranked if timings[each].least <= _SHORTLIST_SLACK * timings[ranked[0]].least]
    kept = {*close[:_SHORTLIST_LENGTH], *([iree.DEFAULT] if peer == "iree" else [])}
    cache.cached(case, f"{peer}-{threads}.json", lambda: json.dumps(sorted(kept)).encode())
