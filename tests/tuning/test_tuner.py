import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context

import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms.toolchain import Limits, call_in_child
from tt_transforms.tuning import judges, workers
from tt_transforms.tuning.trials import Fate


@tt.schedule
def blocked(s, rows=1, vectors=1, idle=False):
    tt.recipes.generate(s, range(len(s.program.ops)), rows=rows, vectors=vectors, unroll=1)


def fates(tuned):
    return sorted(each.fate for each in tuned.trials)


def test_a_dask_cluster_scores_the_candidates(product, database):
    from distributed import Client, LocalCluster

    with (
        LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        tuned = tt.tune(
            product,
            blocked,
            values={"rows": [6, -1]},
            knobs={"vectors": 1},
            budget=600,
            threads=1,
            executor=client.get_executor(),
            parallel=2,
            database=database,
        )
    assert fates(tuned).count(Fate.SCORED) == 2
    assert set(fates(tuned)) == {Fate.SCORED, Fate.UNCHANGED, Fate.REFUSED}
    a, b = (np.random.default_rng(0).random(shape, np.float32) for shape in [(96, 64), (64, 128)])
    np.testing.assert_allclose(tt.compile(product, tuned.schedule)(a, b), a @ b, rtol=1e-5)


def test_wrong_crashing_and_interrupted_candidates_cost_only_themselves(product, database, monkeypatch):
    inputs = np.ones((96, 64), np.float32), np.ones((64, 128), np.float32)
    right, wrong = (tt.compile(each).binary for each in (product, tt.trace(lambda a, b: -(a @ b), *inputs)))
    builds = iter([right, wrong, KeyboardInterrupt, right, b"not a module"])

    def build(payload, script):
        if (binary := next(builds)) is KeyboardInterrupt:
            raise binary
        return binary

    monkeypatch.setattr(workers, "build", build)
    arguments = {
        "values": {"rows": [2, 3]},
        "knobs": {"vectors": 1, "idle": False},
        "budget": 600,
        "threads": 1,
    }
    with pytest.raises(KeyboardInterrupt):
        tt.tune(product, blocked, database=database, **arguments)
    tuned = tt.tune(product, blocked, database=database, **arguments)
    assert (tuned.resumed, fates(tuned)) == (2, sorted([Fate.SCORED, Fate.WRONG, Fate.FAILED]))
    assert (tuned.changes, tuned.speedup) == ({}, 1)
    assert "wrong values with" in str(tuned)


def test_a_lucky_score_that_the_final_does_not_confirm_leaves_auto(product, database, monkeypatch):
    monkeypatch.setattr(judges.CostModel, "score", lambda *_: 0.5)
    monkeypatch.setattr(judges.CostModel, "confirm", lambda self, scripts: [None] * len(scripts))
    tuned = tt.tune(product, target="n150", trials=1, budget=600, database=database)
    assert [each.score for each in tuned.trials if each.score] == [1, 0.5]
    assert (tuned.changes, tuned.speedup) == ({}, 1)


def test_each_group_of_a_long_program_is_compiled_alone(database, monkeypatch):
    weights = [np.full(shape, 0.01, np.float32) for shape in [(32, 256), (256, 48), (48, 16)]]
    program = tt.trace(
        lambda x: np.tanh(x @ weights[0]) @ weights[1] @ weights[2], np.ones((24, 32), np.float32)
    )
    built, build = [], workers.build
    monkeypatch.setattr(
        workers, "build", lambda *job: built.append(job[0].job(job[1]).program) or build(*job)
    )
    monkeypatch.setattr(judges.Stopwatch, "score", lambda *_: 0.5)
    monkeypatch.setattr(
        judges.Stopwatch, "confirm", lambda self, scripts: [judges.Verdict(2, 1)] * len(scripts)
    )
    tuned = tt.tune(program, trials=1, budget=600, threads=1, database=database)
    whole, heaviest = "tensor<24x32xf32>", "tensor<24x256xf32>"
    assert [str(each.inputs[0].ir.type) for each in built] == [whole, heaviest, heaviest, whole]
    assert [name.partition(".")[0] for name in tuned.changes] == ["group1"]


def test_a_crash_in_a_workers_child_comes_back_as_an_error():
    crash = partial(call_in_child, os.abort, what="the module")
    with (
        ProcessPoolExecutor(1, get_context("spawn")) as pool,
        pytest.raises(tt.ToolError, match="module crashed"),
    ):
        pool.submit(crash).result()


def test_a_worker_on_another_kind_of_machine_is_refused():
    payload = workers.Payload(b"", "empty", "cpu", (), Limits(), workers.describe_machine("cpu"))
    with pytest.raises(workers.WrongWorkerError, match="is for an abacus, but a worker has a CPU"):
        workers.build(replace(payload, machine="an abacus"), "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"budget": 0}, "budget must be a positive"),
        ({"budget": float("nan")}, "budget must be a positive"),
        ({"trials": 0}, "trials must be a positive"),
        ({"target": "tt-hal"}, "no way to time"),
        ({"flags": ["--iree-llvmcpu-target-triple=riscv64-linux-gnu"]}, "timed on this CPU"),
        ({"schedule": blocked, "knobs": {"rows": 1, "vectors": 1, "idle": False}}, "nothing to tune"),
    ],
)
def test_senseless_requests_are_refused(product, database, arguments, message):
    with pytest.raises(tt.UsageError, match=message):
        tt.tune(product, database=database, **arguments)
