from dataclasses import replace

import jax
import numpy as np
import pytest

import tt_transforms as tt
from benchmarks import cache, compilation, measurement
from benchmarks.peers import PEERS
from benchmarks.peers.peer import aligned
from benchmarks.results import OURS, RESIDENT
from benchmarks.suite import CASES, Family, select, tagged_blur


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "ROOT", tmp_path)
    monkeypatch.setattr(cache, "processor", lambda: "a processor")


def resized(name, *shapes):
    return replace(CASES[name], program=replace(CASES[name].program, shapes=shapes), source=None)


@pytest.mark.parametrize(
    ("peer", "case", "setting"),
    [
        ("halide", resized("harris", (1, 21, 45, 1)), "sliding-windows-4"),
        ("halide", resized("unsharp", (1, 12, 30, 3)), "sliding-operands-1"),
        ("halide", resized("blur_planar", (1, 2, 12, 40)), "Mullapudi2016"),
        ("onnxruntime", resized("attention_causal", *[(2, 9, 8)] * 3), "MatMul"),
        ("onnxruntime", CASES["transformer_block"], "Attention"),
        ("onnxruntime", CASES["mobilenet_block"], "default"),
        ("openblas", CASES["dense_gelu"], "numpy"),
        ("pytorch", CASES["transformer_block"], "eager"),
        ("pytorch", CASES["mobilenet_block"], "frozen"),
        ("xla", CASES["matmul_128"], "jit"),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_peer_computes_what_the_jax_function_does(peer, case, setting):
    inputs = [aligned(each) for each in case.program.inputs()]
    assert setting in PEERS[peer].settings(case)
    [result] = PEERS[peer].load(case, setting, inputs, threads=1).results()
    np.testing.assert_allclose(result, jax.jit(case.program.fn)(*inputs), atol=1e-4)


def test_the_tagged_payload_is_the_jax_blur():
    [case, _] = tagged_blur.cases(20, 30, (3, 5))
    program, inputs = tt.load(case.payload), case.program.inputs()
    assert sum("separable_blur" in op.tags for op in program.ops) == 2
    np.testing.assert_allclose(tt.evaluate(program, *inputs)[0], case.program.fn(*inputs), atol=1e-2)


def test_a_wrong_contender_gets_no_time(monkeypatch):
    case = resized("matmul_128", (16, 16), (16, 16))
    monkeypatch.setitem(CASES, case.name, replace(case, blas=np.add))
    ours = compilation.scheduled(cache.payload_file(case), "auto", {})
    race = measurement.measure(case.name, ours, ["xla", "openblas"], threads=1, rounds=1)
    assert set(race["entries"]) == {OURS, RESIDENT, "xla"}
    [failure] = race["failures"]
    assert failure.startswith("openblas (numpy): result 0 is off")
    # Two inputs and a result, and again, as one measurement must not carry into the next.
    assert [3 * 1024 <= measurement.peak_bytes(case.name, ours) < 8192 for _ in range(2)] == [True, True]


def test_programs_kept_aside_run_only_when_asked_for():
    assert not any(case.kept_aside for case in select())
    aside = {case.family for case in select(aside=True) if case.kept_aside}
    assert aside == set(Family) - {Family.TAGGED_BLUR}
    assert [case.name for case in select(["*norm", "sobel"], [Family.ROWS])] == ["layernorm"]
